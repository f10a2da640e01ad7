"""Translation of what users read, in the plugin, the engine and the worker alike."""

from __future__ import annotations

import gettext
import os

from geoai_qgis.protocol.home import resource_folder

_translations: gettext.NullTranslations = gettext.NullTranslations()
_language = "en"


def use_language(code: str) -> None:
    """Switch to a language such as `fr` or `de_AT`. One without a catalogue reads as English."""
    global _translations, _language
    _language = code or "en"
    _translations = gettext.translation("geoai", resource_folder("i18n"), [_language], fallback=True)


def language() -> str:
    """The language in use, to hand to a child process as `GEOAI_LANGUAGE`."""
    return _language


def tr(text: str, /, **values: object) -> str:
    """Translate `text` and fill in its `{placeholders}`. Values stay data, whatever braces they hold."""
    translated = _translations.gettext(text)
    return translated.format(**values) if values else translated


def mark(text: str) -> str:
    """Mark a constant for the catalogue; `tr` translates it where it is shown."""
    return text


if os.environ.get("GEOAI_LANGUAGE"):
    use_language(os.environ["GEOAI_LANGUAGE"])
