"""Boxes for code and exact text. QGIS's Python editor takes over 100 ms to make, so only its colours are used."""

from __future__ import annotations

import keyword
import math
import re

from qgis.gui import QgsCodeEditor, QgsCodeEditorColorScheme
from qgis.PyQt.QtCore import QSize
from qgis.PyQt.QtGui import QFontMetricsF, QResizeEvent, QSyntaxHighlighter
from qgis.PyQt.QtWidgets import QPlainTextEdit, QSizePolicy

Role = QgsCodeEditorColorScheme.ColorRole

_TOKENS = re.compile(
    r"(?P<comment>#.*)"
    r"""|(?P<text>"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?)"""
    rf"|(?P<keyword>\b(?:{'|'.join(keyword.kwlist)})\b)"
    r"|(?P<number>\b\d[\d_.]*)"
    r"|(?P<call>\b\w+(?=\())"
)
_ROLES = {
    "comment": Role.CommentLine,
    "text": Role.DoubleQuote,
    "keyword": Role.Keyword,
    "number": Role.Number,
    "call": Role.Method,
}


class GrowingBox(QPlainTextEdit):
    """It grows with its text, from two lines to `lines`. It wraps, so that nothing hides beyond its right edge."""

    def __init__(self, name: str, lines: int) -> None:
        super().__init__()
        self._lines = lines
        self.setAccessibleName(name)
        self.setTabChangesFocus(True)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.textChanged.connect(self.updateGeometry)

    def sizeHint(self) -> QSize:
        line = QFontMetricsF(self.font()).lineSpacing() + 1
        block, height = self.document().firstBlock(), 0.0
        while block.isValid() and height < self._lines * line:
            height, block = height + self.blockBoundingRect(block).height(), block.next()
        margins = self.contentsMargins()
        around = margins.top() + margins.bottom() + 2 * self.document().documentMargin() + 2
        return QSize(200, math.ceil(min(max(height, 2 * line + 4), self._lines * line) + around))

    def minimumSizeHint(self) -> QSize:
        return QSize(40, self.sizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.updateGeometry()


class TextView(GrowingBox):
    def __init__(self, text: str, name: str, lines: int = 12) -> None:
        super().__init__(name, lines)
        font = QgsCodeEditor.getMonospaceFont()
        font.setPointSizeF(max(self.font().pointSizeF() - 1, 8))
        self.setFont(font)
        self.setReadOnly(True)
        self.setPlainText(text)


class CodeView(TextView):
    def __init__(self, code: str, name: str, *, editable: bool = False, lines: int = 16) -> None:
        super().__init__(code, name, lines)
        self.setReadOnly(not editable)
        background, text = (QgsCodeEditor.color(role).name() for role in (Role.Background, Role.Default))
        self.setStyleSheet(f"QPlainTextEdit {{ background: {background}; color: {text} }}")
        self._highlighter = _Highlighter(self)


class _Highlighter(QSyntaxHighlighter):
    def __init__(self, view: QPlainTextEdit) -> None:
        super().__init__(view.document())
        self._colours = {token: QgsCodeEditor.color(role) for token, role in _ROLES.items()}

    def highlightBlock(self, text: str) -> None:
        for match in _TOKENS.finditer(text):
            self.setFormat(match.start(), len(match.group()), self._colours[str(match.lastgroup)])
