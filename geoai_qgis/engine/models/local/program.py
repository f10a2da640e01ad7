"""The Ollama program: one that is installed, or else conda-forge's."""

from __future__ import annotations

import shutil
import sys
import time
from pathlib import Path

from geoai_qgis.engine.models.faults import ModelFault, without_secrets
from geoai_qgis.engine.models.local.process import Tethered
from geoai_qgis.engine.models.local.store import alone, models_folder
from geoai_qgis.protocol.host import Host, Progress
from geoai_qgis.protocol.local_models import OLLAMA_DOWNLOAD_MB, size_text
from geoai_qgis.protocol.text import tr

#: Left to itself, the solver may choose the CUDA build, which is gigabytes.
PACKAGE = "ollama[version='>=0.12',build='cpu*']"


def find_ollama() -> Path | None:
    prefix = models_folder() / "program"
    if (prefix / "complete").exists():
        folders = (prefix / "bin", prefix / "Library" / "bin")
        found = next(filter(None, (shutil.which("ollama", path=folder) for folder in folders)), None)
    else:
        found = None
    found = found or shutil.which("ollama")
    return Path(found) if found else None


def obtain_ollama(host: Host) -> Path:
    if found := find_ollama():
        return found
    with alone(host):
        if not find_ollama():  # unless another process has just fetched it
            _install(models_folder() / "program", host)
    if found := find_ollama():
        return found
    raise ModelFault(tr("conda-forge's package has no Ollama for this computer. Install Ollama from ollama.com."))


def _install(prefix: Path, host: Host) -> None:
    problem = ""
    for command in _installers(prefix):
        shutil.rmtree(prefix, ignore_errors=True)
        installer = Tethered(command, models_folder() / "install.log", {})
        began = time.monotonic()
        try:
            while installer.status is None:
                text = tr(
                    "Downloading Ollama from conda-forge (about {size}), {seconds:.0f} s so far…",
                    size=size_text(OLLAMA_DOWNLOAD_MB),
                    seconds=time.monotonic() - began,
                )
                host.progress(Progress("setup", text))
                host.stop.wait(1)
                host.check_stop()
        finally:
            installer.end()
        if installer.status == 0:
            (prefix / "complete").touch()
            return
        problem = without_secrets(installer.last_words(), "")
    raise ModelFault(
        tr(
            "Ollama could not be installed from conda-forge. Check the network and try again, or install Ollama "
            "from ollama.com. The installer said: {words}",
            words=problem,
        )
    )


def _installers(prefix: Path) -> list[list[str | Path]]:
    """The first conda tool on this machine, and py-rattler should there be none or should it fail."""
    tool = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    rattler: list[str | Path] = [sys.executable, "-P", Path(__file__).with_name("rattler_install.py"), prefix, PACKAGE]
    if not tool:
        return [rattler]
    return [
        [tool, "create", "--yes", "--prefix", prefix, "--override-channels", "--channel", "conda-forge", PACKAGE],
        rattler,
    ]
