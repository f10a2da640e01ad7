"""The editor of the user's own operations, with the real engine behind it."""

import pytest
from qgis.core import QgsFeature, QgsGeometry, QgsVectorLayer
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QFileDialog, QMessageBox

from geoai_qgis.plugin.client import close_shared_client
from geoai_qgis.plugin.gui.operations import open_operations
from geoai_qgis.protocol.answers import Answer, Constant, Input, Output, Program
from tests.support.dialogs import answering
from tests.support.waiting import pause, wait_until


def settled(dialog):
    pause()
    wait_until(lambda: not dialog.library.busy)
    return dialog.status.label.text().replace("\u200b", "")


def names(dialog):
    return [dialog.list.item(row).text() for row in range(dialog.list.count())]


@pytest.fixture
def wells(project):
    close_shared_client()  # the engine takes its home folder from the environment as it starts
    layer = QgsVectorLayer("Point?crs=EPSG:4326&field=depth:double", "Wells", "memory")
    for number in range(3):
        feature = QgsFeature(layer.fields())
        feature.setAttributes([number])
        feature.setGeometry(QgsGeometry.fromWkt(f"POINT (15.00{number} 45)"))
        layer.dataProvider().addFeature(feature)
    yield project.addMapLayer(layer)
    close_shared_client()


def test_an_operation_is_written_tested_saved_switched_off_exported_and_made_from_an_answer(
    wells, tmp_path, monkeypatch
):
    reply = [QMessageBox.StandardButton.No]
    monkeypatch.setattr(QMessageBox, "exec", lambda box: reply[0])
    dialog = open_operations(None)
    settled(dialog)
    dialog.save_button.click()
    assert "Give the operation a name" in settled(dialog)

    dialog.form.name.setText("square_buffer")
    dialog.form.description.setText("A square around each feature.")
    dialog.form.example.setText("Make 20 m plots around the samples")
    dialog.inputs.value_boxes["distance"].setText("20")
    assert dialog.focusWidget() is dialog.form.name
    QTest.keyClick(dialog.form.name, Qt.Key.Key_Return)
    assert "needs a number and a unit" in settled(dialog)
    dialog.inputs.value_boxes["distance"].setText("20 m")
    dialog.reject()
    assert dialog.isVisible()  # the user chose to keep the unsaved work
    dialog.save_button.click()
    settled(dialog)
    dialog.test_button.click()
    assert settled(dialog).startswith("It gave a layer of 3 features.")
    assert names(dialog) == ["square_buffer"]

    dialog.list.item(0).setCheckState(Qt.CheckState.Unchecked)
    settled(dialog)
    assert [operation.enabled for operation in dialog.library.stored] == [False]

    file = str(tmp_path / "shared.json")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *args: (file, ""))
    with answering(tmp_path / "shared"):  # typed with no suffix, it must still show among the files to import
        dialog.export_button.click()
    settled(dialog)
    reply[0] = QMessageBox.StandardButton.Yes
    dialog.delete_button.click()
    settled(dialog)
    dialog.import_button.click()
    assert "if you trust it" in settled(dialog)
    assert (names(dialog), dialog.form.name.text()) == ([], "square_buffer")
    dialog.save_button.click()
    settled(dialog)
    dialog.reject()

    code = "def execute(wells, *, least=1):\n    return wells[wells.depth >= least]\n"
    program = Program(code, (Input("wells", "wells", geometry="point"),), (Constant("least", "integer", 1),))
    outputs = (Output("deep_wells", "layer", geometry="point"),)
    dialog = open_operations(None, Answer("The deep wells", "ok", program=program, outputs=outputs))
    wait_until(dialog.form.name.text)
    dialog.test_button.click()
    assert settled(dialog) == "It gave a layer of 2 features."
    dialog.save_button.click()
    settled(dialog)
    assert names(dialog) == ["deep_wells", "square_buffer"]
    dialog.list.setCurrentRow(1)
    settled(dialog)
    assert dialog.form.name.text() == "square_buffer"
    dialog.reject()
