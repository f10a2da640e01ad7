"""The answers of one chat, and how they follow from each other. Projects store these: rename no field."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Optional

from geoai_qgis.protocol.answers import Answer


@dataclass(frozen=True)
class Turn:
    id: str
    answer: Answer
    parent: str = ""  # the turn that this one continues
    result: str = ""  # shared by an answer and its corrections, of which one at a time is on the map
    replaced: bool = False
    from_project: bool = False  # set on reading, whatever the file says

    @property
    def runnable(self) -> Answer:
        """The answer to run or export. A project file can pair any plan with any code, so its plan is left out."""
        program = self.answer.program
        if not (self.from_project and program):
            return self.answer
        return replace(self.answer, program=replace(program, plan=None, step_texts=()))

    def paths(self) -> set[str]:
        """Every file that the answer refers to."""
        outputs = self.answer.outputs
        return {out.path for out in outputs if out.path} | {out.origin.ids_path for out in outputs if out.origin}


@dataclass(frozen=True)
class Chat:
    """Turns in the order they were made. Going back moves `head`, so they form a tree."""

    turns: tuple[Turn, ...] = ()
    head: str = ""  # the turn that the next request continues

    def turn(self, turn_id: str) -> Optional[Turn]:
        return next((turn for turn in self.turns if turn.id == turn_id), None)

    def leading_to(self, turn_id: str) -> tuple[Turn, ...]:
        """That turn and those it continues, oldest first."""
        chain = []
        for turn in reversed(self.turns):
            if turn.id == turn_id:
                chain.append(turn)
                turn_id = turn.parent
        return tuple(reversed(chain))

    def last_result(self, turn_id: str) -> Optional[Turn]:
        """The answer that a correction made after that turn would replace."""
        return next((turn for turn in reversed(self.leading_to(turn_id)) if turn.answer.succeeded), None)

    def rivals(self, turn: Turn) -> tuple[Turn, ...]:
        """The other versions of this turn's result that are on the map."""
        return tuple(
            other
            for other in self.turns
            if other.result == turn.result and other.id != turn.id and other.answer.succeeded and not other.replaced
        )

    def added(self, turn: Turn) -> Chat:
        return Chat((*self.turns, turn), turn.id)

    def updated(self, turn: Turn) -> Chat:
        return replace(self, turns=tuple(turn if old.id == turn.id else old for old in self.turns))

    def with_paths(self, change: Callable[[str], str]) -> Chat:
        return replace(self, turns=tuple(replace(t, answer=_with_paths(t.answer, change)) for t in self.turns))


def _with_paths(answer: Answer, change: Callable[[str], str]) -> Answer:
    outputs = tuple(
        replace(
            output,
            path=output.path and change(output.path),
            origin=output.origin and replace(output.origin, ids_path=change(output.origin.ids_path)),
        )
        for output in answer.outputs
    )
    return replace(answer, outputs=outputs)
