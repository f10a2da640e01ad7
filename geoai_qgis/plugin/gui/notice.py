"""A message across the dock. QGIS's message bar would read it as HTML, and has no room in a narrow panel."""

from __future__ import annotations

from qgis.PyQt.QtCore import QTimer
from qgis.PyQt.QtWidgets import QFrame

from geoai_qgis.plugin.gui.parts import IconText, column, tool
from geoai_qgis.protocol.text import tr


class Notice(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("notice")
        self.line = IconText()
        self.line.add_tool(tool("mIconClose", tr("Close"), self.hide))
        column(self, margin=5).addWidget(self.line)
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(self.hide)
        self.hide()

    def warn(self, text: str) -> None:
        self._timer.stop()
        self._show("mIconWarning", text, "255, 200, 0")

    def confirm(self, text: str) -> None:
        self._timer.start(6000)
        self._show("mIconSuccess", text, "88, 150, 50")

    def _show(self, icon_name: str, text: str, colour: str) -> None:
        self.setStyleSheet(f"#notice {{ background: rgba({colour}, 60) }} #notice * {{ background: transparent }}")
        self.line.show_text(icon_name, text[:1000])
        self.show()
