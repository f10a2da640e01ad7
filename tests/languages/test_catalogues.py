"""Each language has every text, in a form that can be filled in."""

import re
from string import Formatter

import pytest

from tools import translations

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
    done = {message.id for message in catalogue if message.string and not message.fuzzy}
    missing = [text for text in source if text not in done]
    assert not missing, "Run `make i18n`, then translate:\n" + "\n".join(missing)


@pytest.mark.parametrize("parts", [placeholders, optional_parts, verbatim])
def test_a_translation_keeps_what_is_not_prose(catalogue, parts):
    translated = [message for message in catalogue if message.id and message.string]
    assert [message.string for message in translated if parts(message.string) != parts(message.id)] == []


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
    (message,) = [message for message in catalogue if message.id.startswith(text)]
    assert catalogue[label].string.rstrip("…") in message.string
