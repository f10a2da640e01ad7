"""The window in which operations are listed, edited, tested, imported and exported."""

from __future__ import annotations

from typing import Optional

from qgis.PyQt import sip
from qgis.PyQt.QtCore import Qt, QTimer
from qgis.PyQt.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QHBoxLayout,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from geoai_qgis.plugin.export.waiting import decide
from geoai_qgis.plugin.gui.messages import confirm, file_to_save
from geoai_qgis.plugin.gui.operations.form import OperationForm
from geoai_qgis.plugin.gui.operations.library import Library
from geoai_qgis.plugin.gui.operations.trial import TrialInputs, outcome_text
from geoai_qgis.plugin.gui.parts import IconText, Text, button, column, row, tip, tool
from geoai_qgis.protocol.answers import Answer
from geoai_qgis.protocol.commands.operations import OwnOperation
from geoai_qgis.protocol.text import tr

_ICONS = {"info": "mIconInfo", "ok": "mIconSuccess", "needs_review": "mIconWarning"}


def open_operations(parent: Optional[QWidget], answer: Optional[Answer] = None) -> OperationsDialog:
    """Open the editor; with an answer, on a new operation that does what the answer did."""
    dialog = OperationsDialog(parent)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()
    dialog.library.load(answer)
    return dialog


class OperationsDialog(QDialog):
    def __init__(self, parent: Optional[QWidget]) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Your Operations"))
        self.library = library = Library(self)
        self.list = QListWidget()
        self.list.setAccessibleName(tr("Your Operations"))
        self.form, self.inputs, self.status = OperationForm(), TrialInputs(), IconText()
        self.import_button = tool("mActionSharingImport", tr("Import…"), self._import)
        self.export_button = tool("mActionSharingExport", tr("Export…"), self._export)
        self.delete_button = tool("mActionDeleteSelected", tr("Delete"), self._delete)
        self.test_button = button(tr("Test"), self._test, "mActionStart")
        self.stop_button = button(tr("Stop"), library.stop, "mTaskCancel")
        self.save_button = button(tr("Save"), lambda: library.save(self.form.operation()), "mActionFileSave")
        self._side = QWidget()
        self._focused: Optional[QWidget] = None
        self._lay_out()

        library.listed.connect(self._show_list)
        library.opened.connect(self.form.show_operation)
        library.said.connect(self._say)
        library.tested.connect(lambda answer: self._say(answer.status, outcome_text(answer)))
        library.asked.connect(lambda question: question.reply(decide(question, self)))
        library.busy_changed.connect(self._show_busy)
        self.form.table.edited.connect(lambda: self.inputs.ask_for(self.form.table.parameters()))
        self.list.itemChanged.connect(self._ticked)
        # Choosing refills the list, which Qt must first be done with.
        self.list.currentRowChanged.connect(self._chosen, Qt.ConnectionType.QueuedConnection)
        library.open(None)
        self.form.name.setFocus()

    def _lay_out(self) -> None:
        side = column(self._side)
        new = tool("mActionFileNew", tr("New"), lambda: self._open(None))
        side.addLayout(row(new, self.import_button, self.export_button, self.delete_button))
        side.addWidget(self.list, 1)
        side.addWidget(Text(tr("The model may use the ticked operations in its plans."), quiet=True))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        for each in (self.test_button, self.stop_button, self.save_button):
            buttons.addButton(each, QDialogButtonBox.ButtonRole.ActionRole)
        buttons.rejected.connect(self.reject)
        editor = QWidget()
        main = column(editor, spacing=6)
        main.addWidget(self.form, 1)
        main.addWidget(self.inputs)
        main.addWidget(self.status)
        main.addWidget(buttons)
        layout = QHBoxLayout(self)
        layout.addWidget(self._side, 1)
        layout.addWidget(editor, 4)
        self.test_button.setDefault(True)  # or Enter in a field would close the window
        self.resize(58 * self.fontMetrics().height(), 44 * self.fontMetrics().height())

    def reject(self) -> None:
        if self._may_leave():
            self.library.stop()
            super().reject()

    def _show_list(self) -> None:
        self.list.blockSignals(True)
        self.list.clear()
        for operation in self.library.stored:
            item = QListWidgetItem(operation.name, self.list)
            item.setToolTip(tip(operation.description))
            item.setCheckState(Qt.CheckState.Checked if operation.enabled else Qt.CheckState.Unchecked)
            if operation == self.library.saved:
                self.list.setCurrentItem(item)
        self.list.blockSignals(False)
        self.delete_button.setEnabled(self.library.saved is not None)

    def _show_busy(self, busy: bool) -> None:
        """Disabling a widget takes the focus from it, so it is given back afterwards."""
        if busy:
            self._focused = self.focusWidget()
        for widget in (self._side, self.form, self.test_button, self.save_button):
            widget.setEnabled(not busy)
        self.stop_button.setEnabled(busy)
        if not busy and self._focused is not None and not sip.isdeleted(self._focused):
            self._focused.setFocus()

    def _say(self, kind: str, text: str) -> None:
        self.status.show_text(_ICONS.get(kind, "mIconCritical") if text else "", text)

    def _may_leave(self) -> bool:
        changed = self.library.is_changed(self.form.operation())
        return not changed or confirm(self, tr("Discard the changes to this operation?"))

    def _open(self, operation: Optional[OwnOperation]) -> None:
        if self._may_leave():
            self.library.open(operation)
        else:
            self._show_list()

    def _chosen(self, place: int) -> None:
        if 0 <= place < len(self.library.stored) and self.library.stored[place] != self.library.saved:
            self._open(self.library.stored[place])

    def _ticked(self, item: QListWidgetItem) -> None:
        operation, enabled = self.library.stored[self.list.row(item)], item.checkState() == Qt.CheckState.Checked
        QTimer.singleShot(0, lambda: self.library.switch(operation, enabled))

    def _test(self) -> None:
        self.library.test(self.form.operation(), self.inputs.layers(), self.inputs.values())

    def _delete(self) -> None:
        saved = self.library.saved
        if saved and confirm(self, tr("Delete {name}? Saved scripts that use it keep working.", name=saved.name)):
            self.library.delete(saved.name)

    def _import(self) -> None:
        if self._may_leave():
            path, _ = QFileDialog.getOpenFileName(self, tr("Import…"), "", "JSON (*.json)")
            if path:
                self.library.read(path)

    def _export(self) -> None:
        operation = self.form.operation()
        if path := file_to_save(self, tr("Export…"), f"{operation.name or 'operation'}.json"):
            self.library.export(operation, str(path))
