"""Translation of what users read, in the plugin, the engine and the worker alike."""

from __future__ import annotations

import gettext
import os
import re
from string import Formatter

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


def in_english(message: str) -> str:
    """What `tr` would have made of `message` with no catalogue: a model is told of a fault in English."""
    catalogue = getattr(_translations, "_catalog", {})
    # The longest first, since a text that is little more than placeholders fits almost any message.
    for text, translated in sorted(catalogue.items(), key=lambda entry: -len(entry[1])):
        parts = list(Formatter().parse(translated)) if isinstance(text, str) and text else []
        if not parts or not all(words in message for words, *_ in parts):
            continue
        pattern = "".join(re.escape(words) + ("(.*)" if name else "") for words, name, *_ in parts)
        if found := re.fullmatch(pattern, message, re.DOTALL):
            values = dict(zip((name for _, name, *_ in parts if name), found.groups()))
            return "".join(words + values.get(name or "", "") for words, name, *_ in Formatter().parse(text))
    return message


def mark(text: str) -> str:
    """Mark a constant for the catalogue; `tr` translates it where it is shown."""
    return text


if os.environ.get("GEOAI_LANGUAGE"):
    use_language(os.environ["GEOAI_LANGUAGE"])
