"""The findings of one run, each said once."""

from __future__ import annotations

from collections.abc import Iterator

from geoai_qgis.protocol.answers import Finding
from geoai_qgis.protocol.text import tr
from geoai_qgis.worker.guards.patches import Site


class Log:
    def __init__(self) -> None:
        self._findings: dict[tuple[str, int | str], Finding] = {}

    def doubt(self, code: str, site: Site | None, message: str, advice: str) -> None:
        """`advice` goes to the model at every privacy level, so it names no value, count, field or CRS."""
        if site:
            message = tr("Line {line}: {message}", line=site.line, message=message)
        elif any(known == code for known, _ in self._findings):
            return
        advice = f"Line {site.line}: {advice}" if site else f"In the result, {advice}"
        self._findings.setdefault((code, site.line if site else 0), Finding(code, "doubt", message, advice))

    def note(self, code: str, message: str) -> None:
        self._findings.setdefault((code, message), Finding(code, "note", message))

    def __iter__(self) -> Iterator[Finding]:
        return iter(self._findings.values())
