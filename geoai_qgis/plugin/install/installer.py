"""Installing the engine's pinned libraries into a private environment."""

from __future__ import annotations

import os
import re
import shutil
import stat
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Optional

from geoai_qgis.plugin.install import location
from geoai_qgis.plugin.install.commands import Command, CommandFailed, Runner
from geoai_qgis.plugin.install.pythons import VERSIONS, Python, find_pythons, versions_for
from geoai_qgis.plugin.install.removal import alone, delete_folder
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.home import home
from geoai_qgis.protocol.host import Host, Progress
from geoai_qgis.protocol.local_models import size_text
from geoai_qgis.protocol.text import tr

UV = "uv==0.13.15"
DOWNLOAD_MB = 400
DISK_MB = 1300
#: Importing these proves the installation, and compiles what the first request will need.
IMPORTS = "geopandas, pyogrio, pyarrow, matplotlib.pyplot, folium, diskcache, jinja2, litellm"


def install_engine(variables: Mapping[str, str], host: Host, wheels: Optional[Path] = None) -> None:
    """Install, update or repair, as the state requires. With `wheels`, from that folder and with no network."""
    if wheels and not any(wheels.glob("*.whl")):
        raise GeoAIError(tr("{folder} holds no wheels (.whl files). Choose the folder that does.", folder=wheels))
    if location.engine_state() == "newer":
        raise GeoAIError(tr("The engine was installed by a newer GeoAI Chat. Update the plugin, or remove the engine."))
    try:
        with alone():
            _Installation(variables, host, wheels).run()
    except CommandFailed as error:
        raise GeoAIError(f"{_advice(str(error), wheels)}\n\n{error}") from None
    except OSError as error:
        raise GeoAIError(
            tr(
                "The engine could not be written to {folder} ({reason}). Close other QGIS windows and try again, "
                "or set GEOAI_HOME to another folder.",
                folder=home(),
                reason=error.strerror,
            )
        ) from None


class _Installation:
    def __init__(self, variables: Mapping[str, str], host: Host, wheels: Optional[Path]) -> None:
        self._host, self._wheels, self._folder = host, wheels, location.engine_folder()
        self._environment = self._folder / "env"
        self._python = location.environment_python(self._environment)
        self._source: Command = [
            "--only-binary",
            ":all:",
            *(["--no-index", "--find-links", wheels.as_uri()] if wheels else []),
        ]
        private = {
            "UV_CACHE_DIR": str(self._folder / "downloads"),
            "UV_PYTHON_INSTALL_DIR": str(self._folder / "python"),
            "UV_HTTP_TIMEOUT": "120",
            "PIP_CACHE_DIR": str(self._folder / "downloads" / "pip"),
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
            "PIP_NO_INPUT": "1",
            "LITELLM_LOCAL_MODEL_COST_MAP": "True",
            "LITELLM_MODE": "PRODUCTION",
        }
        self._runner = Runner({**variables, **private, **({"UV_OFFLINE": "1"} if wheels else {})}, host)
        self._begun = self._done = 0

    def run(self) -> None:
        updating = location.engine_state() == "outdated"
        if not updating and shutil.disk_usage(home()).free < DISK_MB * 1e6:
            raise GeoAIError(
                tr(
                    "The engine needs {size} free in {folder}. Make room and try again.",
                    size=size_text(DISK_MB),
                    folder=home(),
                )
            )
        self._report(tr("Looking for Python…"), 0.02)
        base, pip = self._choose_python()
        self._report(tr("Fetching the installer…"), 0.06)
        uv = self._uv(pip, required=base is None or not base.pip)
        location.receipt_path().unlink(missing_ok=True)
        if not updating:
            self._create(base, uv)
        self._fill(uv, base.pip if base else ())
        self._report(tr("Checking the engine…"), 0.85)
        self._runner.run([self._python, "-I", "-c", f"import {IMPORTS}"])
        location.write_receipt()
        shutil.rmtree(self._folder / "downloads", ignore_errors=True)  # kept until now, for an interrupted attempt

    def _choose_python(self) -> tuple[Optional[Python], Command]:
        """A Python to build on, if there is one, and any pip at all."""
        versions = versions_for(self._wheels) if self._wheels else VERSIONS
        base: Optional[Python] = None
        pip: Command = ()
        for python in find_pythons(self._runner):
            pip = pip or python.pip
            if python.suitable and python.version in versions:
                if python.pip:
                    return python, python.pip
                base = base or python
        if base is None and self._wheels:
            raise GeoAIError(
                tr(
                    "These wheels need Python {versions}, which is not on this computer. Install it, or download "
                    "wheels for the Python that is.",
                    versions=", ".join(versions),
                )
            )
        return base, pip

    def _uv(self, pip: Command, required: bool) -> Optional[str]:
        """uv is several times as fast as pip, and can fetch a Python."""
        target = self._folder / "uv"
        if found := shutil.which("uv"):
            return found
        delete_folder(target)
        try:
            if self._wheels and not pip:
                _unpack_uv(self._wheels, target / "bin")
            elif pip:
                self._runner.run([*pip, "install", "--target", target, *self._source, UV])
        except CommandFailed:
            if required:
                raise
        found = shutil.which("uv", path=os.pathsep.join(str(target / name) for name in ("bin", "Scripts")))
        if required and not found:
            raise GeoAIError(
                tr(
                    "Neither pip nor uv was found. Add the package python3-pip, then try again. Or "
                    "install from a folder of wheels, which needs no administrator."
                )
            )
        return found

    def _create(self, base: Optional[Python], uv: Optional[str]) -> None:
        self._report(tr("Making the environment…") if base else tr("Downloading Python…"), 0.12)
        delete_folder(self._environment)
        if uv:
            python = [base.path] if base else [VERSIONS[0], "--managed-python"]
            self._runner.run([uv, "venv", "--no-project", "--python", *python, self._environment])
        elif base:
            self._runner.run([base.path, "-I", "-m", "venv", "--without-pip", self._environment])

    def _fill(self, uv: Optional[str], pip: Command) -> None:
        self._report(tr("Fetching the libraries…"), 0.15)
        if uv:
            try:
                self._runner.run(
                    [uv, "pip", "sync", "--python", self._python, *self._source, location.PINS], self._follow
                )
                return
            except CommandFailed:
                if not pip:  # pip may know of a mirror that uv does not
                    raise
        options: Command = ["--no-deps", "--no-compile", *self._source, "--requirement", location.PINS]
        self._runner.run([*pip, "--python", self._python, "install", *options], self._follow)

    def _follow(self, line: str) -> None:
        """uv announces its large downloads together and then each one's end; pip takes the pins one by one."""
        if line.startswith("Downloading") and line.endswith("iB)"):
            self._begun += 1
        elif found := re.match(r"(Downloaded|Collecting) ([\w.-]+)", line):
            self._done += 1
            total = self._begun if found[1] == "Downloaded" else location.PINS.read_text(encoding="utf-8").count("==")
            share = min(1.0, self._done / max(total, 1))
            self._report(tr("Fetching the libraries: {name}", name=found[2]), 0.15 + 0.65 * share)

    def _report(self, text: str, fraction: float) -> None:
        self._host.progress(Progress("setup", text, fraction))


def _unpack_uv(wheels: Path, folder: Path) -> None:
    """uv's wheel is an archive with the program in it, so a machine with no pip can still use it."""
    for wheel in sorted(wheels.glob("uv-*.whl"))[-1:]:
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(wheel) as archive:
            for name in archive.namelist():
                if name.endswith(("/scripts/uv", "/scripts/uv.exe")):
                    folder.mkdir(parents=True, exist_ok=True)
                    program = folder / name.rpartition("/")[2]
                    program.write_bytes(archive.read(name))
                    program.chmod(stat.S_IRWXU)


def _advice(output: str, wheels: Optional[Path]) -> str:
    if re.search("No space left|not enough space", output, re.IGNORECASE):
        return tr("The disk is full. Make room and try again.")
    if "Traceback" in output or re.search(r"^(Import|ModuleNotFound)Error", output, re.MULTILINE):
        return tr("The engine was installed but does not start. Try again, and report this if it persists.")
    if wheels:
        return tr("The folder lacks a wheel that the engine needs. Download them again for this version and platform.")
    if "no usable wheels" in output:
        return tr("A library of the engine is not built for this system. Update the operating system if you can.")
    if re.search("certificate", output, re.IGNORECASE):
        return tr(
            "The download's certificate is not trusted. Add your organisation's certificate authority under "
            "Settings > Options > Authentication > Manage Certificates, and try again."
        )
    return tr("The engine could not be downloaded. Check the network and the proxy under Settings > Options > Network.")
