"""A check of everything that a request needs. Its text holds no key and no data."""

from __future__ import annotations

import platform
import shutil
import sys
import tempfile
from collections.abc import Callable
from importlib import metadata
from typing import Literal

import geoai_qgis
from geoai_qgis.engine.models.faults import without_secrets
from geoai_qgis.engine.models.status import check_endpoint, find_model
from geoai_qgis.protocol.addresses import destination
from geoai_qgis.protocol.commands.models import Check, Diagnosis
from geoai_qgis.protocol.errors import GeoAIError, unwritable_home
from geoai_qgis.protocol.home import home
from geoai_qgis.protocol.local_models import size_text
from geoai_qgis.protocol.settings import Settings
from geoai_qgis.protocol.text import mark, tr

Result = tuple[Literal["ok", "warning", "problem"], str]

LIBRARIES = (
    "geopandas", "pandas", "shapely", "pyproj", "pyogrio", "pyarrow", "matplotlib", "folium", "litellm", "diskcache",
    "jinja2",
)  # fmt: skip
LOW_DISK_MB = 1000


def diagnose(settings: Settings | None) -> Diagnosis:
    """Without settings there is no telling which model is used, or where prompts go."""
    examinations: list[tuple[str, str, Callable[[], Result]]] = [
        ("engine", mark("Engine"), _engine),
        ("libraries", mark("Libraries"), _libraries),
        ("projections", mark("Projections"), _projections),
        ("folder", mark("Folder"), _folder),
        ("sandbox", mark("Sandbox"), _sandbox),
    ]
    if settings:
        examinations.append(("model", mark("Model"), lambda: _model(settings)))
        examinations.append(("privacy", mark("Privacy"), lambda: _privacy(settings)))
    return Diagnosis(tuple(_check(*examination) for examination in examinations))


def _check(name: str, title: str, examine: Callable[[], Result]) -> Check:
    try:
        status, text = examine()
    except Exception as error:  # a broken installation is what this is for, so nothing may end it
        status, text = "problem", str(error) if isinstance(error, GeoAIError) else f"{type(error).__name__}: {error}"
    return Check(name, tr(title), status, without_secrets(text, ""))


def _engine() -> Result:
    python = f"Python {platform.python_version()} ({sys.executable})"
    return "ok", f"GeoAI Chat {geoai_qgis.__version__}, {python}, {platform.platform()}"


def _libraries() -> Result:
    try:
        return "ok", ", ".join(f"{name} {metadata.version(name)}" for name in LIBRARIES)
    except metadata.PackageNotFoundError as error:
        return "problem", tr("{name} is missing. Repair the engine, or install the package again.", name=error.name)


def _projections() -> Result:
    import pyproj

    easting, _ = pyproj.Transformer.from_crs(4326, 32631, always_xy=True).transform(3, 50)
    if not abs(easting - 500_000) < 1:  # a UTM zone's central meridian, by definition
        return "problem", tr("PROJ gives wrong coordinates. Unset PROJ_DATA, PROJ_LIB and PROJ_NETWORK.")
    return "ok", f"PROJ {pyproj.proj_version_str}"


def _folder() -> Result:
    try:
        home().mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=home()).close()
    except OSError as error:
        raise unwritable_home(error) from None
    free = shutil.disk_usage(home()).free / 1e6
    return "ok" if free > LOW_DISK_MB else "warning", tr("{folder}, {size} free", folder=home(), size=size_text(free))


def _sandbox() -> Result:
    from geoai_qgis.engine.run import protection

    observed = protection()
    return "ok" if observed.confined else "warning", observed.summary


def _model(settings: Settings) -> Result:
    profile = settings.profile
    if profile.auth_id:
        return "ok", f"{profile.model}. " + tr("Its key is kept in QGIS, so test it in the GeoAI Chat options.")
    status = find_model(profile) if profile.embedded else check_endpoint(profile)
    return "ok" if status.ready else "warning", f"{profile.model}. {status.text}"


def _privacy(settings: Settings) -> Result:
    where, leaves = destination(settings.profile)
    level = {"schema": tr("Schema"), "summary": tr("Summary"), "sample": tr("Sample")}[settings.privacy]
    if leaves:
        return "ok", tr("Level “{level}”. Prompts leave this computer, for {where}.", level=level, where=where)
    return "ok", tr("Level “{level}”. Prompts stay on {where}.", level=level, where=where)
