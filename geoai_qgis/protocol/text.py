"""Translation of what users read, in the plugin, the engine and the worker alike."""

from __future__ import annotations

import gettext
import os
import re
from string import Formatter

from geoai_qgis.protocol.home import resource_folder

#: gettext forgets the English plural as it loads, so a compiled catalogue also has it under this context.
ENGLISH_PLURAL = "English plural"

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


def trn(one: str, many: str, number: int, /, **values: object) -> str:
    """As `tr`, in the form that suits `number`, which also fills `{count}` unless a value of that name is given."""
    return _translations.ngettext(one, many, number).format(**{"count": number, **values})


def in_english(message: str) -> str:
    """What `tr` or `trn` would have made of `message` with no catalogue: a model is told of a fault in English."""
    catalogue = getattr(_translations, "_catalog", {})
    # The longest first, since a text that is little more than placeholders fits almost any message.
    for key, translated in sorted(catalogue.items(), key=lambda entry: -len(entry[1])):
        text, form = (key, None) if isinstance(key, str) else key
        parts = list(Formatter().parse(translated)) if text and not text.startswith(ENGLISH_PLURAL) else []
        if not parts or not all(words in message for words, *_ in parts):
            continue
        pattern = "".join(re.escape(words) + ("(.*)" if name else "") for words, name, *_ in parts)
        if found := re.fullmatch(pattern, message, re.DOTALL):
            values = dict(zip((name for _, name, *_ in parts if name), found.groups()))
            if form or (form == 0 and values.get("count") == "0"):  # in French, zero is singular
                text = _translations.pgettext(ENGLISH_PLURAL, text)
            return "".join(words + values.get(name or "", "") for words, name, *_ in Formatter().parse(text))
    return message


def mark(text: str) -> str:
    """Mark a constant for the catalogue; `tr` translates it where it is shown."""
    return text


if os.environ.get("GEOAI_LANGUAGE"):
    use_language(os.environ["GEOAI_LANGUAGE"])
