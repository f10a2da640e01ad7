"""One pass over the lessons."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor
from torch.nn import functional

from tools.adapter.batches import Lesson
from tools.adapter.network import Network

LEARNING_RATE, WARM_UP_STEPS = 1e-3, 12
#: Under a schema only the forks decide. The rest of a plan counts this much, so that the model learns its sentences.
FORCED = 0.15


def logits_of(network: Network, batch: Sequence[Lesson]) -> list[Tensor]:
    """For each lesson, a row for each token of its reply."""
    opening = batch[0].opening
    tokens, places, owners, wanted = list(opening), list(range(len(opening))), [0] * len(opening), list[int]()
    texts = []
    for number, lesson in enumerate(batch):
        own = lesson.question + lesson.reply[:-1]
        texts.append(torch.tensor([*range(len(opening)), *range(len(tokens), len(tokens) + len(own))]))
        tokens += own
        places += range(len(opening), len(opening) + len(own))
        owners += [number] * len(own)
        wanted += range(len(tokens) - len(lesson.reply), len(tokens))
    padded = torch.nn.utils.rnn.pad_sequence(texts, batch_first=True)
    logits = network(torch.tensor(tokens), padded, *map(torch.tensor, (owners, places, wanted)))
    return list(logits.split([len(lesson.reply) for lesson in batch]))


def _loss(lesson: Lesson, logits: Tensor) -> Tensor:
    chances = functional.log_softmax(logits, 1)
    loss = functional.nll_loss(chances, torch.tensor(lesson.reply), reduction="sum")
    if not lesson.forks:
        return loss
    return FORCED * loss - sum(chances[at, tokens].log_softmax(0)[0] for at, tokens in lesson.forks.items())


def train(network: Network, batches: Sequence[Sequence[Lesson]]) -> Iterator[float]:
    """Yields the loss of a lesson after each step."""
    optimizer = torch.optim.AdamW(network.parameters(), betas=(0.9, 0.98), weight_decay=0, fused=True)
    for step, batch in enumerate(batches):
        rate = LEARNING_RATE * min((step + 1) / WARM_UP_STEPS, 1 - step / len(batches))
        optimizer.param_groups[0]["lr"] = rate
        loss = torch.stack(list(map(_loss, batch, logits_of(network, batch)))).mean()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimizer.step()
        optimizer.zero_grad()
        yield loss.item()
