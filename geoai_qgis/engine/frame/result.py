"""What `chat` and `improve` return."""

from __future__ import annotations

import io
from os import PathLike
from os.path import expanduser
from typing import TYPE_CHECKING, Any

import pandas as pd

from geoai_qgis.engine.export import inject
from geoai_qgis.engine.frame.configuration import BadArgument
from geoai_qgis.engine.frame.session import Session
from geoai_qgis.engine.loop.run import NOT_RUN
from geoai_qgis.protocol.answers import Answer, Exchange, Finding, Status, StepAccount
from geoai_qgis.protocol.text import tr

if TYPE_CHECKING:
    from geoai_qgis.engine.frame.frame import GeoDataFrameAI


class Result:
    """One answer. It displays as its `value`, and stays as it is while the conversation goes on."""

    def __init__(self, frame: GeoDataFrameAI, session: Session, answer: Answer, value: Any) -> None:
        self._frame, self._session = frame, session
        self.value = value
        self.code: str = answer.program.code if answer.program else ""
        self.status: Status = answer.status
        self.findings: tuple[Finding, ...] = answer.findings
        self.steps: tuple[StepAccount, ...] = answer.steps
        self.files: tuple[str, ...] = tuple(output.path for output in answer.outputs if output.kind == "file")
        self.cached: bool = answer.cached
        self.exchanges: tuple[Exchange, ...] = answer.exchanges

    def improve(self, request: str, *frames: Any, return_type: Any = None, provided_libraries: Any = None) -> Result:
        """Go on from this answer."""
        return self._frame._ask(self._session, request, frames, return_type, provided_libraries)

    def chat(self, request: str, *frames: Any, return_type: Any = None, provided_libraries: Any = None) -> Result:
        """Start a conversation about this result, which must be a frame."""
        frame = self._frame._of(self._as_frame())
        return frame._ask(Session(), request, frames, return_type, provided_libraries)

    def execute(self) -> Any:
        """Run this answer's code on the frames as they are now, and return the value."""
        return self._session.run(self._frame)

    def inspect(self) -> str:
        """Print the conversation up to this answer, and return that text."""
        return show_history(self._session)

    def inject(self, name: str, path: str | PathLike[str] = "ai.py") -> None:
        """Write the code into `path` as the function `name`, and print how to call it."""
        inject_code(self._session, name, path)

    def _as_frame(self) -> pd.DataFrame:
        if isinstance(self.value, pd.DataFrame):
            return self.value
        if self._held:
            raise BadArgument(tr("Safe mode is on, so this result has no value yet. Use what execute() returns."))
        raise BadArgument(
            tr("This result is a {kind}, not a frame. Use improve() to go on from it.", kind=type(self.value).__name__)
        )

    @property
    def _held(self) -> Finding | None:
        return next((finding for finding in self.findings if finding.code == NOT_RUN), None)

    def __repr__(self) -> str:
        if self._held:
            return f"{self._held.message}\n\n{self.code}"
        if self.value is None and self.files:
            return tr("Exported: {files}", files=", ".join(self.files))
        return repr(self.value)

    def __str__(self) -> str:
        return repr(self) if self.value is None else str(self.value)

    def _repr_html_(self) -> str | None:
        return self.value._repr_html_() if hasattr(self.value, "_repr_html_") else None

    def _repr_png_(self) -> bytes | None:
        if hasattr(self.value, "canvas"):  # a live figure, which a notebook draws only if it is the cell's own value
            self.value.savefig(png := io.BytesIO(), format="png", bbox_inches="tight")
            return png.getvalue()
        return self.value._repr_png_() if hasattr(self.value, "_repr_png_") else None


class _Printed(str):
    def _ipython_display_(self) -> None:
        """A notebook has it already."""


def show_history(session: Session) -> str:
    parts = []
    for number, answer in enumerate(session.history, 1):
        lines = [tr("Request {number}: {request}", number=number, request=answer.request)]
        lines.append(answer.program.code.rstrip() if answer.program else answer.message)
        lines += [f"# {finding.message}" for finding in answer.findings]
        parts.append("\n".join(lines))
    text = "\n\n".join(parts) or tr("Nothing has been asked yet.")
    print(text)
    return _Printed(text)


def inject_code(session: Session, name: str, path: str | PathLike[str]) -> None:
    program, request = session.program()
    print(inject(program, name, request, expanduser(path)))
