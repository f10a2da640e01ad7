"""Slots that single words fill: a statistic, an order, a file name."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from geoai_qgis.engine.ground.mentions import Cue
from geoai_qgis.engine.guided.slots.fill import Context, Fill

_STATISTICS = {"total": ("total", "sum"), "mean": ("average", "mean"), "median": ("median", "median"),
               "max": ("maximum", "max"), "min": ("minimum", "min")}  # fmt: skip


def statistic(context: Context) -> Iterator[Fill]:
    cues = context.clues.cued(*_STATISTICS)
    for cue in cues:
        intent = next(intent for intent in cue.intents if intent in _STATISTICS)
        same = frozenset(other.at.start for other in cues if intent in other.intents)
        yield Fill(*_STATISTICS[intent], same, 0.4 * (intent in ("max", "min")))
    if not context.clues.cued("total"):
        scan = context.clues.grounding.scan
        # A question wants one figure, where an order may want a field.
        asks = scan.plays(0, "question") or scan.request.rstrip().endswith("?")
        yield Fill("total", "sum", cost=0.3 if asks and not context.clues.cued("column", "each") else 0.6)


def _alike(context: Context, intent: str) -> list[Cue]:
    """ "The top 3" and "the busiest" in one request are one ranking."""
    each = any("per" not in cue.intents and cue.text.lower() != "by" for cue in context.clues.cued("each"))
    return context.clues.cued(intent) if intent in ("max", "min") and not each else []


def _fresh_first(context: Context, intent: str) -> list[Cue]:
    return sorted(context.clues.cued(intent), key=lambda cue: cue.at.start in context.used)


def cued(context: Context, choices: Mapping[str, tuple[str, str]]) -> Iterator[Fill]:
    for intent, (text, value) in choices.items():
        yield from (
            Fill(
                text,
                value,
                frozenset(c.at.start for c in (cue, *_alike(context, intent))),
                0.3 * (cue.at.start in context.used),
            )
            for cue in _fresh_first(context, intent)[:1]
        )


def either(context: Context, intent: str, if_cued: str, otherwise: str) -> list[Fill]:
    return [Fill("", if_cued if context.clues.cued(intent) else otherwise)]


def direction(context: Context) -> list[Fill]:
    """Of "smallest first" and "from the largest to the smallest", the first word decides."""
    first = next(iter(context.clues.cued("ascending", "min", "max")), None)
    return [Fill("", "smallest" if first and "max" not in first.intents else "largest")]


def around(context: Context) -> list[Fill]:
    """ "The hull of the lakes" is one shape. "Hulls", and "a hull for each lake", are one apiece."""
    scan = context.clues.grounding.scan
    nouns = (scan.words[cue.at.stop - 1] for cue in context.clues.cued("hull", "box") if cue.firm)
    plural = any(noun.raw.lower().endswith("s") for noun in nouns)
    each = (plural or bool(context.clues.cued("each"))) and context.layer.shape.geometry != "point"
    return [Fill("", "each" if each else "all")]


def literal(context: Context, kind: str) -> Iterator[Fill]:
    for index, word in enumerate(context.clues.grounding.scan.words):
        if word.kind == kind and index not in context.used:
            value = word.raw if kind == "file" else f"{word.raw[:4].upper()}:{word.raw[4:].strip(' :')}"
            yield Fill(word.raw, value, frozenset([index]))
