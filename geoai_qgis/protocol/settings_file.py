"""The settings on disk, and what the environment puts on top of them."""

from __future__ import annotations

import json
import os
from dataclasses import replace
from pathlib import Path

from geoai_qgis.protocol.codec import Malformed, decode, encode
from geoai_qgis.protocol.drafts import draft_of
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.home import home
from geoai_qgis.protocol.settings import ModelProfile, Settings
from geoai_qgis.protocol.text import tr

VERSION = 1


def settings_path() -> Path:
    return home() / "settings.json"


def load_settings() -> Settings:
    """The stored settings, with the model that `GEOAI_MODEL` and `GEOAI_API_BASE` name made the active one."""
    settings = stored_settings()
    named = _environment_profile(settings)
    if named is None:
        return settings
    profiles = settings.profiles if named in settings.profiles else (*settings.profiles, named)
    return replace(settings, profiles=profiles, active=named.name)


def stored_settings() -> Settings:
    """The file's settings alone; the defaults where there is no file."""
    path = settings_path()
    try:
        stored = json.loads(path.read_text(encoding="utf-8-sig"))
        if stored["version"] > VERSION:
            raise GeoAIError(
                tr("{path} was written by a newer GeoAI Chat. Update this one, or move the file away.", path=path)
            )
        settings = decode(Settings, stored)
    except FileNotFoundError:
        return Settings()
    except (OSError, ValueError, KeyError, TypeError, Malformed) as error:
        raise GeoAIError(
            tr(
                "The settings in {path} cannot be read ({reason}). Correct the file, or delete it to start afresh.",
                path=path,
                reason=error,
            )
        ) from None
    return settings if settings.profiles else replace(settings, profiles=Settings().profiles)


def save_settings(settings: Settings) -> None:
    """Replace the file in one step. A newer or damaged one is refused, and the environment's model is not stored."""
    stored = stored_settings()
    named = _environment_profile(stored)
    if named is not None and named not in stored.profiles and named in settings.profiles:
        profiles = tuple(profile for profile in settings.profiles if profile != named)
        active = stored.active if settings.active == named.name else settings.active
        settings = replace(settings, profiles=profiles, active=active)
    path = settings_path()
    try:
        with draft_of(path) as draft:
            draft.write_text(json.dumps({"version": VERSION, **encode(settings)}, indent=2), encoding="utf-8")
    except OSError as error:
        raise GeoAIError(
            tr("The settings could not be saved in {path}: {reason}.", path=path, reason=error.strerror)
        ) from None


def _environment_profile(settings: Settings) -> ModelProfile | None:
    model, address = os.environ.get("GEOAI_MODEL", "").strip(), os.environ.get("GEOAI_API_BASE", "").strip()
    if not model and not address:
        return None
    model = model or settings.profile.model
    for profile in (settings.profile, *settings.profiles):
        if (profile.model, profile.api_base) == (model, address):
            return profile
    # A new profile, so that no stored key goes to an address it was not meant for.
    taken = any(profile.name == model for profile in settings.profiles)
    return ModelProfile(name=f"{model} (GEOAI_MODEL)" if taken else model, model=model, api_base=address)
