"""All that is known about a request before a model is asked, and the part of it that the model may see."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from geoai_qgis.engine.context.privacy import visible
from geoai_qgis.engine.context.veil import Veil
from geoai_qgis.engine.ground import Grounding, ground
from geoai_qgis.engine.layers.profile import Profile
from geoai_qgis.protocol.answers import Answer
from geoai_qgis.protocol.settings import Privacy

#: A model is shown this many earlier turns at most. The last program holds the work of all those before it.
MOST_TURNS = 6


@dataclass(frozen=True)
class Brief:
    request: str
    history: tuple[Answer, ...]
    profiles: tuple[Profile, ...]  # in full: never to be sent
    grounding: Grounding
    named: tuple[tuple[str, str, Any], ...]  # the (layer, field, value) that the recent requests name
    shown: tuple[Profile, ...]
    veil: Veil

    @property
    def shown_history(self) -> tuple[Answer, ...]:
        return tuple(self.veil.cover(answer) for answer in self.history[-MOST_TURNS:])


def ground_request(request: str, profiles: Sequence[Profile], history: Sequence[Answer], level: Privacy) -> Brief:
    grounding = ground(request, profiles, history)
    earlier = [ground(answer.request, profiles) for answer in history[-MOST_TURNS:]]
    named = tuple(dict.fromkeys(value for each in (grounding, *earlier) for value in each.values))
    shown = tuple(visible(profile, level, named) for profile in profiles)
    veil = Veil(profiles, shown, [request, *(answer.request for answer in history)])
    return Brief(request, tuple(history), tuple(profiles), grounding, named, shown, veil)
