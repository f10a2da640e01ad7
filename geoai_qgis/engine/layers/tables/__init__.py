"""Tables as people save them: delimited text and Excel workbooks."""

from __future__ import annotations

from pathlib import Path

import pandas as pd

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm")


def sheets(path: Path) -> list[str]:
    return [""]


def read(path: Path, *, layer: str = "") -> pd.DataFrame:
    return pd.read_excel(path) if path.suffix.startswith(".xls") else pd.read_csv(path)
