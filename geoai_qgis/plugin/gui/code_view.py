"""Boxes for code and exact text. QGIS's Python editor takes over 100 ms to make, so only its colours are used."""

from __future__ import annotations

import keyword
import re

from qgis.gui import QgsCodeEditor, QgsCodeEditorColorScheme
from qgis.PyQt.QtCore import QSize
from qgis.PyQt.QtGui import QSyntaxHighlighter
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


class TextView(QPlainTextEdit):
    """Read-only and wrapping, so that nothing hides beyond its right edge. It grows with its text, up to `lines`."""

    def __init__(self, text: str, name: str, lines: int = 12) -> None:
        super().__init__()
        self._lines = lines
        font = QgsCodeEditor.getMonospaceFont()
        font.setPointSizeF(max(self.font().pointSizeF() - 1, 8))
        self.setFont(font)
        self.setAccessibleName(name)
        self.setReadOnly(True)
        self.setTabChangesFocus(True)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.document().documentLayout().documentSizeChanged.connect(self.updateGeometry)
        self.setPlainText(text)

    def sizeHint(self) -> QSize:
        lines = min(max(round(self.document().size().height()), 2), self._lines)
        return QSize(200, lines * self.fontMetrics().lineSpacing() + 2 * self.frameWidth() + 14)

    def minimumSizeHint(self) -> QSize:
        return QSize(40, self.sizeHint().height())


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
