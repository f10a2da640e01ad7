"""One plan on the menu."""

from __future__ import annotations

from dataclasses import dataclass

from geoai_qgis.engine.guided.operands import Operand
from geoai_qgis.protocol.answers import Relation
from geoai_qgis.protocol.plans import Step


@dataclass(frozen=True)
class Option:
    """A plan, whole or in the making, and the sentences that say it."""

    sentences: tuple[str, ...] = ()
    phrases: tuple[str, ...] = ()
    steps: tuple[Step, ...] = ()
    result: Operand | None = None
    used: frozenset[int] = frozenset()
    cost: float = 0.0
    relation: Relation = "new"
    guesses: tuple[str, ...] = ()  # fields that the request does not name
    uncued: tuple[str, ...] = ()  # sentences that no word of the request points to
    anchor: int = -1  # the place in the request of the last step's own words

    @property
    def sentence(self) -> str:
        return ", then ".join(self.sentences)
