"""What makes two requests the same, as far as the cache is concerned."""

from __future__ import annotations

from collections.abc import Sequence

from geoai_qgis import __version__
from geoai_qgis.engine import cache
from geoai_qgis.engine.context import examples, templates
from geoai_qgis.engine.context.brief import Brief
from geoai_qgis.engine.context.descriptors import ADescriptor, PublicDescriptor
from geoai_qgis.engine.context.privacy import visible
from geoai_qgis.engine.layers.profile import Profile
from geoai_qgis.engine.loop.scene import Scene
from geoai_qgis.engine.plans import catalogue_text


def cache_key(scene: Scene, brief: Brief, model: str) -> str:
    """All that shapes the answer, but for the statistics."""
    settings, options = scene.settings, scene.options
    return cache.digest(
        __version__,
        [_schema(profile) for profile in brief.profiles],
        _wording(options.descriptor, brief.profiles),
        brief.named,
        [(answer.request, answer.program.code if answer.program else "") for answer in brief.history],
        brief.request,
        (sorted(settings.libraries), sorted(options.result_types), settings.mode, settings.privacy),
        (model, settings.profile.may_write_code, settings.profile.guided),
        (templates.fingerprint(), examples.fingerprint()),
        (catalogue_text(scene.catalogue), [operation.code for operation in scene.catalogue.values()]),
    )


def cache_tag(profile: Profile) -> str:
    """The same for a layer whatever is hidden or said of it."""
    return cache.digest(profile.name, profile.geometry, [(field.name, field.type) for field in profile.fields])


def _wording(descriptor: ADescriptor, profiles: Sequence[Profile]) -> list[str]:
    """What a programmer's descriptor makes of the layers without their statistics."""
    if type(descriptor) is PublicDescriptor:
        return []
    return [type(descriptor).__qualname__, *(descriptor.describe(visible(each, "schema")) for each in profiles)]


def _schema(profile: Profile) -> tuple[object, ...]:
    fields = [(field.name, field.type, field.alias, field.comment, field.hidden) for field in profile.fields]
    return profile.name, profile.geometry, profile.crs, profile.description, profile.selection_of, fields
