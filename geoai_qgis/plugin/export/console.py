"""Opening a script in the editor of QGIS's Python console."""

from __future__ import annotations

import codecs
import itertools
import locale
from pathlib import Path
from typing import Any

from geoai_qgis.protocol.home import home
from geoai_qgis.protocol.saved import script_name


def write_script(text: str, name: str) -> Path:
    """A new file that outlasts this QGIS, as the console reopens its tabs."""
    folder, stem = home() / "scripts", script_name(name)[:40].strip("_") or "answer"
    folder.mkdir(parents=True, exist_ok=True)
    names = itertools.chain([stem], (f"{stem}_{number}" for number in itertools.count(2)))
    path = next(path for each in names if not (path := folder / f"{each}.py").exists())
    # The console shows a file as UTF-8 but runs it in the system's encoding, which would change a filter's value.
    is_utf8 = codecs.lookup(locale.getpreferredencoding(False)).name == "utf-8"
    path.write_bytes(text.encode("utf-8" if is_utf8 else "ascii", "backslashreplace"))
    return path


def open_in_editor(path: Path) -> bool:
    """The editor has no public API, so this can fail in a later QGIS."""
    try:
        import console

        dock: Any = console.console._console
        if dock is None or not dock.isUserVisible():
            console.show_console()  # it toggles
        widget = console.console._console.console
        widget.showEditorButton.setChecked(True)
        widget.toggleEditor(True)
        widget.tabEditorWidget.newTabEditor(path.name, str(path))
    except (ImportError, AttributeError, TypeError):
        return False
    return True
