"""The fields of one model profile."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from qgis.gui import QgsPasswordLineEdit
from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtWidgets import QCheckBox, QComboBox, QCompleter, QLineEdit, QPushButton, QWidget

from geoai_qgis.plugin.gui.options.drafts import Draft
from geoai_qgis.plugin.gui.options.forms import add_row, form, number
from geoai_qgis.plugin.gui.options.providers import PROVIDERS
from geoai_qgis.plugin.gui.parts import IconText
from geoai_qgis.plugin.preferences import Locks
from geoai_qgis.protocol.addresses import destination
from geoai_qgis.protocol.local_models import candidates, embedded_list, size_text
from geoai_qgis.protocol.settings import ModelProfile
from geoai_qgis.protocol.text import tr


class ProfileForm(QWidget):
    edited = pyqtSignal()
    model_chosen = pyqtSignal()  # the provider or the embedded model

    def __init__(self, draft: Draft, locks: Locks, chooser: Sequence[QWidget]) -> None:
        """`chooser` is the row that picks the profile, here so that it lines up with the rest."""
        super().__init__()
        self._draft, self._loading = draft, True
        self.provider, self.embedded, self.model = QComboBox(), QComboBox(), QComboBox()
        self.address, self.key, self.name = QLineEdit(), QgsPasswordLineEdit(), QLineEdit()
        self.list_button = QPushButton(tr("List models"))
        self.may_write_code = QCheckBox(tr("May write code, for requests that no ready-made operation covers"))
        self.window_size = number(0, 10_000_000, 0, tr("tokens"), tr("Automatic"))
        self.timeout = number(1, 7200, round(ModelProfile().timeout), tr("s"))
        self.where = IconText()
        self._fill_choices()
        self._lay_out(chooser)
        for widget in (self.provider, self.address, self.name):
            widget.setEnabled(not locks.endpoint)
        for widget in (self.model, self.embedded, self.list_button):
            widget.setEnabled(not locks.model)
        self.provider.currentIndexChanged.connect(self._switch_provider)
        self.embedded.currentIndexChanged.connect(self._choose_embedded)
        for signal in (
            self.model.editTextChanged, self.address.textChanged, self.key.textChanged, self.name.textChanged,
            self.may_write_code.toggled, self.window_size.valueChanged, self.timeout.valueChanged,
        ):  # fmt: skip
            signal.connect(self._read)
        self.show_draft(draft)

    def show_draft(self, draft: Draft) -> None:
        self._draft, self._loading = draft, True
        provider, options, local = draft.provider, draft.options, draft.provider.id == "local"
        self.provider.setCurrentIndex(PROVIDERS.index(provider))
        self.embedded.setCurrentIndex(self.embedded.findData(draft.model))
        self.model.clear()
        self.model.setEditText(draft.model)
        self.model.lineEdit().setPlaceholderText(_such_as(provider.example))
        self.address.setText(draft.address)
        self.address.setPlaceholderText(_such_as(provider.address) if provider.needs_address else tr("Optional"))
        self.key.setText(draft.typed_key)
        self.name.setText(draft.name)
        self.may_write_code.setChecked(draft.profile.writes_code)
        self.window_size.setValue(options.context_tokens or 0)
        self.timeout.setValue(round(options.timeout))
        self.embedded.setVisible(local)
        self.model.setVisible(not local)
        self.list_button.setVisible(not local)
        for widget in self._address_row:
            widget.setVisible(bool(provider.address))
        for widget in self._key_row:
            widget.setVisible(provider.takes_key)
        self._loading = False
        self._describe()

    def offer(self, names: Sequence[str]) -> None:
        typed = self.model.currentText()
        self.model.clear()
        self.model.addItems([name.removeprefix(self._draft.provider.prefix) for name in names])
        self.model.setEditText(typed or (self.model.itemText(0) if len(names) == 1 else ""))

    def _fill_choices(self) -> None:
        self.provider.addItems([tr(provider.title) for provider in PROVIDERS])
        self.embedded.addItem(tr("Recommended ({title})", title=candidates("local")[0].title), "local")
        for model in embedded_list().models:
            self.embedded.addItem(f"{model.title}, {size_text(model.download_mb)}", f"local:{model.name}")
        self.model.setEditable(True)
        self.model.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.model.completer().setFilterMode(Qt.MatchFlag.MatchContains)
        self.model.completer().setCompletionMode(QCompleter.CompletionMode.PopupCompletion)

    def _lay_out(self, chooser: Sequence[QWidget]) -> None:
        layout = form(self)
        layout.setContentsMargins(0, 0, 0, 0)
        add_row(layout, tr("Profile"), *chooser)
        add_row(layout, tr("Provider"), self.provider)
        self._address_row = add_row(layout, tr("Address"), self.address)
        self._key_row = add_row(layout, tr("API key"), self.key)
        add_row(layout, tr("Model"), self.model, self.embedded, self.list_button)
        self.embedded.setAccessibleName(tr("Model"))
        add_row(layout, "", self.where)
        add_row(layout, "", self.may_write_code)
        add_row(layout, tr("Profile's name"), self.name)
        add_row(layout, tr("Context window"), self.window_size)
        add_row(layout, tr("Timeout"), self.timeout)

    def _switch_provider(self, index: int) -> None:
        if not self._loading:
            self._draft.switch_to(PROVIDERS[index])
            self.show_draft(self._draft)
            self.model_chosen.emit()

    def _choose_embedded(self) -> None:
        if not self._loading:
            self.model.setEditText(self.embedded.currentData())
            self.model_chosen.emit()

    def _read(self) -> None:
        if self._loading:
            return
        draft, code = self._draft, self.may_write_code.isChecked()
        draft.model, draft.address = self.model.currentText(), self.address.text()
        draft.name, draft.typed_key = self.name.text(), self.key.text()
        draft.options = replace(
            draft.options,
            may_write_code=None if code == (draft.provider.id != "local") else code,
            context_tokens=self.window_size.value() or None,
            timeout=float(self.timeout.value()),
        )
        self._describe()

    def _describe(self) -> None:
        draft = self._draft
        where, leaves = destination(draft.profile)
        if (draft.provider.needs_address and not draft.address.strip()) or not where:
            self.where.show_text("mIconInfo", tr("Whether prompts leave this computer depends on the address."))
        elif leaves:
            self.where.show_text("mIconWarning", tr("Prompts leave this computer, for {where}.", where=where))
        else:
            self.where.show_text("mIconSuccess", tr("Prompts stay on this computer."))
        stored = tr("Stored in QGIS's authentication database; type to replace it")
        self.key.setPlaceholderText(stored if draft.profile.auth_id else tr("Kept encrypted by QGIS"))
        self.name.setPlaceholderText(draft.profile.name)
        self.edited.emit()


def _such_as(example: str) -> str:
    return tr("such as {example}", example=example) if example else ""
