"""The ways to keep an answer."""

from __future__ import annotations

import html
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from qgis.core import Qgis, QgsProject
from qgis.gui import QgisInterface
from qgis.PyQt.QtWidgets import QApplication, QFileDialog, QInputDialog

from geoai_qgis.plugin.export import console, toolbox
from geoai_qgis.plugin.export.trial import trial
from geoai_qgis.plugin.export.waiting import call
from geoai_qgis.plugin.gui.messages import TITLE, confirm, file_to_save
from geoai_qgis.plugin.layers import source_layer_id
from geoai_qgis.protocol.answers import Answer, Program
from geoai_qgis.protocol.commands.base import Command
from geoai_qgis.protocol.commands.export import ConsoleScript, Inject, ProcessingScript, StandaloneScript, Text
from geoai_qgis.protocol.errors import GeoAIError, Stopped
from geoai_qgis.protocol.saved import results_of, script_name
from geoai_qgis.protocol.text import tr


class Keeping:
    """Each way gives the message that tells the user what was done. `history` holds the answers before this one."""

    def __init__(self, answer: Answer, history: Sequence[Answer], iface: QgisInterface) -> None:
        self._answer, self._program = replace(answer, exchanges=()), answer.program or Program("")
        self._history = tuple(Answer(item.request, item.status, relation=item.relation) for item in history)
        self._iface, self._window = iface, iface.mainWindow()

    def perform(self, way: Callable[[], str]) -> None:
        level = Qgis.MessageLevel.Warning
        try:
            message, level = way(), Qgis.MessageLevel.Success
        except Stopped:
            return
        except GeoAIError as error:
            message = str(error)
        except OSError as error:
            message = tr("{path} cannot be written: {reason}.", path=error.filename, reason=error.strerror)
        seconds = 10 if level == Qgis.MessageLevel.Success else 0
        self._iface.messageBar().pushMessage(TITLE, html.escape(message, quote=False), level, seconds)

    def save_script(self) -> str:
        suggestion = self._stem().replace("_", " ").capitalize()
        title = self._ask_name(tr("The script's name in the Processing toolbox:"), suggestion)
        text = self._write(ProcessingScript(self._answer, title, self._history, self._fields()))
        path = toolbox.script_path(title)
        if path.exists():
            self._go_on(tr("The toolbox already has a script “{name}”, in {path}. Replace it?", name=title, path=path))
        difference = trial(text, self._answer, self._program, self._window)
        if difference:
            self._go_on(
                tr(
                    "A trial run of the script did not give the result in the chat:\n{difference}\n\n"
                    "The layers or their selection may have changed since. Save it anyway?",
                    difference=difference,
                )
            )
        toolbox.install(text, path)
        saved = tr("“{name}” is in the Processing toolbox, under Scripts ▸ GeoAI.", name=title)
        if difference:
            return f"{saved} {tr('Its trial run did not give the result in the chat.')}"
        if any(output.kind in ("figure", "map", "file") for output in self._answer.outputs):
            return f"{saved} {tr('It was run once: it made its files, and any layers and values were the same.')}"
        return f"{saved} {tr('It was run once, and gave the same result as the chat.')}"

    def send_to_console(self) -> str:
        text = self._write(ConsoleScript(self._answer))
        path = console.write_script(text, self._stem())
        if console.open_in_editor(path):
            return tr("The script is open in the console's editor. Press Run there.")
        QApplication.clipboard().setText(text)
        return tr("The console's editor did not open. The script is on the clipboard, and in {path}.", path=path)

    def copy_code(self) -> str:
        QApplication.clipboard().setText(self._program.code)
        return tr("The code is on the clipboard.")

    def inject(self) -> str:
        name = self._ask_name(tr("The function's name:"), self._stem())
        path = self._ask_file(tr("Add the Function to a Module"), "ai.py", QFileDialog.Option.DontConfirmOverwrite)
        if path.is_file() and f"def {name}(".encode() in path.read_bytes():
            self._go_on(tr("{path} already has a function {name}. Replace it?", path=path, name=name))
        usage = self._write(Inject(self._program, name, self._answer.request, str(path)))
        return tr("Added to {path}. To call it: {usage}", path=path, usage=usage.replace("\n", "; "))

    def export_script(self) -> str:
        path = self._ask_file(tr("Export a Standalone Script"), f"{self._stem()}.py")
        path.write_text(self._write(StandaloneScript(self._answer)), "utf-8")
        return tr("Written to {path}. Run it with --help for its options.", path=path)

    def _stem(self) -> str:
        return script_name(results_of(self._answer)[0].name) or "result"

    def _fields(self) -> dict[str, tuple[str, ...]]:
        find = QgsProject.instance().mapLayer
        layers = {item.layer: find(source_layer_id(item.layer_id)) for item in self._program.inputs}
        return {name: tuple(layer.fields().names()) for name, layer in layers.items() if layer is not None}

    def _write(self, command: Command[Text]) -> str:
        return call(command, tr("Writing the script"), self._window).text

    def _go_on(self, question: str) -> None:
        if not confirm(self._window, question):
            raise Stopped(tr("Stopped."))

    def _ask_name(self, question: str, suggestion: str) -> str:
        name, accepted = QInputDialog.getText(self._window, TITLE, question, text=suggestion)
        if not accepted:
            raise Stopped(tr("Stopped."))
        return str(name).strip()

    def _ask_file(self, title: str, name: str, *options: QFileDialog.Option) -> Path:
        path = file_to_save(self._window, title, name, *options)
        if path is None:
            raise Stopped(tr("Stopped."))
        return path
