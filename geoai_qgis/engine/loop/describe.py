"""The first stage: is there a request, and what are the layers?"""

from __future__ import annotations

from dataclasses import replace

from geoai_qgis.engine.context.privacy import is_hidden
from geoai_qgis.engine.layers.profile import Profile
from geoai_qgis.engine.loop.scene import Scene
from geoai_qgis.protocol.answers import Finding
from geoai_qgis.protocol.errors import GeoAIError, Stopped
from geoai_qgis.protocol.text import tr

MOST_REQUEST_CHARACTERS = 4000


def check_request(request: str) -> None:
    if not request.strip():
        raise GeoAIError(tr("The request is empty. Say what you want to do with the layers."))
    if len(request) > MOST_REQUEST_CHARACTERS:
        raise GeoAIError(
            tr(
                "The request is too long: {length} characters, and the limit is {limit}. Ask in several steps.",
                length=len(request),
                limit=MOST_REQUEST_CHARACTERS,
            )
        )


def describe_layers(scene: Scene, request: str) -> tuple[tuple[Profile, ...], tuple[Finding, ...]]:
    """A layer that cannot be read stops only the requests that name it."""
    profiles: list[Profile] = []
    notes: list[Finding] = []
    for layer in scene.layers:
        scene.host.check_stop()
        try:
            profiles.append(_hiding(layer.profile(scene.host), scene.options.hidden_fields))
        except Stopped:
            raise
        except GeoAIError as error:
            named = layer.name.replace("_", " ").rstrip("s") in request.lower().replace("_", " ")
            if named or len(notes) + 1 == len(scene.layers):
                raise
            message = tr("{layer} was left out. {cause}", layer=layer.title, cause=error)
            notes.append(Finding("layer_unreadable", "note", message))
    if not profiles:
        raise GeoAIError(tr("There is no layer to work on. Add a vector layer or a table, and make it active."))
    return tuple(profiles), tuple(notes)


def _hiding(profile: Profile, names: frozenset[str]) -> Profile:
    if not names:
        return profile
    fields = tuple(replace(field, hidden=True) if is_hidden(field.name, names) else field for field in profile.fields)
    return replace(profile, fields=fields)
