"""Suites of requests with known answers."""
# ruff: noqa: UP045 (the codec reads `Optional`)

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Optional

from geoai_qgis.protocol.codec import Malformed, decode
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.text import tr

VERSION = 1
SHIPPED = Path(__file__).parent / "suites"


@dataclass(frozen=True)
class Reading:
    """One fair reading of a request. A result has to meet every measure that is given."""

    rows: Optional[tuple[int, int]] = None
    area_m2: Optional[float] = None
    length_m: Optional[float] = None
    column_sum: Optional[float] = None
    value: Optional[float] = None
    geometry: Optional[str] = None


@dataclass(frozen=True)
class Case:
    id: str
    prompt: str
    accept: tuple[Reading, ...]
    steps: tuple[str, ...] = ()
    then: tuple[str, ...] = ()
    short: bool = False  # part of "Test this model"


@dataclass(frozen=True)
class Suite:
    cases: tuple[Case, ...]
    name: str = ""
    layers: tuple[str, ...] = ()
    sample_town: bool = False  # the layers are generated for the run
    version: int = VERSION

    def only(self, ids: Sequence[str]) -> Suite:
        known = [case.id for case in self.cases]
        unknown = [wanted for wanted in ids if wanted not in known]
        if unknown:
            raise GeoAIError(
                tr(
                    "The suite has no case {unknown}. It has {known}.",
                    unknown=", ".join(unknown),
                    known=", ".join(known),
                )
            )
        return replace(self, cases=tuple(case for case in self.cases if case.id in ids))

    def short(self) -> Suite:
        return replace(self, cases=tuple(case for case in self.cases if case.short))


def load_suite(source: str | Path) -> Suite:
    """Read a suite's file, or the shipped suite of that name. Its layers come back as absolute paths."""
    shipped = {path.stem: path for path in SHIPPED.glob("*.json")}
    path = Path(source) if Path(source).is_file() else shipped.get(str(source), Path(source))
    try:
        content = json.loads(path.read_text(encoding="utf-8-sig"))
        if isinstance(content, dict) and isinstance(version := content.get("version"), int) and version > VERSION:
            raise GeoAIError(tr("{path} is in a newer suite format. Update GeoAI Chat to run it.", path=path))
        suite = decode(Suite, content)
    except OSError as error:
        raise GeoAIError(
            tr(
                "Cannot read {path}: {reason}. Give a suite's JSON file, or one of: {names}.",
                path=path,
                reason=error.strerror,
                names=", ".join(sorted(shipped)),
            )
        ) from None
    except (ValueError, Malformed) as error:
        raise GeoAIError(tr("{path} is not a suite: {reason}", path=path, reason=error)) from None
    layers = tuple(str((path.parent / layer).resolve()) for layer in suite.layers)
    suite = replace(suite, name=suite.name or path.stem, layers=layers)
    _check(suite, path)
    return suite


def _check(suite: Suite, path: Path) -> None:
    if not suite.cases or not (suite.layers or suite.sample_town):
        raise GeoAIError(tr("{path} needs at least one layer and one case.", path=path))
    for layer in suite.layers:
        if not Path(layer).exists():
            raise GeoAIError(tr("The layer {layer} is missing. Paths are relative to the suite's file.", layer=layer))
    seen = set()
    for case in suite.cases:
        if case.id in seen:
            raise GeoAIError(tr("Two cases have the id {id}. Give each its own.", id=case.id))
        seen.add(case.id)
        if not case.accept or Reading() in case.accept:
            raise GeoAIError(tr("Case {id} has an answer with no known measure, so it cannot be judged.", id=case.id))
