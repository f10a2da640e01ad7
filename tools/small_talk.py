"""Train the tagger of small talk on `small_talk.txt`, and write its weights into the engine.

The messages are model-written and model-labelled. Square brackets mark their small talk.
"""

from __future__ import annotations

import json
import random
import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import pycrfsuite

from geoai_qgis.engine.ground.small_talk import STATES, WEIGHTS, features_of
from geoai_qgis.engine.ground.words import split

MESSAGES = Path(__file__).with_suffix(".txt")
MIXTURES = 3  # for each message
_PARTS = re.compile(r"(\[[^\]]*\] ?)?([^\[\]]+?)( ?\[[^\]]*\])?")


def mixed(messages: Sequence[str]) -> Iterator[str]:
    """Each request with the small talk of others, so that neither is learnt as a sign of the other."""
    rng = random.Random(0)
    parts = [match.groups("") for match in map(_PARTS.fullmatch, messages) if match]
    before, after = ([part[at] for part in parts if part[at]] for at in (0, 2))
    for _, request, _ in parts * MIXTURES:
        opening, closing = (rng.choice(talk) if rng.random() < 0.45 else "" for talk in (before, after))
        request = request.rstrip(".?!") if closing and not closing.lstrip(" [")[0].isupper() else request
        yield opening + request + closing


def labelled(message: str) -> tuple[list[list[str]], list[str]]:
    text = re.sub(r"[\[\]]", "", message)
    marks = [match.start() - count for count, match in enumerate(re.finditer(r"[\[\]]", message))]
    words = split(text)
    talk = [sum(mark <= word.start for mark in marks) % 2 for word in words]
    states = [STATES[2 * is_talk + (at > 0 and talk[at - 1] == is_talk)] for at, is_talk in enumerate(talk)]
    return list(features_of(words)), states


def train(messages: Sequence[str]) -> dict[str, object]:
    trainer = pycrfsuite.Trainer(params={"c1": 0.25, "c2": 1.0, "max_iterations": 200}, verbose=False)
    trainer.set("feature.possible_transitions", True)
    for message in (*messages, *mixed(messages)):
        trainer.append(*labelled(message))
    with tempfile.TemporaryDirectory() as folder:
        trainer.train(path := str(Path(folder, "model")))
        with pycrfsuite.Tagger().open(path) as tagger:
            model = tagger.info()
    weights: dict[str, list[float]] = {}
    for (name, state), weight in sorted(model.state_features.items()):
        if abs(weight) >= 0.03:
            weights.setdefault(name, [0] * len(STATES))[STATES.index(state)] = round(weight, 2)
    steps = [[round(model.transitions.get((one, other), 0), 2) for other in STATES] for one in STATES]
    return {"steps": steps, "features": weights}


if __name__ == "__main__":
    trained = train(MESSAGES.read_text(encoding="utf-8").splitlines())
    WEIGHTS.write_text(json.dumps(trained, separators=(",", ":"), ensure_ascii=False) + "\n", encoding="utf-8")
