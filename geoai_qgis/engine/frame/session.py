"""A frame's conversation as an unchanging value, and the loop as the library drives it."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from geoai_qgis.engine import cache
from geoai_qgis.engine.context.relation import last_result
from geoai_qgis.engine.conversation import Conversation, Options
from geoai_qgis.engine.frame.configuration import current
from geoai_qgis.engine.frame.hidden import hidden_in, hidden_in_result, hide
from geoai_qgis.engine.frame.values import value_of
from geoai_qgis.engine.layers import Layer, from_frames
from geoai_qgis.engine.loop.run import NOT_RUN
from geoai_qgis.engine.printing import Printing
from geoai_qgis.engine.scratch import scratch_folder
from geoai_qgis.protocol.answers import Answer, Program
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.host import Proposal
from geoai_qgis.protocol.layers import Project
from geoai_qgis.protocol.text import tr

if TYPE_CHECKING:
    from geoai_qgis.engine.frame.frame import GeoDataFrameAI

_ALWAYS_ALLOWED = ("geopandas", "pandas")


class AnswerFailed(GeoAIError):
    """No answer worked. `code` is the last that was tried."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(f"{message}\n\n{tr('The last code tried:')}\n{code}" if code else message)
        self.code = code


class UnclearRequest(GeoAIError):
    """The message is a question. Answer it with `improve`, or ask anew."""


@dataclass(frozen=True, eq=False)
class Session:
    linked: tuple[pd.DataFrame, ...] = ()  # the caller's own objects, so that a later run sees changes to them
    libraries: tuple[str, ...] | None = None  # None: those of the settings
    result_types: tuple[str, ...] = ()
    history: tuple[Answer, ...] = ()
    cache_entries: tuple[cache.Entry, ...] = ()

    @property
    def last(self) -> Answer | None:
        return last_result(self.history)

    def program(self) -> tuple[Program, str]:
        """The current code, and the requests that led to it."""
        if not self.last or not self.last.program:
            raise GeoAIError(tr("There is no code yet. Call chat() first."))
        first = max(index for index, a in enumerate(self.history) if a.program and a.relation == "new")
        while first and self.history[first - 1].status == "unclear":
            first -= 1
        return self.last.program, "\n".join(answer.request for answer in self.history[first:])

    def ask(self, frame: GeoDataFrameAI, request: str) -> tuple[Session, Answer, Any]:
        """The session after this request, the answer and its value. A failure raises, and leaves no trace."""
        with self._conversation(frame, self.history) as (conversation, value):
            answer = _unless_failed(conversation.ask(request, hold=current().safe_mode))
            entries = (*self.cache_entries, *filter(None, [conversation.cache_entry]))
            return replace(self, history=conversation.history, cache_entries=entries), answer, value(answer)

    def run(self, frame: GeoDataFrameAI) -> Any:
        program, request = self.program()
        with self._conversation(frame, ()) as (conversation, value):
            answer = _unless_failed(conversation.run(program, request=request))
            # An answer that safe mode held back has now shown that it runs.
            doubts = [f.code for f in self.history[-1].findings if f.severity == "doubt"]
            if doubts == [NOT_RUN] and answer.status == "ok" and self.cache_entries and conversation.settings.use_cache:
                cache.remember(self.cache_entries[-1])
            return value(answer)

    def layers(self, frame: GeoDataFrameAI) -> tuple[Layer, ...]:
        frames = enumerate((frame, *map(frame._of, self.linked)), 1)
        return from_frames([(each.layer_name or f"df_{place}", each, each.description) for place, each in frames])

    @contextmanager
    def _conversation(
        self, frame: GeoDataFrameAI, history: tuple[Answer, ...]
    ) -> Iterator[tuple[Conversation, Callable[[Answer], Any]]]:
        configuration, hidden = current(), hidden_in([frame, *self.linked])
        settings = configuration.settings()
        if self.libraries is not None:
            settings = replace(settings, libraries=tuple(dict.fromkeys((*_ALWAYS_ALLOWED, *self.libraries))))
        options = Options(
            self.result_types,
            configuration.descriptor,
            frozenset(hidden),
            in_process=configuration.executor == "in_process",
            keep_arrow=True,
        )

        def adopt(data: pd.DataFrame) -> pd.DataFrame:
            hide(data, hidden_in_result(data, [frame, *self.linked], hidden))
            return type(frame)(data) if getattr(data, "active_geometry_name", None) else data

        with scratch_folder() as results:
            conversation = Conversation(
                self.layers(frame),
                settings,
                project=Project(workspace=settings.workspace, results=str(results)),
                host=_Caller(),
                history=history,
                key=configuration.api_key,
                options=options,
            )
            yield conversation, lambda answer: value_of(answer, conversation.live, adopt)


class _Caller(Printing):
    """A program, with nobody to ask: consent is given beforehand, through `configure`."""

    def allow_overwrite(self, path: str) -> bool:
        return current().overwrite

    def allow_unconfined(self, proposal: Proposal) -> bool:
        """In safe mode the code runs only in `execute()`, which is the user's approval of it."""
        return current().safe_mode


def _unless_failed(answer: Answer) -> Answer:
    if answer.status == "failed":
        raise AnswerFailed(answer.message, answer.program.code if answer.program else "")
    for finding in answer.findings:
        # A script reads `.value` and nothing else.
        if finding.code == "export_renamed" or (finding.severity == "doubt" and finding.code != NOT_RUN):
            warnings.warn(finding.message, stacklevel=5)
    return answer
