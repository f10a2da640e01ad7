"""Ever shorter accounts of a project's layers, so that one of them fits the model's context window."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from geoai_qgis.engine.context.descriptors import ADescriptor, headline
from geoai_qgis.engine.layers.profile import Profile

#: Beyond this many fields in all, describing layers that the request does not mention only costs time and money.
MOST_FIELDS_UNASKED = 300


@dataclass(frozen=True)
class Detail:
    texts: tuple[str, ...]  # one a layer
    profiles: tuple[Profile, ...]  # every layer, with the fields that the texts name


def details(
    profiles: Sequence[Profile],
    descriptor: ADescriptor,
    layers: Collection[str],
    fields: Sequence[tuple[str, str]],
) -> Iterator[Detail]:
    """From everything in full down to the `layers` and (layer, field) pairs that matter, and the rest by name.

    The `fields` that matter most come first.
    """
    relevant = [profile for profile in profiles if profile.name in layers] or list(profiles)
    others = [profile for profile in profiles if all(profile is not chosen for chosen in relevant)]

    def in_full(profile: Profile) -> tuple[str, Profile]:
        return str(descriptor.describe(profile)), profile

    def in_part(profile: Profile, most_names: int) -> tuple[str, Profile]:
        chosen = [field for layer, field in fields if layer == profile.name][: max(most_names // 10, 8)]
        full = tuple(field for field in profile.fields if field.name in chosen)
        rest = [field for field in profile.fields if field.name not in chosen]
        text = str(descriptor.describe(replace(profile, fields=full, rows=()))) if full or layers else headline(profile)
        if rest[:most_names]:
            text += f"\n  fields: {json.dumps([field.name for field in rest[:most_names]], ensure_ascii=False)}"
        if rest[most_names:]:
            text += f"\n  and {len(rest[most_names:])} more fields"
        return text, replace(profile, fields=(*full, *rest[:most_names]))

    def by_name(profile: Profile) -> tuple[str, Profile]:
        return headline(profile), replace(profile, fields=())

    def detail(*parts: tuple[str, Profile]) -> Detail:
        return Detail(tuple(text for text, _ in parts), tuple(profile for _, profile in parts))

    if _count_fields(profiles) <= MOST_FIELDS_UNASKED:
        yield detail(*map(in_full, profiles))
    if layers or len(profiles) <= 3:
        yield detail(*map(in_full, relevant), *map(by_name, others))
    for most_names in (1000, 200, 60, 20, 0):
        if layers or sum(min(len(profile.fields), most_names) for profile in profiles) <= 5 * MOST_FIELDS_UNASKED:
            yield detail(*(in_part(profile, most_names) for profile in relevant), *map(by_name, others))
    named = [profile for profile in profiles if profile.name not in layers]
    shortest = detail(*(in_part(profile, 0) for profile in profiles if profile.name in layers))
    names = "By name only: " + ", ".join(profile.name for profile in named)
    yield Detail((*shortest.texts, names), (*shortest.profiles, *(by_name(profile)[1] for profile in named)))


def _count_fields(profiles: Sequence[Profile]) -> int:
    return sum(len(profile.fields) for profile in profiles)
