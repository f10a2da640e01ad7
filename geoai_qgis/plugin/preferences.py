"""The settings as they hold in this QGIS: the user's, under the administrator's locks."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, Optional, cast, get_args

from qgis.core import QgsSettings
from qgis.PyQt.QtCore import QObject, QSettings, pyqtSignal

from geoai_qgis.protocol.settings import ModelProfile, Privacy, Settings
from geoai_qgis.protocol.settings_file import load_settings, save_settings, stored_settings


@dataclass(frozen=True)
class Locks:
    """What the `[GeoAI]` section of QGIS's global settings fixes for every user."""

    model: str = ""
    api_base: str = ""
    privacy: Optional[Privacy] = None

    @property
    def endpoint(self) -> bool:
        return bool(self.model or self.api_base)


class _Notifier(QObject):
    changed = pyqtSignal()
    switched = False  # the user picked a profile in this session, which outranks GEOAI_MODEL


#: `notifier.changed` fires whenever the settings, the engine or a local model were changed in this QGIS.
notifier = _Notifier()


def current_locks() -> Locks:
    # Read the global file itself: through QgsSettings, a user's own value would override the lock.
    path = QgsSettings.globalSettingsPath()
    if not path:
        return Locks()
    ini = QSettings(path, QSettings.Format.IniFormat)
    model, api_base, privacy = (
        str(ini.value(f"GeoAI/locked_{name}", "")).strip() for name in ("model", "api_base", "privacy")
    )
    if privacy and privacy not in get_args(Privacy):
        privacy = "schema"  # a mistyped lock fails closed
    return Locks(model, api_base, cast(Optional[Privacy], privacy or None))


def current_settings() -> Settings:
    """Raises `GeoAIError` if the settings file is damaged or newer."""
    settings, locks = _own_settings(), current_locks()
    if locks.endpoint:
        profile = _locked_profile(settings, locks)
        settings = replace(settings, profiles=(profile,), active=profile.name)
    return replace(settings, privacy=locks.privacy or settings.privacy)


def change_settings(**fields: Any) -> None:
    """Store new values for some of the `Settings` fields. A lock leaves the user's own values as they were."""
    settings, locks = _own_settings(), current_locks()
    if locks.privacy:
        fields.pop("privacy", None)
    if locks.endpoint and "profiles" in fields:
        names = {profile.name for profile in fields["profiles"]}
        fields["profiles"] = (*fields["profiles"], *(kept for kept in settings.profiles if kept.name not in names))
    switching = fields.get("active", settings.active) != settings.active
    if not switching:
        fields["active"] = stored_settings().active
    save_settings(replace(settings, **fields))
    if switching:
        notifier.switched = fields["active"] != load_settings().active
    notifier.changed.emit()


def _own_settings() -> Settings:
    settings = load_settings()
    return replace(settings, active=stored_settings().active) if notifier.switched else settings


def _locked_profile(settings: Settings, locks: Locks) -> ModelProfile:
    """The locked endpoint, with the key and options that the user has stored for it."""
    for profile in (settings.profile, *settings.profiles):
        if profile.api_base == locks.api_base and locks.model in ("", profile.model):
            return profile
    model = locks.model or "openai/"  # with only the address locked, the user still has to name a model there
    return ModelProfile(name=locks.model or locks.api_base, model=model, api_base=locks.api_base)
