"""What the user is asked while a request is under way."""

from __future__ import annotations

from collections.abc import Callable

from qgis.PyQt.QtCore import QRegularExpression, Qt
from qgis.PyQt.QtGui import QKeyEvent, QResizeEvent, QTextCursor, QTextDocument
from qgis.PyQt.QtWidgets import QBoxLayout, QCheckBox, QWidget

from geoai_qgis.plugin.chat.task import Question
from geoai_qgis.plugin.gui.code_view import CodeView, TextView
from geoai_qgis.plugin.gui.parts import IconText, Text, button, column, row
from geoai_qgis.protocol.host import Outgoing, Proposal
from geoai_qgis.protocol.text import tr

#: Called with the reply, and with the review setting that the user switched off, if any.
Reply = Callable[[object, str], None]


class Review(QWidget):
    """Ctrl+Enter accepts and Escape declines, wherever the focus is inside it."""

    def __init__(self, title: str, reply: Reply) -> None:
        super().__init__()
        self._reply = reply
        self.skip = QCheckBox(tr("Don't ask again"))
        self.column = column(self, spacing=6)
        self.column.addWidget(Text(title, bold=True))
        self.setAccessibleName(title)

    def offer(self, accept: str, decline: str, declined: Callable[[], None], setting: str = "") -> None:
        self.accept = button(accept, lambda: self._reply(self.value(), setting if self.skip.isChecked() else ""))
        self.decline = button(decline, declined)
        if setting:
            self.skip.setToolTip(tr("You can switch it on again in the panel's Options menu."))
            self.column.addWidget(self.skip)
        self.column.addLayout(row(self.accept, self.decline))
        self.setFocusProxy(self.accept)

    def value(self) -> object:
        return True

    def keyPressEvent(self, event: QKeyEvent) -> None:
        enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if event.key() == Qt.Key.Key_Escape:
            self.decline.click()
        elif enter and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.accept.click()
        else:
            super().keyPressEvent(event)


class SendReview(Review):
    def __init__(self, outgoing: Outgoing, request: str, reply: Reply, stop: Callable[[], None]) -> None:
        super().__init__(tr("Send this to the model?"), reply)
        image = "mIconCloud" if outgoing.leaves_machine else "mIconFolderHome"
        where = tr("It leaves this computer.") if outgoing.leaves_machine else tr("It stays on this computer.")
        self.column.addWidget(IconText(image, f"{where}\n{outgoing.model}, {outgoing.destination}"))
        self.text = TextView(outgoing.text, tr("The exact text to be sent"), lines=14)
        self.text.moveCursor(QTextCursor.MoveOperation.End)
        # From the start of a line, since the schema that follows a request can quote it.
        pattern = QRegularExpression("^" + QRegularExpression.escape(request.partition("\n")[0]))
        self.text.find(pattern, QTextDocument.FindFlag.FindBackward)
        self.column.addWidget(self.text)
        retries = tr("Send also covers up to five retries, which add the model's reply and what was wrong with it.")
        self.column.addWidget(Text(retries, quiet=True))
        self.offer(tr("Send"), tr("Cancel"), stop, "review_prompt")


class RunReview(Review):
    def __init__(self, proposal: Proposal, reply: Reply, stop: Callable[[], None]) -> None:
        super().__init__(tr("Run this?"), reply)
        self._proposed = proposal.program.code
        if proposal.reason:
            self.column.addWidget(IconText("mIconInfo", proposal.reason))
        self._sides = QBoxLayout(QBoxLayout.Direction.TopToBottom)
        self.column.addLayout(self._sides)
        if steps := proposal.program.step_texts:
            numbered = "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1))
            self._add_side(tr("Steps"), Text(numbered))
        if proposal.reply:
            self._add_side(tr("The model's reply"), TextView(proposal.reply, tr("The model's reply"), lines=4))
        self.code = CodeView(self._proposed, tr("Code"), editable=True, lines=12)
        self.column.addWidget(Text(tr("Code, which you can edit"), quiet=True))
        self.column.addWidget(self.code)
        self.offer(tr("Run"), tr("Discard"), stop, "" if proposal.reason else "review_program")

    def value(self) -> str:
        """Untouched code goes back exactly as it came, so that a plan stays a plan."""
        return self.code.toPlainText() if self.code.document().isModified() else self._proposed

    def resizeEvent(self, event: QResizeEvent) -> None:
        wide = self.width() > 32 * self.fontMetrics().height()
        self._sides.setDirection(QBoxLayout.Direction.LeftToRight if wide else QBoxLayout.Direction.TopToBottom)
        for index in range(self._sides.count()):
            self._sides.setStretch(index, int(wide))
        super().resizeEvent(event)

    def _add_side(self, title: str, content: QWidget) -> None:
        side = QWidget()
        layout = column(side, spacing=2)
        layout.addWidget(Text(title, quiet=True))
        layout.addWidget(content)
        layout.addStretch()
        self._sides.addWidget(side)


class UnconfinedReview(Review):
    def __init__(self, proposal: Proposal, reply: Reply, stop: Callable[[], None]) -> None:
        super().__init__(tr("Run this code without a full sandbox?"), reply)
        risk = tr(
            "The sandbox failed its self-test, so this code could reach your files or the network. Read it first."
        )
        self.column.addWidget(IconText("mIconWarning", risk))
        if proposal.reason:
            self.column.addWidget(Text(proposal.reason, quiet=True))
        self.column.addWidget(CodeView(proposal.program.code, tr("Code")))
        self.offer(tr("Run Anyway"), tr("Discard"), stop)
        self.setFocusProxy(self.decline)


class OverwriteReview(Review):
    def __init__(self, path: str, reply: Reply) -> None:
        super().__init__(tr("Replace this file?"), reply)
        self.column.addWidget(IconText("mIconWarning", tr("{path} already exists.", path=path)))
        self.offer(tr("Replace"), tr("Keep Both"), lambda: reply(False, ""))
        self.setFocusProxy(self.decline)


def review_for(question: Question, request: str, reply: Reply, stop: Callable[[], None]) -> Review:
    if question.kind == "send":
        return SendReview(question.subject, request, reply, stop)
    if question.kind == "run":
        return RunReview(question.subject, reply, stop)
    if question.kind == "unconfined":
        return UnconfinedReview(question.subject, reply, stop)
    return OverwriteReview(question.subject, reply)
