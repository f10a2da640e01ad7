"""What an empty conversation shows."""

from __future__ import annotations

from functools import partial

from qgis.PyQt.QtCore import QSize, Qt, pyqtSignal
from qgis.PyQt.QtWidgets import QPushButton, QSizePolicy, QVBoxLayout, QWidget

from geoai_qgis.plugin.chat.suggestions import suggestions
from geoai_qgis.plugin.gui.parts import Text, clear, column
from geoai_qgis.plugin.layers import ActiveLayers
from geoai_qgis.protocol.text import tr


class Welcome(QWidget):
    chosen = pyqtSignal(str)

    def __init__(self, layers: ActiveLayers) -> None:
        super().__init__()
        self._layers = layers
        self.requests: list[str] = []
        self.advice = Text(quiet=True)
        self._examples = QVBoxLayout()
        layout = column(self, margin=4, spacing=8)
        layout.addWidget(Text(tr("Ask about your layers"), bold=True))
        layout.addWidget(self.advice)
        layout.addLayout(self._examples)
        layers.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        requests = suggestions(self._layers.layers())
        if requests:
            advice = tr("Say what you want in your own words. Results become new layers; yours are never changed.")
        elif any(entry.usable for entry in self._layers.entries()):
            advice = tr("No layer is in use. Tick one in the Layers panel, or in the list below.")
        else:
            advice = tr("Add a vector layer or a table to the project, and examples will appear here.")
        self.advice.setText(advice)
        if requests != self.requests:
            self.requests = requests
            clear(self._examples)
            for request in requests:
                example = Example(request)
                example.clicked.connect(partial(self._choose, request))
                self._examples.addWidget(example)

    def _choose(self, request: str, _checked: bool = False) -> None:
        self.chosen.emit(request)


class Example(QPushButton):
    """A button whose text wraps."""

    def __init__(self, request: str) -> None:
        super().__init__()
        label = Text(request)
        label.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        label.setStyleSheet("background: transparent")
        column(self, margin=7).addWidget(label)
        self.setAccessibleName(request)
        self.setAutoDefault(True)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def sizeHint(self) -> QSize:
        return self.layout().sizeHint()

    def minimumSizeHint(self) -> QSize:
        return self.layout().minimumSize()
