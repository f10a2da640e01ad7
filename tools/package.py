"""Build dist/geoai_qgis.zip, the file that QGIS installs."""

from __future__ import annotations

import sys
import zipfile
from pathlib import Path

from tools import translations

ROOT = Path(__file__).resolve().parent.parent
NAME = "geoai_qgis"


def _files(folder: Path, base: Path) -> dict[str, bytes]:
    return {
        path.relative_to(base).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and not any(part.startswith((".", "__pycache__")) for part in path.relative_to(base).parts)
    }


def resources() -> dict[str, bytes]:
    """What lies at the top of the repository and belongs inside the package, for the wheel and the ZIP alike."""
    return {
        "metadata.txt": (ROOT / "metadata.txt").read_bytes(),
        **_files(ROOT / "templates", ROOT),
        **{f"i18n/{name}": content for name, content in translations.compiled().items()},
    }


def build(target: Path) -> Path:
    """Write the ZIP. The same source gives the same bytes."""
    files = {**_files(ROOT / NAME, ROOT / NAME), **resources(), "LICENSE": (ROOT / "LICENSE").read_bytes()}
    target.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(target, "w") as archive:
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(f"{NAME}/{name}")
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return target


if __name__ == "__main__":
    print(build(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "dist" / f"{NAME}.zip"))
