"""Small widgets that the dock is made of. They take plain text, so a layer's name can never become markup."""

from __future__ import annotations

import html
import re
from collections.abc import Callable

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QIcon, QPalette, QPixmap
from qgis.PyQt.QtWidgets import (
    QAction,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

_LONG_WORD = re.compile(r"[^\s/]{28}(?=[^\s/])")
_LONGEST_TEXT = 4000  # wrapping more would stall the window


def icon(name: str) -> QIcon:
    return QgsApplication.getThemeIcon(f"/{name}.svg")


def layer_icon(geometry: str) -> str:
    icons = {"point": "mIconPointLayer", "line": "mIconLineLayer", "polygon": "mIconPolygonLayer"}
    return "mIconTableLayer" if geometry == "none" else icons.get(geometry, "mIconGeometryCollectionLayer")


def tip(text: str) -> str:
    """Qt guesses whether a tooltip is HTML, so say that it is, and escape it."""
    return f'<p style="white-space:pre-wrap">{html.escape(text)}</p>' if text else ""


def caption(text: str, most: int = 60) -> str:
    """For a button or a menu, where `&` marks a shortcut and a line break has no room."""
    line = " ".join(text.split())
    return (line if len(line) <= most else line[: most - 1] + "…").replace("&", "&&")


class Text(QLabel):
    """Wrapping text that never makes the dock wider."""

    def __init__(self, text: str = "", *, bold: bool = False, quiet: bool = False) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(True)
        self.setMinimumWidth(1)
        self.setIndent(0)  # a theme's style sheet would push it out of line with its neighbours
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.setText(text)
        if bold:
            self.setStyleSheet("font-weight: bold")
        if quiet:
            self.setStyleSheet(f"color: {faded(self, 0.7)}")

    def setText(self, text: str) -> None:
        """A word too long for a line gets places to break. Qt breaks paths at their slashes by itself."""
        text = text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…"
        super().setText(_LONG_WORD.sub("\\g<0>\u200b", text))


def faded(widget: QWidget, strength: float) -> str:
    """The text's colour made see-through, for a style sheet. It suits light and dark themes alike."""
    colour = widget.palette().color(QPalette.ColorRole.WindowText)
    return f"rgba({colour.red()}, {colour.green()}, {colour.blue()}, {round(255 * strength)})"


class IconText(QWidget):
    def __init__(self, icon_name: str = "", text: str = "", *, bold: bool = False, quiet: bool = False) -> None:
        super().__init__()
        self._icon = QLabel()
        self.label = Text(bold=bold, quiet=quiet)
        self.row = QHBoxLayout(self)
        self.row.setSpacing(5)
        self.row.setContentsMargins(0, 0, 0, 0)
        self.row.addWidget(self._icon, 0, Qt.AlignmentFlag.AlignTop)
        self.row.addWidget(self.label, 1)
        self.show_text(icon_name, text)

    def add_tool(self, button: QToolButton) -> None:
        """At the end of the first line."""
        self._icon.setMinimumHeight(button.sizeHint().height())
        self.row.addWidget(button, 0, Qt.AlignmentFlag.AlignTop)

    def show_text(self, icon_name: str, text: str) -> None:
        side = self.fontMetrics().height()
        self._icon.setPixmap(icon(icon_name).pixmap(side, side) if icon_name else QPixmap())
        self._icon.setHidden(not icon_name)
        self.label.setText(text)


class Bubble(QFrame):
    """What the user asked."""

    def __init__(self, request: str = "") -> None:
        super().__init__()
        self.setObjectName("bubble")
        self.setStyleSheet("#bubble { background: rgba(88, 150, 50, 48); border-radius: 5px }")
        self.label = Text(request)
        self.label.setStyleSheet("background: transparent")
        column(self, margin=7).addWidget(self.label)


def button(text: str, clicked: Callable[[], object], icon_name: str = "") -> QPushButton:
    made = QPushButton(caption(text))
    made.setAutoDefault(True)  # Enter presses the one that has the focus
    if icon_name:
        made.setIcon(icon(icon_name))
    made.clicked.connect(lambda: clicked())
    return made


def tool(icon_name: str, name: str, clicked: Callable[[], object], *, labelled: bool = False) -> QToolButton:
    made = QToolButton()
    made.setIcon(icon(icon_name))
    made.setAutoRaise(True)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setText(caption(name))
    made.setAccessibleName(name)
    made.setToolTip(tip(name))
    if labelled:
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        made.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        made.setMinimumWidth(1)
    made.clicked.connect(lambda: clicked())
    return made


def add_entry(menu: QMenu, image: QIcon, text: str, act: Callable[[], object], enabled: bool = True) -> QAction:
    action = menu.addAction(image, text)
    action.setEnabled(enabled)
    action.triggered.connect(lambda: act())
    return action


def arrow_button(name: str, arrow: Qt.ArrowType) -> QToolButton:
    """The style draws the arrow, so that it shows in a dark theme too."""
    made = tool("mActionArrowRight", name, lambda: None, labelled=True)
    made.setToolTip("")
    made.setArrowType(arrow)
    made.setIconSize(made.iconSize() * 0.6)
    made.setStyleSheet(
        "QToolButton:checked:!focus:!hover { background: transparent; border: none }"
        "QToolButton::menu-indicator { image: none }"
    )
    return made


def column(parent: QWidget, margin: int = 0, spacing: int = 4) -> QVBoxLayout:
    layout = QVBoxLayout(parent)
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    return layout


def row(*widgets: QWidget) -> QHBoxLayout:
    layout = QHBoxLayout()
    for widget in widgets:
        layout.addWidget(widget)
    layout.addStretch()
    return layout


def discard(widget: QWidget) -> None:
    """It may be in the middle of handling its own click, so it is deleted later."""
    widget.hide()
    widget.deleteLater()


def clear(layout: QLayout) -> None:
    while (item := layout.takeAt(0)) is not None:
        if item.widget():
            discard(item.widget())
        elif item.layout():
            clear(item.layout())


class Fold(QWidget):
    """A heading that opens onto content, which is only made when it is first wanted."""

    def __init__(self, title: str, make: Callable[[], QWidget], *, opened: bool = False) -> None:
        super().__init__()
        self._make = make
        self._column = column(self, spacing=2)
        self.heading = arrow_button(title, Qt.ArrowType.RightArrow)
        self.heading.setCheckable(True)
        self.heading.toggled.connect(self._open)
        self.row = row(self.heading)
        self._column.addLayout(self.row)
        self.heading.setChecked(opened)

    def _open(self, opened: bool) -> None:
        if self._column.count() == 1:
            self._column.addWidget(self._make())
        self._column.itemAt(1).widget().setVisible(opened)
        self.heading.setArrowType(Qt.ArrowType.DownArrow if opened else Qt.ArrowType.RightArrow)
