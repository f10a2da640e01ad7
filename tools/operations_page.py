"""Rewrite the table of docs/operations.md from the catalogue: `python -m tools.operations_page`."""

from __future__ import annotations

import re
from pathlib import Path

from geoai_qgis.engine.plans.catalogue import built_in, signature
from geoai_qgis.operations.evaluation import FUNCTIONS

PAGE = Path(__file__).resolve().parent.parent / "docs" / "operations.md"


def _cell(text: str) -> str:
    return re.sub(r"\S*<\w+>\S*?(?=[,.]?(?: |$))", r"`\g<0>`", text).replace("|", r"\|")


def current(page: str) -> str:
    """The page with what lies between each pair of markers made afresh."""
    rows = [f"| `{_cell(signature(o))}` | {_cell(o.summary)} | {o.example} |" for o in built_in().values()]
    parts = {
        "catalogue": "\n".join(["| Operation | What it does | Example |", "|---|---|---|", *rows]),
        "functions": ", ".join(f"`{name}`" for name in FUNCTIONS if name[0].isalpha()),
    }
    return re.sub(r"(?s)(<!-- (\w+) -->\n).*?(<!-- end -->)", lambda m: f"{m[1]}\n{parts[m[2]]}\n\n{m[3]}", page)


if __name__ == "__main__":
    PAGE.write_text(current(PAGE.read_text("utf-8")), "utf-8")
