"""What can be done with an answer. Code that came in a project file is shown before any of it is."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from qgis.gui import QgisInterface
from qgis.PyQt.QtWidgets import QDialog, QDialogButtonBox, QMenu, QSizePolicy, QWidget

from geoai_qgis.plugin.chat.conversation import DockConversation
from geoai_qgis.plugin.chat.turns import Turn
from geoai_qgis.plugin.gui.code_view import CodeView
from geoai_qgis.plugin.gui.parts import IconText, add_entry, column, icon
from geoai_qgis.protocol.text import tr


class AnswerMenu:
    def __init__(self, conversation: DockConversation, iface: QgisInterface, parent: QWidget) -> None:
        self._conversation = conversation
        self._iface = iface
        self._parent = parent

    def fill(self, menu: QMenu, turn: Turn) -> None:
        from geoai_qgis.plugin.export.actions import Keeping
        from geoai_qgis.plugin.gui.operations import open_operations

        conversation, chat, answer = self._conversation, self._conversation.chats.current, turn.runnable
        add = partial(add_entry, menu)

        def reviewed(act: Callable[[], object]) -> Callable[[], object]:
            return lambda: self._approve(turn) and act()

        menu.clear()
        idle = not conversation.busy
        add(icon("mActionRefresh"), tr("Ask Again"), lambda: conversation.ask_again(turn), idle)
        elsewhere = turn.id != chat.head and turn.answer.succeeded
        add(icon("mActionUndo"), tr("Continue from Here"), lambda: conversation.go_back(turn), idle and elsewhere)
        if answer.program:
            add(icon("mActionStart"), tr("Edit and Run…"), lambda: conversation.run_again(turn), idle)
        if not (answer.program and turn.answer.succeeded):
            return
        menu.addSeparator()
        history = tuple(earlier.runnable for earlier in chat.leading_to(turn.parent))
        keep, has_result = Keeping(answer, history, self._iface), bool(answer.outputs)
        for icon_name, text, way, enabled in (
            ("processingScript", tr("Save as Processing Script…"), keep.save_script, has_result),
            ("console/mIconRunConsole", tr("Send to Python Console"), keep.send_to_console, has_result),
            ("mActionEditCopy", tr("Copy Code"), keep.copy_code, True),
            ("mIconPythonFile", tr("Inject as a Function…"), keep.inject, has_result),
            ("mActionFileSaveAs", tr("Export Standalone Script…"), keep.export_script, has_result),
        ):
            add(icon(icon_name), text, reviewed(partial(keep.perform, way)), enabled)
        menu.addSeparator()
        add(icon("mIconFavorites"), tr("Add as Example"), reviewed(lambda: conversation.add_example(turn)))
        make_operation = reviewed(lambda: open_operations(self._parent, answer))
        add(icon("processingAlgorithm"), tr("Turn into an Operation…"), make_operation)

    def _approve(self, turn: Turn) -> bool:
        chats = self._conversation.chats
        if turn.answer.program and not chats.is_reviewed(turn):
            dialog = StoredCodeDialog(turn.answer.program.code, self._parent)
            if dialog.exec():
                chats.mark_reviewed(turn)
            dialog.deleteLater()
        return chats.is_reviewed(turn)


class StoredCodeDialog(QDialog):
    def __init__(self, code: str, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Review Code from the Project File"))
        warning = tr(
            "This code came with the project file, which anyone could have edited. "
            "It may not do what the steps beside it say. Read it before you go on."
        )
        self.code = CodeView(code, tr("Code"))
        self.code.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton(tr("Trust This Code"), QDialogButtonBox.ButtonRole.AcceptRole).setAutoDefault(False)
        buttons.button(QDialogButtonBox.StandardButton.Cancel).setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        layout = column(self, margin=9, spacing=6)
        layout.addWidget(IconText("mIconWarning", warning))
        layout.addWidget(self.code, 1)
        layout.addWidget(buttons)
        self.resize(40 * self.fontMetrics().height(), 26 * self.fontMetrics().height())
