"""A tagger that tells an English request from the small talk around it, by its wording alone.

It is a linear-chain conditional random field. `tools/small_talk.py` trains it and writes `small_talk.json`.
"""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from geoai_qgis.engine.ground.lexicon import Lexicon, lexicon_for
from geoai_qgis.engine.ground.words import Word, split

WEIGHTS = Path(__file__).with_suffix(".json")
#: The first word of a stretch has a state of its own, since it says most: "because", "which".
STATES = ("first of request", "request", "first of talk", "talk")
#: How likely each word has to be small talk, and the words of a stretch on average. To drop a condition is worse than
#: to keep a remark.
_WORD, _STRETCH = 0.6, 0.7
_BREAKS = frozenset([",", ".", "!", "?", ";", ":", "(", ")", "-"])

Scores = NDArray[np.float64]


def _kind(word: Word, lexicon: Lexicon) -> str:
    """What stands for a word where the examples do not have that very one."""
    if word.kind != "word":
        return word.key if word.kind == "mark" else word.kind
    if "_" in word.raw:
        return "name"
    tables = {"unit": lexicon.units, "cue": lexicon.cues, "test": lexicon.before_number, "number": lexicon.numbers}
    listed = next((name for name, table in tables.items() if table.of(word.key)), "")
    if listed or lexicon.things.of(word.key):
        return listed or "thing"
    role = next(iter(lexicon.grammar.of(word.key)), "")
    return role or ("hint" if lexicon.hints.of(word.key) else "property" if lexicon.properties.of(word.key) else "new")


def features_of(words: Sequence[Word]) -> Iterator[list[str]]:
    """For each word, what is known of it, of its neighbours and of its clause."""
    lexicon = lexicon_for(())
    said = ["^", "^", *(word.raw.lower().replace("’", "'") if word.kind == "word" else "" for word in words), "$", "$"]
    kinds = ["^", "^", *(_kind(word, lexicon) for word in words), "$", "$"]
    said = [text or kind for text, kind in zip(said, kinds, strict=True)]
    orders = [at for at in range(2, len(words) + 2) if kinds[at] in ("cue", "asks", "unit", "test")]
    first, last = min(orders, default=len(kinds)), max(orders, default=0)
    for _, group in groupby(range(2, len(words) + 2), lambda at: said[at] in _BREAKS):
        clause = list(group)
        shared = [f"opens {said[clause[0]]}", f"ends {said[clause[-1]]}", f"after {said[clause[0] - 1]}"]
        shared += (f"holds {kind}" for kind in sorted({kinds[at] for at in clause}))
        for at in clause:
            around = range(-2, 3)
            yield [
                *shared,
                *(f"{step} {said[at + step]}" for step in around),
                *(f"{step}k {kinds[at + step]}" for step in around),
                *(f"{step}p {said[at + step]} {said[at + step + 1]}" for step in (-1, 0)),
                *(f"{step}kp {kinds[at + step]} {kinds[at + step + 1]}" for step in (-1, 0)),
                f"then {said[at]} {kinds[at + 1]}",
                f"ending {said[at][-3:]}",
                f"capital {words[at - 2].raw[:1].isupper()} {at == clause[0]}",
                f"orders {first < at} {last > at}",
            ]


def chances(scores: Scores, steps: Scores) -> Scores:
    """The probability of each state at each word, from the words' scores and those of going from state to state."""
    local, moves = np.exp(scores - scores.max(axis=1, keepdims=True)), np.exp(steps)
    forward, backward = local.copy(), np.ones_like(local)
    for at in range(1, len(local)):
        forward[at] *= forward[at - 1] @ moves
        forward[at] /= forward[at].sum()
        backward[-1 - at] = moves @ (local[-at] * backward[-at])
        backward[-1 - at] /= backward[-1 - at].sum()
    both = forward * backward
    return np.asarray(both / both.sum(axis=1, keepdims=True))


@cache
def _model() -> tuple[dict[str, list[float]], Scores]:
    stored = json.loads(WEIGHTS.read_text(encoding="utf-8"))
    return stored["features"], np.array(stored["steps"])


@lru_cache(maxsize=256)  # a request is read again by the menu, the checks and each later turn
def talk_in(request: str) -> tuple[tuple[int, int], ...]:
    """Where the stretches of small talk begin and end."""
    words, (weights, steps) = split(request), _model()
    if not words:
        return ()
    nothing = [0.0] * len(STATES)
    scores = np.array([np.sum([weights.get(name, nothing) for name in names], axis=0) for names in features_of(words)])
    talk = chances(scores, steps)[:, 2:].sum(axis=1)
    stretches = (list(group) for is_talk, group in groupby(range(len(words)), lambda at: talk[at] > _WORD) if is_talk)
    return tuple((words[at[0]].start, words[at[-1]].end) for at in stretches if talk[at].mean() > _STRETCH)
