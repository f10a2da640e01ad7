"""What a request demands of its answer, and whether a program meets each demand."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from geoai_qgis.engine.checks.connectives import Connective, connectives
from geoai_qgis.engine.checks.usage import RowTest, Usage
from geoai_qgis.engine.ground import Grounding
from geoai_qgis.engine.ground.comparisons import comparison
from geoai_qgis.engine.ground.flags import is_flag
from geoai_qgis.engine.ground.mentions import Filter, Quantity, Reading, Subject
from geoai_qgis.engine.ground.words import keys
from geoai_qgis.operations.units import AREAS, LENGTHS
from geoai_qgis.protocol.plans import Condition

Verdict = Literal["met", "unused", "reversed"]
_NEGATIVE = ("!=", "not in", "not contains")
#: In metres, the Earth's radius and diameter and a degree of latitude: a formula's unit is the one they are written in.
_EARTH = (6_371_000.0, 12_742_000.0, 111_200.0)
_RESCALE = (LENGTHS["km"], LENGTHS["mi"], LENGTHS["ft"], LENGTHS["mi"] / LENGTHS["km"], 5280)


@dataclass(frozen=True)
class Demand:
    kind: Literal["layer", "filter", "number", "sense", "statistic"]
    text: str  # the request's own words
    judge: Callable[[Usage], Verdict]
    layers: tuple[str, ...] = ()
    fields: tuple[str, ...] = ()


def _close(one: float, other: float) -> bool:
    return math.isclose(abs(one), abs(other), rel_tol=0.004)


def _layer(subject: Subject, grounding: Grounding, usage: Usage) -> Verdict:
    # "schools per ward" needs no layer of wards if the schools have a field of that name
    namesakes = {name for m in grounding.field_mentions if m.at.start in subject.at for _, name in m.fields}
    return "met" if usage.layers & set(subject.layers) or namesakes & usage.texts else "unused"


def _scales(unit: str) -> list[float]:
    """What a number in this unit is multiplied by when it is written in another."""
    table = LENGTHS if unit in LENGTHS else AREAS
    return [table[unit] / size for size in table.values()] if unit else [1.0, 0.01]


def _compared(condition: Condition, usage: Usage, unit: str = "") -> Verdict:
    """Is the number there, and does no test on it point another way?"""
    wanted = condition.value if isinstance(condition.value, list) else [condition.value]

    def same(value: object, number: float) -> bool:
        if isinstance(value, str) and re.fullmatch(r"-?\d+(\.\d+)?", value):
            value = float(value)
        if not isinstance(value, int | float):
            return False
        return any(
            _close(value, number * scale) if unit else abs(value) == abs(number * scale) for scale in _scales(unit)
        )

    shifted = {">": (">=", 1), ">=": (">", -1), "<": ("<=", -1), "<=": ("<", 1)}.get(condition.test)
    if shifted and not unit and any((t.test, t.values) == (shifted[0], (wanted[0] + shifted[1],)) for t in usage.tests):
        return "met"  # on whole numbers, "at least 9" is "> 8"
    if not all(any(same(value, number) for value in usage.numbers) for number in wanted):
        return "unused"
    tests = {test.test for test in usage.tests if any(same(value, wanted[0]) for value in test.values)}
    if not shifted or not tests or condition.test in tests or "between" in tests:
        return "met"
    return "met" if unit and condition.test[0] in {test[:1] for test in tests} else "reversed"


def reading_used(reading: Reading, found: Filter, usage: Usage) -> Verdict:
    condition = reading.condition
    values = condition.value if isinstance(condition.value, list) else [condition.value]
    if not any(re.search(rf"(?<!\w){re.escape(condition.field)}(?!\w)", text) for text in usage.texts):
        return "unused"
    if all(isinstance(value, int | float) and not isinstance(value, bool) for value in values):
        return _compared(condition, usage)
    tests = [test for test in usage.tests if condition.field in test.fields]
    if not reading.named and condition.test not in ("contains", "not contains"):
        return "met"  # a flag, a blank or a date can be written in too many ways to hold code to one
    written = [set(keys(text)) for text in usage.texts]
    said = set(keys(found.text))
    # A value counts as written if the request's words for it are, or all of its own.
    wanted = [said & set(keys(value)) or set(keys(value)) for value in values]
    if not all(any(words <= text for text in written) for words in wanted):
        return "unused"
    senses = {test.test in _NEGATIVE for test in tests if _mentions(test, said)}
    return "reversed" if senses == {condition.test not in _NEGATIVE} else "met"


def _mentions(test: RowTest, said: set[str]) -> bool:
    return any(isinstance(value, str) and said & set(keys(value)) for value in test.values)


def _filter(found: Filter, may_flip: bool, usage: Usage) -> Verdict:
    verdicts = {reading_used(reading, found, usage) for reading in found.readings}
    # The same words looked for in another field are another reading, and no omission.
    elsewhere = any(
        _mentions(t, set(keys(found.text))) and not any(r.condition.field in t.fields for r in found.readings)
        for t in usage.tests
    )
    if "met" in verdicts or (elsewhere and found.readings[0].named) or ("reversed" in verdicts and may_flip):
        return "met"
    return "reversed" if "reversed" in verdicts else "unused"


def _formula_units(usage: Usage) -> list[float]:
    """The sizes of the units in which hand-written formulas, such as the haversine, give distances."""
    sizes = [LENGTHS[unit] for unit in ("m", "km", "mi")]
    return [size for size in sizes if any(_close(given * size, known) for given in usage.numbers for known in _EARTH)]


def _distance(quantity: Quantity, in_feet: bool, usage: Usage) -> Verdict:
    def there(number: float) -> bool:
        metres = number * LENGTHS[quantity.unit]
        if any(_close(metres, given) for given in usage.metres):
            return True
        if usage.is_plan:  # a nearest distance or a length is compared in its field's unit
            return any(
                _close(value, number * scale)
                for t in usage.tests
                for value in t.values
                if isinstance(value, int | float)
                for scale in _scales(quantity.unit)
            )
        factors = [scale for scale in _scales(quantity.unit) if scale != 1]
        converts = any(_close(given, f) or _close(given, 1 / f) for given in usage.numbers for f in factors)
        written = [metres, *([metres / LENGTHS["ft"]] if in_feet else []), *([number] if converts else [])]
        own = [metres / size for size in _formula_units(usage)]
        rescales = any(_close(given, size) or _close(1, given * size) for given in usage.numbers for size in _RESCALE)
        written = own if own and not rescales else [*written, *own]
        return any(_close(given, value) for given in usage.numbers for value in written)

    return "met" if all(there(number) for number in quantity.numbers) else "unused"


def _distance_sense(quantity: Quantity, usage: Usage) -> Verdict:
    metres, beyond = quantity.numbers[0] * LENGTHS[quantity.unit], quantity.test.startswith(">")
    written = [metres / size for size in (1, *_formula_units(usage))]
    senses = {sense for given, sense in usage.senses if _close(given, metres)}
    senses |= {
        test.test.startswith(">") for test in usage.tests
        if test.test[:1] in ("<", ">") and test.selects
        and any(isinstance(value, int | float) and _close(value, each) for value in test.values for each in written)
    }  # fmt: skip
    return "reversed" if senses == {not beyond} else "met"


def _negation(usage: Usage) -> Verdict:
    return "met" if usage.negates else "reversed"


def _no_negation(usage: Usage) -> Verdict:
    return "reversed" if usage.excludes else "met"


def _end(wanted: str, usage: Usage) -> Verdict:
    return "reversed" if usage.kept_ends and usage.kept_ends.isdisjoint({wanted, "any"}) else "met"


def _not_made_of(yardstick: Subject, usage: Usage) -> Verdict:
    return "reversed" if usage.result_of in yardstick.layers else "met"


def _connected(connective: Connective, usage: Usage) -> Verdict:
    return "reversed" if connective.is_swapped(usage) else "met"


def _taken_from(quantity: Quantity, target: Subject, others: set[str], usage: Usage) -> Verdict:
    """With two distances in a request, is this one taken from the other's layer instead of its own?"""
    metres = quantity.numbers[0] * LENGTHS[quantity.unit]
    layers = {layer for number, layers in usage.reaches if _close(number, metres) for layer in layers}
    return "unused" if layers & others and layers.isdisjoint(target.layers) else "met"


def _statistic(wanted: str, usage: Usage) -> Verdict:
    return "unused" if usage.statistics and wanted not in usage.statistics else "met"


def _attachments(grounding: Grounding) -> Iterator[Demand]:
    """That each distance goes with its own layer, and that a total is not a mean."""
    targets = {subject.at.start: subject for subject in grounding.subjects}
    aimed = [(q, targets[q.target]) for q in grounding.quantities if q.role == "distance" and q.target in targets]
    for quantity, target in aimed:
        others = {layer for _, other in aimed for layer in other.layers} - set(target.layers)
        yield Demand("number", quantity.text, partial(_taken_from, quantity, target, others))
    named = [cue for cue in grounding.cues if cue.firm and {"total", "mean"} & set(cue.intents)]
    in_a_name = {index for mention in grounding.field_mentions for index in mention.at}  # "total population"
    if len(named) == 1 and in_a_name.isdisjoint(named[0].at) and not grounding.cue("max", "min", "count", "median"):
        wanted = "mean" if "mean" in named[0].intents else "total"
        yield Demand("statistic", named[0].text, partial(_statistic, wanted))


def _grows(usage: Usage) -> Verdict:
    return "reversed" if usage.shrinks else "met"


def _operation_senses(grounding: Grounding) -> Iterator[Demand]:
    """Only for requests so plain that they can mean one thing."""
    subjects, firm = grounding.subjects, [cue for cue in grounding.cues if cue.firm]
    distances = [quantity for quantity in grounding.quantities if quantity.role == "distance"]
    if grounding.unknown:
        return
    if len(subjects) == 2 and not firm and not grounding.cue("parts", "column", "each", "chart", "size"):
        first, second = subjects
        if any(q.test and q.target == second.at.start for q in distances) and not set(first.layers) & set(
            second.layers
        ):
            yield Demand(
                "sense", grounding.scan.text(range(first.at.start, second.at.stop)), partial(_not_made_of, second)
            )
    for cue in firm:
        if cue.intents == ("erase",) and len(subjects) > 1 and not any(subject.negated for subject in subjects):
            yield Demand("sense", cue.text, _negation)
        if (
            "buffer" in cue.intents
            and distances
            and min(q.numbers[0] for q in distances) > 0
            and not grounding.cue("inward")
        ):
            yield Demand("sense", cue.text, _grows)


def turns_around(grounding: Grounding) -> bool:
    """Is there any word that could turn a selection around?"""
    scan = grounding.scan
    return (
        any(scan.plays(index, "not", "no", "non") for index in range(len(scan.words)))
        or any(q.role == "distance" and q.test in (">", ">=", "between") for q in grounding.quantities)
        or grounding.cue("outside", "erase", "discard", "drop", "reverse", "symmetric", "farthest", "rings") is not None
    )


def demands_of(grounding: Grounding, in_feet: bool, earlier: Sequence[Grounding] = ()) -> Iterator[Demand]:
    discards = grounding.cue("discard", "drop", "reverse", "erase", *(["all"] if earlier else [])) is not None
    flips = discards or any(subject.negated for subject in grounding.subjects)
    replaced = grounding.replaced_from
    for subject in (subject for subject in grounding.subjects if subject.at.start < replaced):
        if subject.head and subject.head.sure and not (earlier and (discards or subject.negated)):
            yield Demand("layer", subject.head.text, partial(_layer, subject, grounding), subject.layers)
        for found in (found for found in subject.filters if found.sure and not (earlier and grounding.cue("all"))):
            fields = tuple(reading.condition.field for reading in found.readings)
            yield Demand("filter", found.text, partial(_filter, found, flips), subject.layers, fields)
        if subject.negated and not discards and not earlier:
            yield Demand("sense", subject.text, _negation)
    sizes = [size for subject in grounding.subjects for size in subject.sizes]
    for quantity in (quantity for quantity in (*grounding.quantities, *sizes) if quantity.at.start < replaced):
        if quantity.role == "distance":
            yield Demand("number", quantity.text, partial(_distance, quantity, in_feet))
            if quantity.test[:1] in ("<", ">") and not flips:
                yield Demand("sense", quantity.text, partial(_distance_sense, quantity))
                yield from [Demand("sense", quantity.text, _negation)] if quantity.test[0] == ">" else []
        elif quantity.role in ("size", "threshold") and not (quantity.numbers[0] <= 1 and not quantity.unit):
            condition = comparison("", quantity)
            condition = Condition("", "=", condition.value) if discards else condition
            yield Demand("number", quantity.text, partial(_compared, condition, unit=quantity.unit))
    ends = [cue for cue in grounding.cues if {"max", "min"} & set(cue.intents)]
    plain_end = len(ends) == 1 and not grounding.cue("nearest", "farthest") and "size" in ends[0].intents
    if plain_end and not flips:  # of a size only: the oldest may have the largest age or the smallest year
        yield Demand("sense", ends[0].text, partial(_end, "largest" if "max" in ends[0].intents else "smallest"))
    yield from _operation_senses(grounding)
    yield from _attachments(grounding)
    for connective in () if turns_around(grounding) else connectives(grounding):
        yield Demand("sense", connective.text, partial(_connected, connective))
    spatial = [quantity.text for quantity in grounding.quantities if quantity.role == "distance"]
    if not any(turns_around(other) or other.unknown for other in (grounding, *earlier)):
        yield Demand("sense", spatial[0] if spatial else grounding.scan.request, _no_negation)


def second_readings(found: Filter, usage: Usage) -> tuple[Reading, Reading] | None:
    """The reading that was taken and its best rival, where the data allows two."""
    taken = next(
        (r for r in found.readings if r.layer in usage.layers and reading_used(r, found, usage) == "met"), None
    )
    for rival in found.readings if taken else ():
        whole = rival.condition.test == "=" and (rival.named or is_flag(rival.condition.value))
        if taken and whole and rival.layer == taken.layer and reading_used(rival, found, usage) == "unused":
            return taken, rival
    return None
