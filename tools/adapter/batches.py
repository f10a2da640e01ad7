"""The lessons as tokens, worded by the engine's own templates and packed into batches."""

from __future__ import annotations

import json
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tokenizers import Tokenizer

from geoai_qgis.engine.context.templates import render

BATCH_TOKENS = 560


@dataclass(frozen=True)
class Lesson:
    opening: tuple[int, ...]  # the system message, which a batch holds once
    question: list[int]
    reply: list[int]
    forks: dict[int, list[int]]  # at these places of the reply, the tokens that the schema admits


def read_lessons(path: Path, tokenizer: Tokenizer) -> list[Lesson]:
    """A file is named after its template. Its first line names the template's variables, and then the reply."""
    names, *rows = (line.split("\t") for line in path.read_text(encoding="utf-8").splitlines() if line[0] != "#")
    return [_lesson(path.stem, dict(zip(names, row)), tokenizer) for row in rows]


def _lesson(template: str, row: dict[str, str], tokenizer: Tokenizer) -> Lesson:
    system, *_, user = render(template, examples=(), **{**row, "fields": row.get("fields", "").split(", ")})
    opening = tuple(tokenizer.encode(f"<|im_start|>system\n{system['content']}<|im_end|>\n<|im_start|>user\n").ids)
    question = tokenizer.encode(f"{user['content']}<|im_end|>\n<|im_start|>assistant\n").ids
    if "plan" not in row:
        return Lesson(opening, question, tokenizer.encode(f"{row['reply']}<|im_end|>").ids, {})
    right = _as_reply(row["plan"])
    rivals = [_as_reply(rival) for rival in _rivals(row["plan"], row["rivals"])]
    reply, forks = tokenizer.encode(right), {}
    for place, (start, _) in enumerate(reply.offsets):
        rests = [rival[start:] for rival in rivals if rival.startswith(right[:start])]
        if wrong := {t for rest in rests for t in _openers(rest, tokenizer)} - set(_openers(right[start:], tokenizer)):
            forks[place] = [reply.ids[place], *sorted(wrong - {reply.ids[place]})]
    return Lesson(opening, question, reply.ids[: max(forks, default=0) + 1], forks)  # the schema forces the rest


def _rivals(plan: str, written: str) -> Iterator[str]:
    """A rival is written as the number of characters that it shares with the plan, and how it goes on."""
    for rival in written.split("|"):
        shared, _, rest = rival.partition(":")
        yield plan[: int(shared)] + rest


def _as_reply(plan: str) -> str:
    return json.dumps({"plan": plan}, ensure_ascii=False)


def _openers(text: str, tokenizer: Tokenizer) -> Iterator[int]:
    """The tokens that the text can begin with."""
    spelled = text[:16].replace(" ", "Ġ")
    found = (tokenizer.token_to_id(spelled[:length]) for length in range(1, len(spelled) + 1))
    return (token for token in found if token is not None)


def in_batches(lessons: Sequence[Lesson], chance: random.Random) -> Iterator[list[Lesson]]:
    """Lessons of about the same length go together, since attention is padded to the longest."""
    batch: list[Lesson] = []
    for lesson in sorted(lessons, key=lambda each: len(each.question + each.reply) * chance.uniform(1, 1.5)):
        batch.append(lesson)
        if sum(len(each.question) + len(each.reply) for each in batch) >= BATCH_TOKENS:
            yield batch
            batch = []
    if batch:
        yield batch
