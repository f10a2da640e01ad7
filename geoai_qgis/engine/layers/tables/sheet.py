"""What passes between the stages of reading a table."""

from __future__ import annotations

import unicodedata
from dataclasses import dataclass, field
from typing import Literal

from geoai_qgis.protocol.answers import Finding
from geoai_qgis.protocol.errors import GeoAIError


@dataclass(frozen=True)
class Sheet:
    """Every cell of a file as text, without outer spaces."""

    rows: list[list[str]]
    lines: list[int]  # where each row starts in the file
    decimal: str  # the decimal mark that such a file usually has; empty where there is no telling
    ragged_is_error: bool = False


@dataclass(frozen=True)
class Table:
    columns: dict[str, tuple[str, ...]]
    lines: list[int]


@dataclass
class Notes:
    file: str
    findings: list[Finding] = field(default_factory=list)

    def add(self, code: str, message: str, severity: Literal["note", "doubt"] = "note") -> None:
        self.findings.append(Finding(code, severity, f"{self.file}: {message}"))

    def error(self, message: str) -> GeoAIError:
        return GeoAIError(f"{self.file}: {message}")


def plain_text(text: str) -> str:
    """Text that looks the same is made the same, so that a filter on it matches."""
    return unicodedata.normalize("NFC", text).replace("\u00a0", " ")
