"""Conditions that the request wants together and the code takes as alternatives, or the reverse."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

from geoai_qgis.engine.checks.usage import Junction, Usage
from geoai_qgis.engine.ground import Grounding
from geoai_qgis.operations.units import LENGTHS


@dataclass(frozen=True)
class Clause:
    """A filter or a distance in the request."""

    at: range
    terms: frozenset[object]  # what code would write for it: a field, or a number of metres


@dataclass(frozen=True)
class Connective:
    text: str
    one: Clause
    other: Clause
    either: bool

    def is_swapped(self, usage: Usage) -> bool:
        return {junction.either for junction in usage.junctions if self._joined_by(junction)} == {not self.either}

    def _joined_by(self, junction: Junction) -> bool:
        left, right = junction.left - junction.right, junction.right - junction.left
        return any(self.one.terms & a and self.other.terms & b for a, b in ((left, right), (right, left)))


def connectives(grounding: Grounding) -> Iterator[Connective]:
    """The pairs of clauses that can be read in only one way."""
    scan, clauses = grounding.scan, sorted(_clauses(grounding), key=lambda clause: clause.at.start)
    heads = [subject.layers for subject in grounding.subjects if subject.head]
    ors = [index for index in range(len(scan.words)) if scan.plays(index, "or")]
    ors = [index for index in ors if not any(index in clause.at for clause in clauses)]  # "5 or more"
    for one, other in combinations(clauses, 2):
        if one.terms & other.terms or one.at.stop > other.at.start:
            continue
        text = scan.text(range(one.at.start, other.at.stop))
        # "Dry and capped wells", like "dry wells and capped wells", may well mean both kinds.
        listed = one.at.stop < other.at.start and scan.only(one.at.stop, other.at.start, "and")
        if not ors and not listed and len(heads) == len(set(heads)) and not grounding.unknown:
            yield Connective(text, one, other, either=False)
        elif len(clauses) == 2 and any(_leads_to(other, index, grounding) for index in ors if index >= one.at.stop):
            yield Connective(text, one, other, either=True)


def _leads_to(clause: Clause, index: int, grounding: Grounding) -> bool:
    """Does the "or" at `index` stand before this clause, and not between two layers as in "a road or lake"?"""
    between = range(index + 1, clause.at.start)
    named = {word for subject in grounding.subjects if subject.head for word in subject.head.at}
    return index < clause.at.start and len(between) < 3 and named.isdisjoint(between)


def _clauses(grounding: Grounding) -> Iterator[Clause]:
    for found in (found for subject in grounding.subjects for found in subject.filters if found.sure):
        yield Clause(found.at, frozenset(reading.condition.field for reading in found.readings))
    for quantity in grounding.quantities:
        if quantity.role == "distance":
            yield Clause(quantity.at, frozenset(number * LENGTHS[quantity.unit] for number in quantity.numbers))
