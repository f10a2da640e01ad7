"""One wording of a request, and how far code gets with it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from geoai_qgis.engine.ground import Grounding, ground
from geoai_qgis.engine.ground.likeness import INFLECTED, likeness
from geoai_qgis.engine.ground.value_index import category_phrases
from geoai_qgis.engine.ground.words import keys
from geoai_qgis.engine.guided.doubts import doubts
from geoai_qgis.engine.guided.menu import Menu, build_menu
from geoai_qgis.engine.guided.refusals import refusal
from geoai_qgis.engine.layers.profile import Profile
from geoai_qgis.operations.definition import Catalogue
from geoai_qgis.protocol.answers import Answer


@dataclass(frozen=True)
class Swap:
    """Words of the user's, and those of the data that were put in their place."""

    word: str
    other: str
    sure: bool


@dataclass(frozen=True)
class Reading:
    request: str
    layers: Sequence[Profile]
    history: Sequence[Answer]
    catalogue: Catalogue

    def of(self, request: str) -> Reading:
        return replace(self, request=request)

    def is_in_data(self, text: str) -> bool:
        """As a name or a category spells it, and not only by an abbreviation or as a synonym."""
        lexicon = self.grounding.scan.lexicon
        matched = (any(likeness(key, term, lexicon) >= INFLECTED for term in self._terms) for key in keys(text))
        return not lexicon.common.issuperset(keys(text)) and all(matched)

    @cached_property
    def _terms(self) -> set[str]:
        names = (name for p in self.profiles for name in (p.title, *(field.name for field in p.fields)))
        phrases = (*map(self.grounding.scan.lexicon.parts, names), *category_phrases(self.profiles))
        return {key for phrase in phrases for key in phrase}

    @cached_property
    def profiles(self) -> list[Profile]:
        return [replace(p, fields=tuple(field for field in p.fields if not field.hidden)) for p in self.layers]

    @cached_property
    def answered(self) -> list[Answer]:
        return [answer for answer in self.history if answer.program and answer.status != "failed"]

    @cached_property
    def grounding(self) -> Grounding:
        return ground(self.request, self.profiles, self.answered)

    @cached_property
    def menu(self) -> Menu:
        program = self.answered[-1].program if self.answered else None
        return build_menu(self.grounding, self.profiles, program.plan if program else None, self.catalogue)

    @cached_property
    def refusal(self) -> str:
        return refusal(self.menu, self.profiles)

    @cached_property
    def troubles(self) -> list[str]:
        """Why no plan would be tried, or else the doubts about the one that fits best."""
        if self.refusal:
            return [self.refusal]
        return [finding.message for finding in doubts(self.menu.options[0], self.menu) if finding.severity == "doubt"]
