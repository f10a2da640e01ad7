"""Every model call since QGIS started, exactly as it went out."""

from __future__ import annotations

from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QDialog, QDialogButtonBox, QSizePolicy, QSplitter, QTreeWidget, QTreeWidgetItem, QWidget

from geoai_qgis.plugin.chat.conversation import DockConversation
from geoai_qgis.plugin.gui.code_view import TextView
from geoai_qgis.plugin.gui.parts import Text, column
from geoai_qgis.plugin.gui.wording import cost, number, usage
from geoai_qgis.protocol.text import tr


class LogDialog(QDialog):
    def __init__(self, conversation: DockConversation, parent: QWidget) -> None:
        super().__init__(parent)
        self._log = conversation.log
        self.setWindowTitle(tr("What Was Sent"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.calls = QTreeWidget()
        self.calls.setAccessibleName(tr("Model calls"))
        self.calls.setRootIsDecorated(False)
        self.calls.setHeaderLabels(
            [tr("Time"), tr("Model"), tr("Sent to"), tr("Tokens in"), tr("Tokens out"), tr("Seconds"), tr("Cost")]
        )
        self.sent = TextView("", tr("Sent"))
        self.received = TextView("", tr("Received"))
        self.totals = Text()
        texts = QSplitter()
        for view in (self.sent, self.received):
            view.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
            side = QWidget()
            column(side).addWidget(Text(view.accessibleName(), bold=True))
            side.layout().addWidget(view, 1)
            texts.addWidget(side)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        layout = column(self, margin=9, spacing=6)
        layout.addWidget(self.calls, 1)
        layout.addWidget(self.totals)
        layout.addWidget(texts, 2)
        layout.addWidget(Text(tr("This log lasts until QGIS closes. It is not saved with the project."), quiet=True))
        layout.addWidget(buttons)
        self.resize(48 * self.fontMetrics().height(), 34 * self.fontMetrics().height())
        self.calls.currentItemChanged.connect(self._show_call)
        conversation.recorded.connect(self._list_calls)
        self._list_calls()

    def _list_calls(self) -> None:
        for time, call in self._log[self.calls.topLevelItemCount() :]:
            counts = [number(call.tokens_in), number(call.tokens_out), number(round(call.seconds, 1)), cost(call.cost)]
            item = QTreeWidgetItem(self.calls, [f"{time:%H:%M:%S}", call.model, call.destination, *counts])
            self.calls.setCurrentItem(item)
        for index in range(self.calls.columnCount()):
            self.calls.resizeColumnToContents(index)
        self.totals.setText(usage([call for _, call in self._log]) or tr("Nothing has been sent to a model yet."))

    def _show_call(self) -> None:
        _time, call = self._log[self.calls.currentIndex().row()]
        self.sent.setPlainText(call.sent)
        self.received.setPlainText(call.reply)
