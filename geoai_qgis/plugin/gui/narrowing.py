"""The ways on from a layer that will not fit in memory."""

from __future__ import annotations

from collections.abc import Callable

from qgis.gui import QgsExpressionBuilderDialog
from qgis.PyQt.QtWidgets import QWidget

from geoai_qgis.plugin.chat.conversation import DockConversation
from geoai_qgis.plugin.chat.turns import Turn
from geoai_qgis.plugin.gui.parts import column, row, tool
from geoai_qgis.plugin.layers import source_layer_id
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.text import tr


class NarrowingChoice(QWidget):
    def __init__(self, layer_id: str, turn: Turn, conversation: DockConversation) -> None:
        super().__init__()
        self._id = source_layer_id(layer_id)
        self._turn = turn
        self._conversation = conversation
        layout = column(self, spacing=0)
        for icon_name, name, choose in (
            ("mIconSelected", tr("Use Its Selection"), self._use_selection),
            ("mActionMapIdentification", tr("Use the Visible Extent"), self._use_extent),
            ("mActionFilter2", tr("Use a Filter…"), self._use_filter),
        ):
            layout.addLayout(row(tool(icon_name, name, choose, labelled=True)))

    def _use_selection(self) -> None:
        self._narrow(self._conversation.layers.use_selection)

    def _use_extent(self) -> None:
        self._narrow(self._conversation.layers.use_extent, self._conversation.results.canvas)

    def _use_filter(self) -> None:
        dialog = QgsExpressionBuilderDialog(self._conversation.chats.project.mapLayer(self._id), "", self)
        if dialog.exec():
            self._narrow(self._conversation.layers.use_filter, dialog.expressionText())

    def _narrow(self, use: Callable[..., None], *arguments: object) -> None:
        try:
            use(self._id, *arguments)
        except GeoAIError as error:
            self._conversation.warned.emit(str(error))
        else:
            self._conversation.ask_again(self._turn)
