"""The list of embedded models, read from `local_models.json`."""

from __future__ import annotations

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from geoai_qgis.protocol.codec import decode
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.text import tr

OLLAMA_DOWNLOAD_MB = 80


@dataclass(frozen=True)
class Embedded:
    name: str  # what follows `local:`
    title: str
    license: str
    tag: str  # its name in Ollama
    download_mb: int
    context_tokens: int
    repository: tuple[str, ...] = ()  # owner and name of a ChatML model on Hugging Face; else Ollama pulls the tag
    adapter: str = ""  # added to the repository's weights; the tag ends with the start of its SHA-256


@dataclass(frozen=True)
class EmbeddedList:
    default: tuple[str, ...]  # what `local` means: the first of these that can be had
    models: tuple[Embedded, ...]


@cache
def embedded_list() -> EmbeddedList:
    return decode(EmbeddedList, json.loads(Path(__file__).with_suffix(".json").read_bytes()))


def candidates(model: str) -> tuple[Embedded, ...]:
    """The models that `local` or `local:<name>` may stand for, best first."""
    by_name = {entry.name: entry for entry in embedded_list().models}
    names = (model.partition(":")[2],) if ":" in model else embedded_list().default
    if names[0] not in by_name:
        known = ", ".join(f"local:{name}" for name in by_name)
        raise GeoAIError(
            tr(
                "There is no embedded model {model}. Use local, {known}, or ollama_chat/NAME for one of your own.",
                model=model,
                known=known,
            )
        )
    return tuple(by_name[name] for name in names)


def size_text(megabytes: float) -> str:
    if megabytes >= 1000:
        return tr("{size:.1f} GB", size=megabytes / 1000)
    return tr("{size:.0f} MB", size=megabytes)
