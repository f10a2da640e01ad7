"""API keys, kept encrypted in QGIS's authentication database."""

from __future__ import annotations

from qgis.core import QgsApplication, QgsAuthMethodConfig

from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.settings import ModelProfile
from geoai_qgis.protocol.text import tr


def key_for(profile: ModelProfile) -> str:
    """The profile's stored key; empty if it has none, and the engine then looks in its environment.

    Call it on the main thread: QGIS may ask for the master password.
    """
    if not profile.auth_id:
        return ""
    database, entry = QgsApplication.authManager(), QgsAuthMethodConfig()
    if profile.auth_id not in database.configIds():
        raise GeoAIError(
            tr(
                "The key for “{name}” is not in this QGIS profile. Enter it again in the GeoAI Chat options.",
                name=profile.name,
            )
        )
    _unlock()
    database.loadAuthenticationConfig(profile.auth_id, entry, True)
    return str(entry.config("password"))


def store_key(profile: ModelProfile, key: str) -> str:
    """Store or replace the profile's key, and return its `auth_id`."""
    _unlock()
    database, entry = QgsApplication.authManager(), QgsAuthMethodConfig("Basic")
    entry.setName(f"GeoAI Chat: {profile.name}")
    entry.setConfig("username", "api-key")
    entry.setConfig("password", key.strip())
    entry.setId(profile.auth_id or database.uniqueConfigId())
    stored, _ = database.storeAuthenticationConfig(entry, True)
    if not stored:
        raise GeoAIError(tr("QGIS could not store the key. Set the GEOAI_API_KEY environment variable instead."))
    return str(entry.id())


def forget_key(auth_id: str) -> None:
    QgsApplication.authManager().removeAuthenticationConfig(auth_id)


def _unlock() -> None:
    database = QgsApplication.authManager()
    if database.isDisabled() or not (database.masterPasswordIsSet() or database.setMasterPassword(True)):
        raise GeoAIError(
            tr(
                "QGIS's authentication database is locked. Enter its master password when asked, "
                "or set the GEOAI_API_KEY environment variable."
            )
        )
