"""Each language has every text, in a form that can be filled in."""

import re
from string import Formatter

import pytest

from tools import translations
from tools.translations import forms

#: Names that a user types or looks for, which must read the same in every language.
VERBATIM = r"\b[A-Z]+(?:_[A-Z]+)+\b|--[a-z]+|\b[a-z]+\(\w*\)|\blayer="


@pytest.fixture(scope="module")
def source():
    return [message.id for message in translations.extract() if message.id]


@pytest.fixture(scope="module", params=["fr", "de", "es"])
def catalogue(request):
    return translations.read(translations.FOLDER / f"{request.param}.po")


def placeholders(text):
    """Names with their formats. A translation may drop the English thousands separator."""
    return {(name, spec.replace(",", "")) for _, name, spec, _ in Formatter().parse(text) if name is not None}


def optional_parts(text):
    return sorted(sorted(placeholders(part)) for part in re.findall(r"\[([^\]]*)\]", text))


def verbatim(text):
    return set(re.findall(VERBATIM, text))


def test_every_text_in_the_source_is_translated(catalogue, source):
    done = {message.id for message in catalogue if all(forms(message.string)) and not message.fuzzy}
    missing = [str(text) for text in source if text not in done]
    assert not missing, "Run `make i18n`, then translate:\n" + "\n".join(missing)


@pytest.mark.parametrize("parts", [placeholders, optional_parts, verbatim])
def test_a_translation_keeps_what_is_not_prose(catalogue, parts):
    pairs = [(forms(m.id)[0], text) for m in catalogue if m.id for text in (*forms(m.id), *forms(m.string)) if text]
    assert [text for english, text in pairs if parts(text) != parts(english)] == []


def test_a_count_before_a_noun_has_a_singular(source):
    """Those that are left give a limit, or a number that is never one."""
    never_one = r"(more than|longer than|limit of|split into|\{shown\} of) \{count\}|the limit is"
    plain = [text for text in source if isinstance(text, str) and not re.search(never_one, text)]
    assert [text for text in plain if re.search(r"\{count\} (\w+ )?\w+s\b", text)] == []


def test_a_catalogue_says_that_a_model_wrote_it(catalogue):
    assert "Model-written" in catalogue.header_comment


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("This project's chats are damaged", "Delete All Chats…"),
        ("This project's chats are damaged", "Earlier Chats"),
        ("The file of {name} is missing", "Edit and Run…"),
        ("Enter the model's name", "List models"),
        ("Send also covers", "Send"),
    ],
)
def test_a_text_that_points_to_a_button_calls_it_by_its_label(catalogue, text, label):
    (message,) = [message for message in catalogue if forms(message.id)[0].startswith(text)]
    assert catalogue[label].string.rstrip("…") in message.string
