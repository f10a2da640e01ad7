"""What the commands' arguments have in common."""

from __future__ import annotations

import os
from pathlib import Path

from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.text import tr


class WrongUsage(GeoAIError):
    """The command's own arguments cannot work."""


def user_path(text: str) -> Path:
    """A shell leaves the `~` in `--out=~/results` and in quotation marks."""
    return Path(os.path.expanduser(text))


def check_folder(out: Path | None) -> None:
    """Found out now, this costs no model call."""
    if out and (file := next((path for path in (out, *out.parents) if os.path.isfile(path)), None)):
        raise WrongUsage(tr("{path} is a file. Name a folder for --out.", path=file))
