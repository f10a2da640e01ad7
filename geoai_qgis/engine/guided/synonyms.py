"""Words that match nothing in the data. The model says what else they are called, and the data shows which is meant.

Shown the data's terms, a small model picks one whether or not it fits. Asked for other words with no sight of the data,
it seldom names one of those terms by chance. It does name neighbours, such as sheep for goat, so a word is trusted only
if it is the one thing that fits, and if the model gives the user's word for it in turn.
"""

from __future__ import annotations

import re

from geoai_qgis.engine.context.templates import render
from geoai_qgis.engine.form import Ask, Prompt
from geoai_qgis.engine.ground.words import Word, key_of, stem_of
from geoai_qgis.engine.guided.doubts import work_of
from geoai_qgis.engine.guided.reading import Reading, Swap

MOST_WORDS = 3  # of one request; each costs a call, or two
LONGEST_REPLY = 20  # tokens
#: How much worse the best plan may fit with a word of the data in place, since it has one more thing to use.
_STRAIN = 0.5
#: How much better it has to fit for a word that only resembles a field's name or an operation's.
_RELIEF = 1.0


def with_synonyms(reading: Reading, ask: Ask) -> tuple[Reading, list[Swap]]:
    """The request with words of the data in place of those that leave it in doubt, and which stands for which."""
    asked: set[str] = set()
    swaps = []
    while len(asked) < MOST_WORDS and (word := _next_word(reading, asked)):
        asked.add(word.key)
        pattern = re.compile(rf"\b{re.escape(word.raw)}\b")
        tried = ((other, reading.of(pattern.sub(other, reading.request))) for other in _synonyms(word.raw, ask))
        if meant := [(other, new) for other, new in tried if _is_meant(other, word.start, reading, new)]:
            other, reading = meant[0]
            alone = all(_best(new) == _best(reading) for _, new in meant)
            swaps.append(Swap(word.raw, other, alone and _stem(word.raw) in map(_stem, _synonyms(other, ask))))
    return reading, swaps


def _best(reading: Reading) -> list[object]:
    return [work_of(option) for option in reading.menu.options[:1]]


def _stem(word: str) -> str:
    return stem_of(key_of(word)).rstrip("e-")


def _next_word(reading: Reading, asked: set[str]) -> Word | None:
    """The words that a doubt or a question names come first."""
    words = (reading.grounding.scan.words[index] for index in reading.grounding.unknown if reading.troubles)
    plain = [w for w in words if w.kind == "word" and w.raw.isalpha() and len(w.raw) > 2 and w.key not in asked]
    return max(plain, key=lambda word: any(word.raw in trouble for trouble in reading.troubles), default=None)


def _synonyms(word: str, ask: Ask) -> list[str]:
    reply = ask(Prompt(render("synonyms", word=word.lower()), max_tokens=LONGEST_REPLY, partial=True))
    others = dict.fromkeys(other.strip(" .\n") for other in reply.lower().split(","))
    return [other for other in others if re.fullmatch(r"[^\W\d_]+(?:[ -][^\W\d_]+)?", other) and other != word.lower()]


def _named(reading: Reading) -> set[str]:
    return {layer for subject in reading.grounding.subjects if subject.head for layer in subject.layers}


def _is_meant(other: str, start: int, old: Reading, new: Reading) -> bool:
    grounding = new.grounding
    at = {index for index, word in enumerate(grounding.scan.words) if start <= word.start < start + len(other)}
    if any(word.key != key_of(word.raw) for word in (grounding.scan.words[index] for index in at)):
        return False  # the model makes no typos: "baseball" is no slip for "basketball"
    filters = [f for subject in grounding.subjects for f in subject.filters if at <= set(f.at)]
    a_value = any(found.readings[0].score >= 0.9 for found in filters)
    heads = (subject.head for subject in grounding.subjects if subject.head and at <= set(subject.head.at))
    # A layer that is named already would only swallow the word.
    a_layer = any(head.sure and set(head.layers).isdisjoint(_named(old)) for head in heads)
    strain = new.menu.misfit - old.menu.misfit
    if (a_value or a_layer) and new.is_in_data(other):
        return bool(old.refusal) or strain <= _STRAIN
    placed = any(at <= set(mention.at) for mention in (*grounding.field_mentions, *grounding.cues))
    narrows = a_value and set(grounding.layers) == set(old.grounding.layers)  # a code matches too much to add a layer
    return not new.troubles and ((narrows and strain <= 0.05) or (placed and strain <= -_RELIEF))
