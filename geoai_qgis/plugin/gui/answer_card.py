"""One request with its answer: the results, what to know about them, and how they were made."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QGridLayout, QLabel, QMenu, QToolButton, QWidget

from geoai_qgis.plugin.chat.conversation import DockConversation
from geoai_qgis.plugin.chat.turns import Turn
from geoai_qgis.plugin.gui.answer_menu import AnswerMenu
from geoai_qgis.plugin.gui.code_view import CodeView
from geoai_qgis.plugin.gui.narrowing import NarrowingChoice
from geoai_qgis.plugin.gui.outputs import OutputView
from geoai_qgis.plugin.gui.parts import Bubble, Fold, IconText, Text, arrow_button, column, row, tip, tool
from geoai_qgis.plugin.gui.wording import provenance, rows
from geoai_qgis.protocol.answers import Finding, StepAccount
from geoai_qgis.protocol.text import tr

_MOST_OUTPUTS = 30


class AnswerCard(QWidget):
    def __init__(self, turn: Turn, conversation: DockConversation, menu: AnswerMenu, *, undoable: bool) -> None:
        super().__init__()
        self.turn = turn
        self.undoable = undoable
        self._conversation = conversation
        self._column = column(self, spacing=5)
        self.setAccessibleName(turn.answer.request)
        self._column.addWidget(Bubble(turn.answer.request))
        self._add_status()
        if turn.answer.succeeded:
            self._add_results()
        self._add_account()
        self._add_footer(menu)

    def _add_action(self, icon_name: str, name: str, action: partial[None], explanation: str = "") -> None:
        button = tool(icon_name, name, action, labelled=True)
        button.setToolTip(tip(explanation or name))
        self._column.addLayout(row(button))

    def _add_status(self) -> None:
        answer = self.turn.answer
        if answer.status == "failed":
            self._column.addWidget(IconText("mIconCritical", answer.message))
            if not any(map(_can_narrow, answer.findings)):  # else asking again would only fail again
                self._add_action("mActionRefresh", tr("Ask Again"), partial(self._conversation.ask_again, self.turn))
        elif answer.status == "unclear":
            self._column.addWidget(IconText("mActionHelpContents", answer.message))
        elif self.turn.replaced:
            self._column.addWidget(Text(tr("Another answer has replaced this one."), quiet=True))
            self._add_action("mActionUndo", tr("Bring It Back"), partial(self._conversation.go_back, self.turn))
        elif answer.status == "needs_review":
            self._column.addWidget(IconText("mIconWarning", tr("Check this result before you use it."), bold=True))

    def _add_results(self) -> None:
        answer, results = self.turn.answer, self._conversation.results
        for output in answer.outputs[:_MOST_OUTPUTS]:
            self._column.addWidget(OutputView(output, self.turn, results))
        if (more := len(answer.outputs) - _MOST_OUTPUTS) > 0:
            self._column.addWidget(Text(tr("And {count} more.", count=more), quiet=True))
        if not answer.outputs:
            self._column.addWidget(IconText("mIconSuccess", tr("Done.")))
        if self.undoable:
            self._add_action("mActionUndo", tr("Undo Map Changes"), partial(results.undo, self.turn))

    def _add_account(self) -> None:
        answer = self.turn.answer
        if not self.turn.replaced:
            self._column.addLayout(_steps(answer.steps))
            for finding in sorted(answer.findings, key=lambda finding: finding.severity != "doubt"):
                self._add_finding(finding)

    def _add_finding(self, finding: Finding) -> None:
        doubt = finding.severity == "doubt"
        if finding.message != self.turn.answer.message:
            self._column.addWidget(IconText("mIconWarning" if doubt else "mIconInfo", finding.message, quiet=not doubt))
        if finding.follow_up:
            take = partial(self._conversation.take_reading, self.turn, finding.follow_up)
            self._add_action("mActionRedo", tr("Use the Other Reading"), take, finding.follow_up)
        if _can_narrow(finding):
            self._column.addWidget(NarrowingChoice(finding.layer_id, self.turn, self._conversation))

    def _add_footer(self, menu: AnswerMenu) -> None:
        self.more = arrow_button(tr("Actions"), Qt.ArrowType.DownArrow)
        self.more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.more.setToolTip(tip(tr("Ask again, go back to this answer, or keep it as a script")))
        self.menu = QMenu(self.more)
        self.menu.aboutToShow.connect(lambda: menu.fill(self.menu, self.turn))
        self.more.setMenu(self.menu)
        answer = self.turn.answer
        if program := answer.program:
            self.code = Fold(tr("Code"), lambda: CodeView(program.code, tr("Code")), opened=answer.status == "failed")
            self.code.row.addWidget(self.more)
            self._column.addWidget(self.code)
        else:
            self._column.addWidget(self.more, 0, Qt.AlignmentFlag.AlignRight)
        if made_by := provenance(answer):
            line = Text(made_by, quiet=True)
            line.setStyleSheet(f"{line.styleSheet()}; font-size: {0.85 * self.font().pointSizeF():.1f}pt")
            self._column.addWidget(line)


def _can_narrow(finding: Finding) -> bool:
    return finding.code == "too_large" and bool(finding.layer_id)


def _steps(steps: Sequence[StepAccount]) -> QGridLayout:
    grid = QGridLayout()
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setVerticalSpacing(2)
    grid.setColumnStretch(1, 1)
    top = Qt.AlignmentFlag.AlignTop
    for index, step in enumerate(steps[:40]):
        text, counts = Text(step.text), QLabel(rows(step))
        text.setAlignment(top)
        counts.setToolTip(tr("Rows in → rows out"))
        grid.addWidget(QLabel(f"{index + 1}."), index, 0, top)
        grid.addWidget(text, index, 1)
        grid.addWidget(counts, index, 2, top | Qt.AlignmentFlag.AlignRight)
    return grid
