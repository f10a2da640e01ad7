"""Worked examples: ours and the user's own, and the few that are nearest to a request."""

from __future__ import annotations

import hashlib
import json
import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from geoai_qgis.engine.context.privacy import visible
from geoai_qgis.engine.layers.profile import Profile
from geoai_qgis.engine.plans import write_plan
from geoai_qgis.protocol.answers import Program
from geoai_qgis.protocol.drafts import draft_of
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.home import home, resource_folder
from geoai_qgis.protocol.text import tr

VERSION = 1


@dataclass(frozen=True)
class Example:
    request: str
    layers: str  # in one line
    steps: list[dict[str, Any]] | None = None
    code: str = ""
    own: bool = False  # the user's, so it may hold real values


def load_examples() -> tuple[Example, ...]:
    return tuple(example for path, own in _files() for example in _read(path, own, path.read_bytes()))


def fingerprint() -> str:
    """Changes whenever an example does."""
    return hashlib.sha256(b"".join(path.read_bytes() for path, _ in _files())).hexdigest()


def nearest(request: str, examples: Sequence[Example], count: int) -> list[Example]:
    """The `count` examples whose requests share the rarest words with `request`, nearest first."""
    documents = [_terms(example.request) for example in examples]
    frequency = Counter(term for terms in documents for term in terms)
    weight = {term: math.log(1 + len(documents) / times) ** 2 for term, times in frequency.items()}
    wanted = _terms(request)

    def score(index: int) -> float:
        length = math.sqrt(sum(weight[term] for term in sorted(documents[index]))) or 1
        return sum(weight[term] for term in sorted(wanted & documents[index])) / length

    return [examples[index] for index in sorted(range(len(examples)), key=score, reverse=True)[:count]]


def add_example(request: str, program: Program, profiles: Sequence[Profile]) -> None:
    """Keep an answer among the user's examples, in place of any earlier one for the same request."""
    layers = [
        {
            "name": profile.name,
            "geometry": profile.geometry,
            "crs": profile.crs,
            "fields": {field.name: field.type for field in profile.fields if field.name in program.code},
        }
        for profile in (visible(profile, "schema") for profile in profiles)
    ]
    answer = {"plan": {"steps": write_plan(program.plan)["steps"]}} if program.plan else {"code": program.code}
    folder = home() / "examples"
    path = folder / f"{hashlib.sha256(request.encode()).hexdigest()[:16]}.json"
    try:
        if path.exists():
            _read(path, True, path.read_bytes())  # a newer or damaged file is never overwritten
        with draft_of(path) as draft:
            content = {"version": VERSION, "examples": [{"request": request, "layers": layers, **answer}]}
            draft.write_text(json.dumps(content, indent=1, ensure_ascii=False), encoding="utf-8")
    except OSError as error:
        raise GeoAIError(
            tr("The example could not be saved in {folder}: {cause}.", folder=folder, cause=error.strerror)
        ) from None


def _files() -> list[tuple[Path, bool]]:
    """Without hidden files: on a shared drive, macOS puts `._name.json` beside each."""
    folders = ((home() / "examples", True), (resource_folder("templates") / "examples", False))
    return [(path, own) for folder, own in folders for path in sorted(folder.glob("[!.]*.json"))]


@cache
def _read(path: Path, own: bool, content: bytes) -> tuple[Example, ...]:
    try:
        stored = json.loads(content)
        if stored["version"] > VERSION:
            raise GeoAIError(
                tr("The examples in {path} are from a newer GeoAI Chat. Update it, or remove the file.", path=path)
            )
        return tuple(
            Example(
                str(entry["request"]),
                "; ".join(_layer_line(layer) for layer in entry.get("layers", ())),
                list(entry["plan"]["steps"]) if "plan" in entry else None,
                "" if "plan" in entry else entry["code"].strip(),
                own,
            )
            for entry in stored["examples"]
        )
    except (ValueError, KeyError, TypeError, AttributeError):
        raise GeoAIError(tr("The examples in {path} are damaged. Correct the file, or remove it.", path=path)) from None


def _layer_line(layer: dict[str, Any]) -> str:
    kind = "table" if layer["geometry"] == "none" else f"{layer['geometry']}, {layer.get('crs') or 'no CRS'}"
    fields = ", ".join(f"{name} {field_type}" for name, field_type in layer.get("fields", {}).items())
    return f"{layer['name']} ({kind}{': ' + fields if fields else ''})"


def _terms(request: str) -> set[str]:
    """Stems and pairs of stems. Five letters join most inflections, and all numbers are alike."""
    words = [
        "0" if word[0].isdigit() else word.rstrip("s")[:5] for word in re.findall(r"\d+|[^\W\d_]+", request.lower())
    ]
    return {*words, *(f"{first} {second}" for first, second in pairwise(words))}
