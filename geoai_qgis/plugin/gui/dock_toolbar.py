"""The dock's toolbar: chats, the log and the options."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from qgis.gui import QgisInterface
from qgis.PyQt.QtWidgets import QAction, QApplication, QMenu, QMessageBox, QToolBar, QToolButton, QWidget

from geoai_qgis.plugin.chat.conversation import DockConversation
from geoai_qgis.plugin.chat.task import Task
from geoai_qgis.plugin.gui.log_dialog import LogDialog
from geoai_qgis.plugin.gui.parts import caption, icon, message_box, tool
from geoai_qgis.plugin.preferences import change_settings, current_settings
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.text import tr


class DockToolbar(QToolBar):
    def __init__(self, conversation: DockConversation, iface: QgisInterface, profiles: QWidget) -> None:
        super().__init__()
        self._conversation = conversation
        self._iface = iface
        self.setIconSize(iface.iconSize(True))
        self._add_button(tool("mActionFileNew", tr("New Chat"), self._new_chat))
        self.chats_menu = self._add_menu("mIconHistory", tr("Earlier Chats"), self._fill_chats)
        self._add_button(tool("mMessageLogRead", tr("What Was Sent"), lambda: LogDialog(conversation, self).show()))
        self.addSeparator()
        self.addWidget(profiles)
        self.options_menu = self._add_menu("mActionOptions", tr("Options"), self._fill_options)

    def _add_button(self, button: QToolButton) -> None:
        self.iconSizeChanged.connect(button.setIconSize)
        button.setIconSize(self.iconSize())
        self.addWidget(button)

    def _add_menu(self, icon_name: str, name: str, fill: Callable[[], None]) -> QMenu:
        button = tool(icon_name, name, lambda: None)
        button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        menu = QMenu(button)
        menu.aboutToShow.connect(menu.clear)
        menu.aboutToShow.connect(fill)
        button.setMenu(menu)
        self._add_button(button)
        return menu

    def _new_chat(self) -> None:
        self._conversation.stop()
        self._conversation.chats.start_new()

    def _fill_chats(self) -> None:
        chats, menu, idle = self._conversation.chats, self.chats_menu, not self._conversation.busy
        for chat in reversed(chats.earlier):
            if chat.turns:
                _add(menu, caption(chat.turns[0].answer.request), partial(chats.reopen, chat)).setEnabled(idle)
        if not chats.earlier:
            menu.addAction(tr("No earlier chats in this project")).setEnabled(False)
        menu.addSeparator()
        delete = _add(menu, tr("Delete All Chats…"), self._delete_chats, "mActionDeleteSelected")
        delete.setEnabled(idle and bool(chats.earlier or chats.current.turns or chats.problem))

    def _delete_chats(self) -> None:
        box = message_box(self, QMessageBox.Icon.Question, tr("Delete this project's chats? Result layers stay."))
        box.setStandardButtons(QMessageBox.StandardButton.Yes | QMessageBox.StandardButton.Cancel)
        box.setDefaultButton(QMessageBox.StandardButton.Cancel)
        box.button(QMessageBox.StandardButton.Yes).clicked.connect(lambda: self._conversation.chats.delete_all())
        box.open()

    def _fill_options(self) -> None:
        from geoai_qgis.plugin.gui.operations import open_operations
        from geoai_qgis.plugin.gui.options import show_options

        menu = self.options_menu
        try:
            settings = current_settings()
        except GeoAIError as error:
            self._conversation.warned.emit(str(error))
        else:
            for name, text in (
                ("review_prompt", tr("Review Before Sending")),
                ("review_program", tr("Review Before Running")),
            ):
                switch = _add(menu, text, partial(self._switch, name, not getattr(settings, name)))
                switch.setCheckable(True)
                switch.setChecked(getattr(settings, name))
            menu.addSeparator()
        _add(menu, tr("Models and Privacy…"), lambda: show_options(self._iface), "mActionOptions")
        _add(menu, tr("Operations…"), lambda: open_operations(self._iface.mainWindow()), "processingAlgorithm")
        menu.addSeparator()
        _add(menu, tr("Copy Diagnostics"), self._copy_diagnostics, "mActionEditCopy")

    def _switch(self, setting: str, on: bool) -> None:
        try:
            change_settings(**{setting: on})
        except GeoAIError as error:
            self._conversation.warned.emit(str(error))

    def _copy_diagnostics(self) -> None:
        from geoai_qgis.plugin.diagnostics import report

        task = Task(lambda _host: report())
        task.succeeded.connect(self._diagnosed)
        task.failed.connect(lambda error: self._conversation.warned.emit(str(error)))
        task.start()
        self._conversation.confirmed.emit(tr("Gathering diagnostics…"))

    def _diagnosed(self, text: str) -> None:
        QApplication.clipboard().setText(text)
        self._conversation.confirmed.emit(tr("Diagnostics are on the clipboard. They hold no keys."))


def _add(menu: QMenu, text: str, act: Callable[[], object], icon_name: str = "") -> QAction:
    action = menu.addAction(icon(icon_name), text) if icon_name else menu.addAction(text)
    action.triggered.connect(lambda: act())
    return action
