"""The folder of the embedded models, which several processes may share."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from geoai_qgis.protocol.home import home
from geoai_qgis.protocol.host import Host, Progress
from geoai_qgis.protocol.local_models import Embedded
from geoai_qgis.protocol.text import tr


def models_folder() -> Path:
    return home() / "models"


def weights_folder() -> Path:
    """`OLLAMA_MODELS` of our own Ollama."""
    return models_folder() / "weights"


def tokenizer_path(model: Embedded) -> Path:
    return models_folder() / f"{model.name}.tokenizer.json"


def is_stored(model: Embedded) -> bool:
    """Whether our own Ollama has the model, told without starting it."""
    return any(weights_folder().glob(f"manifests/*/library/{model.tag.replace(':', '/')}"))


def prune_weights() -> None:
    """Delete what an import leaves behind, which is several times the model. Call it only while `alone`."""
    manifests = "".join(path.read_text(encoding="utf-8") for path in weights_folder().glob("manifests/*/*/*/*"))
    for blob in weights_folder().glob("blobs/sha256-*"):
        if blob.name.removeprefix("sha256-") not in manifests:
            with suppress(OSError):  # Windows keeps a file that Ollama still has open
                blob.unlink()


@contextmanager
def alone(host: Host) -> Iterator[None]:
    """One download at a time, across processes. The system frees the lock of a process that dies."""
    from filelock import FileLock, Timeout

    models_folder().mkdir(parents=True, exist_ok=True)
    lock = FileLock(models_folder() / "setup.lock")
    with suppress(Timeout):
        lock.acquire(timeout=0)
    if not lock.is_locked:
        host.progress(Progress("setup", tr("Waiting for another download of the model to finish…")))
    while not lock.is_locked:
        host.check_stop()
        with suppress(Timeout):
            lock.acquire(timeout=0.2)
    try:
        host.check_stop()
        yield
    finally:
        lock.release()
