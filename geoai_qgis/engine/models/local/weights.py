"""Getting a model's weights into Ollama: by its own pull, or by import from Hugging Face."""

from __future__ import annotations

import hashlib
import io
import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from geoai_qgis.engine.models.faults import ModelFault, without_secrets
from geoai_qgis.engine.models.local.adapter import ADAPTERS, PIECE, adapted
from geoai_qgis.engine.models.local.api import Ollama
from geoai_qgis.engine.models.local.store import models_folder, prune_weights, tokenizer_path
from geoai_qgis.protocol.host import Host, Progress
from geoai_qgis.protocol.local_models import Embedded, size_text
from geoai_qgis.protocol.text import tr

WEIGHTS = "model.safetensors"
FILES = (
    "config.json", "generation_config.json", "special_tokens_map.json", "tokenizer_config.json", "tokenizer.json",
    WEIGHTS,
)  # fmt: skip
CHATML = "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n"
SMALL_FILE = 5e6  # bytes; its progress would only make the bar jump
IMPORT_ROOM = 4  # times the download: itself, Ollama's copy, the converted one and the quantised one


class _Meter:
    """Reports bytes as progress a few times a second, and notices Stop."""

    def __init__(self, text: str, host: Host) -> None:
        self._text, self._host, self._reported = text, host, 0.0

    def show(self, done: float, total: float) -> None:
        self._host.check_stop()
        if total > SMALL_FILE and time.monotonic() - self._reported > 0.25:
            self._reported = time.monotonic()
            text = tr(
                "{doing}: {done} of {total}", doing=self._text, done=size_text(done / 1e6), total=size_text(total / 1e6)
            )
            self._host.progress(Progress("setup", text, min(1.0, done / total)))


def fetch_weights(model: Embedded, ollama: Ollama, host: Host) -> None:
    """Raises `ModelFault` with the bare reason. An interrupted attempt is taken up by the next."""
    host.progress(
        Progress("setup", tr("Downloading {title} ({size})…", title=model.title, size=size_text(model.download_mb)))
    )
    if model.repository:
        _import(model, ollama, host)
    else:
        meter = _Meter(tr("Downloading {title}", title=model.title), host)
        for line in ollama.pull(model.tag):
            meter.show(line.get("completed", 0), line.get("total", 0))
    if model.tag not in ollama.tags():
        raise ModelFault(tr("the download ended early"))


def _import(model: Embedded, ollama: Ollama, host: Host) -> None:
    needed = model.download_mb * IMPORT_ROOM
    if shutil.disk_usage(models_folder()).free < needed * 1e6:
        raise ModelFault(tr("it needs {size} free in {folder}", size=size_text(needed), folder=models_folder()))
    downloads = models_folder() / "downloads"
    paths = {name: _download(model, name, downloads, host) for name in FILES}
    preparing = tr("Preparing {title}", title=model.title)
    adapters = {WEIGHTS: ADAPTERS / model.adapter} if model.adapter else {}
    digests = {name: _upload(path, adapters.get(name), ollama, _Meter(preparing, host)) for name, path in paths.items()}
    recipe = {"files": digests, "quantize": "q8_0", "template": CHATML, "parameters": {"stop": ["<|im_end|>"]}}
    host.progress(Progress("setup", tr("Converting {title}, which takes a minute or two…", title=model.title)))
    meter = _Meter(tr("Compressing {title}", title=model.title), host)
    for line in ollama.create(model.tag, **recipe):
        meter.show(line.get("completed", 0), line.get("total", 0))
    shutil.copyfile(paths["tokenizer.json"], downloads.with_suffix(".part"))
    downloads.with_suffix(".part").replace(tokenizer_path(model))
    shutil.rmtree(downloads, ignore_errors=True)
    prune_weights()


def _download(model: Embedded, name: str, folder: Path, host: Host) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from tqdm import tqdm

    repository = "/".join(model.repository)
    if isinstance(cached := try_to_load_from_cache(repository, name), str):
        return Path(cached)
    meter = _Meter(tr("Downloading {title}", title=model.title), host)

    class Bar(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(total=options.get("total"), initial=options.get("initial", 0), file=io.StringIO())

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            meter.show(self.n, self.total or 0)

    try:
        # nosec below: only safetensors and JSON are fetched, and neither holds code.
        return Path(hf_hub_download(repository, name, local_dir=folder, token=False, tqdm_class=Bar))  # nosec B615
    except Exception as error:
        host.check_stop()
        reason = error.__cause__ or error  # the outer one speaks only of its cache
        raise ModelFault(without_secrets(str(reason) or repr(reason), "").splitlines()[0]) from None


def _pieces(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while piece := file.read(PIECE):
            yield piece


def _upload(path: Path, adapter: Path | None, ollama: Ollama, meter: _Meter) -> str:
    size = path.stat().st_size

    def pieces(done: int) -> Iterator[bytes]:
        """The file is read twice, and each reading is half of the progress."""
        for piece in adapted(path, adapter) if adapter else _pieces(path):
            done += len(piece)
            meter.show(done / 2, size)
            yield piece

    checksum = hashlib.sha256()
    for piece in pieces(0):
        checksum.update(piece)
    digest = f"sha256:{checksum.hexdigest()}"
    if not ollama.has_blob(digest):
        ollama.upload(digest, size, pieces(size))
    return digest
