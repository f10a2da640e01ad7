"""The profiles while the options are open. Nothing is stored until OK, so Cancel loses only the edits."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from geoai_qgis.plugin import keys
from geoai_qgis.plugin.gui.options.providers import Provider, join, split
from geoai_qgis.protocol.addresses import address_of, host_of
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.settings import ModelProfile, Settings
from geoai_qgis.protocol.text import tr


@dataclass
class Draft:
    stored: ModelProfile
    provider: Provider
    model: str  # less the provider's prefix
    address: str = ""
    name: str = ""  # empty: named after the model
    typed_key: str = field(default="", repr=False)
    options: ModelProfile = field(default_factory=ModelProfile)  # holds the remaining fields

    @classmethod
    def of(cls, profile: ModelProfile) -> Draft:
        provider, model = split(profile)
        name = "" if profile.name in (model, profile.model) else profile.name
        return cls(profile, provider, model, profile.api_base, name, options=profile)

    @property
    def profile(self) -> ModelProfile:
        model, address = join(self.provider, self.model.strip()), self.address.strip() if self.provider.address else ""
        usual = self.stored.name if self.stored.name == self.stored.model == model else self.model.strip()
        profile = replace(self.options, name=self.name.strip() or usual, model=model, api_base=address)
        # A stored key never follows the profile to another server.
        same = split(profile)[0] == split(self.stored)[0] and host_of(address_of(profile)) == host_of(
            address_of(self.stored)
        )
        return replace(profile, auth_id=self.stored.auth_id if same else "")

    def switch_to(self, provider: Provider) -> None:
        self.provider, self.model = provider, "local" if provider.id == "local" else ""
        self.address = self.typed_key = ""
        self.options = ModelProfile()

    def key(self) -> str:
        return self.typed_key.strip() or keys.key_for(self.profile)

    def check(self, *, model: bool = True) -> None:
        """Raise `GeoAIError` if something is yet to be filled in."""
        if self.provider.needs_address and not self.address.strip():
            raise GeoAIError(tr("Enter the server's address, such as {example}.", example=self.provider.address))
        if "@" in self.address.split("://")[-1].split("/")[0]:
            raise GeoAIError(tr("The address holds a password, which would be saved as plain text. Use the key field."))
        if model and not self.model.strip():
            raise GeoAIError(tr("Enter the model's name, or press “List models” and choose one."))


class Drafts:
    def __init__(self, settings: Settings) -> None:
        self.all = [Draft.of(profile) for profile in settings.profiles]
        self.index = settings.profiles.index(settings.profile)
        self._auth_ids = {profile.auth_id for profile in settings.profiles} - {""}

    @property
    def current(self) -> Draft:
        return self.all[self.index]

    def add(self) -> None:
        self.all.append(Draft.of(ModelProfile(name="", model="openai/")))
        self.index = len(self.all) - 1

    def remove(self) -> None:
        del self.all[self.index]
        self.index = max(0, self.index - 1)

    def check(self) -> None:
        """Raise for the first profile that is incomplete, and make it the current one."""
        for index, draft in enumerate(self.all):
            try:
                draft.check()
            except GeoAIError:
                self.index = index
                raise

    def store_keys(self) -> None:
        for draft in self.all:
            if draft.typed_key.strip():
                draft.stored = replace(draft.profile, auth_id=keys.store_key(draft.profile, draft.typed_key))
                draft.typed_key = ""
                self._auth_ids.add(draft.stored.auth_id)

    def profiles(self) -> tuple[ModelProfile, ...]:
        """With distinct names, since a name is how the active one is chosen."""
        named: dict[str, ModelProfile] = {}
        for draft in self.all:
            name, number = draft.profile.name, 1
            while name in named:
                number += 1
                name = f"{draft.profile.name} ({number})"
            named[name] = replace(draft.profile, name=name)
        return tuple(named.values())

    def forget_unused_keys(self) -> None:
        for auth_id in self._auth_ids - {draft.profile.auth_id for draft in self.all}:
            keys.forget_key(auth_id)
