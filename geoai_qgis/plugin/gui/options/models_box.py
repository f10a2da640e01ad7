"""The box where profiles are chosen, set up and tested."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Optional

from qgis.PyQt.QtCore import QUrl
from qgis.PyQt.QtGui import QDesktopServices, QShowEvent
from qgis.PyQt.QtWidgets import QComboBox, QGroupBox, QVBoxLayout

from geoai_qgis.plugin.client import shared_client
from geoai_qgis.plugin.gui.activity import Activity
from geoai_qgis.plugin.gui.options.drafts import Drafts
from geoai_qgis.plugin.gui.options.forms import side_by_side
from geoai_qgis.plugin.gui.options.profile_form import ProfileForm
from geoai_qgis.plugin.gui.parts import IconText, button, tool
from geoai_qgis.plugin.install import engine_python
from geoai_qgis.plugin.preferences import Locks, notifier
from geoai_qgis.protocol.commands.base import Command
from geoai_qgis.protocol.commands.evaluate import EvaluateModel, ModelScore
from geoai_qgis.protocol.commands.models import FindModel, ListModels, ModelNames, ModelStatus, TryModel
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.settings import ModelProfile, Settings
from geoai_qgis.protocol.text import tr

Maker = Callable[[ModelProfile, str], Command[Any]]  # from a profile and its key


class ModelsBox(QGroupBox):
    def __init__(self, settings: Settings, locks: Locks) -> None:
        super().__init__(tr("Model"))
        self.drafts, self._settings, self._report = Drafts(settings), settings, ""
        self.chooser = QComboBox()
        self.add_button = tool("symbologyAdd", tr("Add a profile"), lambda: self._change(self.drafts.add))
        self.remove_button = tool(
            "symbologyRemove", tr("Remove this profile"), lambda: self._change(self.drafts.remove)
        )
        self.form = ProfileForm(self.drafts.current, locks, (self.chooser, self.add_button, self.remove_button))
        self.try_button = button(tr("Test connection"), self._try)
        self.score_button = button(tr("Test this model"), self._score)
        self.score_button.setToolTip(
            tr("Sends it a short suite of requests on a sample town, and counts the right answers.")
        )
        self.report_button = button(
            tr("Open the report"), lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(self._report))
        )
        self.activity = Activity()
        layout = QVBoxLayout(self)
        if locks.endpoint:
            layout.addWidget(IconText("locked", tr("Your administrator has fixed where requests go.")))
        layout.addWidget(self.form)
        layout.addSpacing(6)
        layout.addWidget(side_by_side(self.try_button, self.score_button, self.report_button, packed=True))
        layout.addWidget(self.activity)
        self.add_button.setEnabled(not locks.endpoint)
        self.chooser.activated.connect(self._choose)
        self.form.edited.connect(self._rename)
        self.form.model_chosen.connect(self.look)
        self.form.list_button.clicked.connect(self._list)
        self.show_current()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not self.activity.text:  # not before: QGIS builds this page whichever one the user came for
            self.look()

    def show_current(self) -> None:
        self.chooser.clear()
        self.chooser.addItems([draft.profile.name or tr("New profile") for draft in self.drafts.all])
        self.chooser.setCurrentIndex(self.drafts.index)
        self.remove_button.setEnabled(len(self.drafts.all) > 1)
        self.form.show_draft(self.drafts.current)
        self.report_button.hide()

    def _choose(self, index: int) -> None:
        self.drafts.index = index
        self.show_current()
        self.look()

    def _change(self, change: Callable[[], None]) -> None:
        change()
        self._choose(self.drafts.index)

    def _rename(self) -> None:
        self.chooser.setItemText(self.drafts.index, self.drafts.current.profile.name or tr("New profile"))

    def look(self) -> None:
        """For an embedded model, say whether it is there, and else what would be downloaded."""
        self._offer(ready=True)
        self.activity.say("")
        if self.drafts.current.provider.id == "local":
            self._offer(ready=False)
            self._call(tr("Looking for the model…"), lambda profile, key: FindModel(profile), self._found)

    def _offer(self, ready: bool) -> None:
        self.try_button.setText(tr("Test connection") if ready else tr("Download and set up"))
        self.score_button.setEnabled(ready)

    def _found(self, status: ModelStatus) -> str:
        self._offer(status.ready)
        return status.text

    def _try(self) -> None:
        self._call(tr("Connecting…"), TryModel, self._tried, tick=True)

    def _tried(self, status: ModelStatus) -> str:
        notifier.changed.emit()  # the dock may be saying that the model is yet to be downloaded
        return self._found(status)

    def _list(self) -> None:
        self._call(tr("Asking for the list…"), ListModels, self._listed, needs_model=False)

    def _listed(self, listed: ModelNames) -> str:
        self.form.offer(listed.names)
        return tr("Models on offer: {count}. Choose one in the Model field.", count=len(listed.names))

    def _score(self) -> None:
        def command(profile: ModelProfile, key: str) -> EvaluateModel:
            return EvaluateModel(replace(self._settings, profiles=(profile,), active=profile.name), key)

        # The connection first, so that a wrong key reads as one and not as a score of nothing.
        self._call(tr("Connecting…"), command, self._scored, first=TryModel)

    def _scored(self, score: ModelScore) -> str:
        self._report = score.report_path
        self.report_button.show()
        return score.summary

    def _call(
        self,
        text: str,
        make: Maker,
        finish: Callable[[Any], str],
        *,
        first: Optional[Maker] = None,
        needs_model: bool = True,
        tick: bool = False,
    ) -> None:
        if engine_python() is None:
            self.activity.say(tr("Install the engine first, at the foot of this page."))
            return
        draft = self.drafts.current
        try:
            draft.check(model=needs_model)
            key, client = draft.key(), shared_client()
        except GeoAIError as error:
            self.activity.fail(error)
        else:
            commands = [maker(draft.profile, key) for maker in (first, make) if maker]
            self.activity.run(text, lambda host: [client.call(each, host) for each in commands].pop(), finish, tick)
