"""QGIS 4 has Qt 6. The Qt names in the plugin's source are looked up in PyQt6's own type stubs; nothing is run."""

import ast
import importlib
import os
from pathlib import Path

import pytest

PLUGIN = Path(__file__).resolve().parents[2] / "geoai_qgis" / "plugin"
MODULES = ("QtCore", "QtGui", "QtWidgets", "QtNetwork", "QtSvg", "QtXml")
#: What `qgis.PyQt` puts back under Qt 6, for the sake of plugins.
MOVED = {"QAction": "QtGui", "QActionGroup": "QtGui", "QShortcut": "QtGui", "QUndoCommand": "QtGui"}
RESTORED = ("QVariant", "NULL")


def members(node):
    """A stub's names, each with its own members; a class also lists its bases."""
    found = {"": [ast.unparse(base).rpartition(".")[2] for base in getattr(node, "bases", ())]}
    for item in node.body:
        if isinstance(item, (ast.ClassDef, ast.FunctionDef)):
            found[item.name] = members(item) if isinstance(item, ast.ClassDef) else None
        elif isinstance(item, (ast.Assign, ast.AnnAssign)):
            found[ast.unparse(getattr(item, "target", None) or item.targets[0])] = None
    return found


class Qt6:
    def __init__(self, folder):
        self.modules = {name: members(ast.parse((folder / f"{name}.pyi").read_bytes())) for name in MODULES}
        self.classes = {name: own for module in self.modules.values() for name, own in module.items() if name}
        self.dropped = self._dropped()

    def _dropped(self):
        """Methods and unscoped enum values of this QGIS's Qt that no class of Qt 6, QGIS or Python has."""

        def names(*modules):
            kinds = [kind for module in modules for kind in vars(importlib.import_module(module)).values()]
            return {name for kind in kinds if isinstance(kind, type) for name in vars(kind)}

        kept = {name for own in self.classes.values() for name in own or ()}
        others = names("qgis.core", "qgis.gui", "builtins", "pathlib", "threading")
        return names(*(f"qgis.PyQt.{name}" for name in MODULES[:3])) - kept - others

    def has(self, scope, path):
        if not path or scope is None:
            return True
        if path[0] in scope:
            return self.has(scope[path[0]], path[1:])
        return any(self.has(self.classes[base], path) for base in scope[""] if self.classes.get(base))

    def faults(self, source):
        nodes, imported = list(ast.walk(ast.parse(source))), set()
        for node in nodes:
            if isinstance(node, ast.ImportFrom) and node.module and node.module.startswith("qgis.PyQt."):
                for name in {alias.name for alias in node.names}.difference(RESTORED):
                    imported.add(name)
                    if name not in self.modules[MOVED.get(name, node.module.rpartition(".")[2])]:
                        yield name
        for node in (node for node in nodes if isinstance(node, ast.Attribute)):
            first, *rest = ast.unparse(node).split(".")
            if first in imported and all(map(str.isidentifier, rest)):
                if not self.has(self.classes.get(first), rest):
                    yield ast.unparse(node)
            elif node.attr in self.dropped and any(getattr(call, "func", None) is node for call in nodes):
                yield node.attr


@pytest.fixture(scope="module")
def qt6():
    if not os.environ.get("GEOAI_TEST_PYQT6"):
        pytest.skip("GEOAI_TEST_PYQT6 does not name a folder with PyQt6; `make test` sets it")
    return Qt6(Path(os.environ["GEOAI_TEST_PYQT6"], "PyQt6"))


def test_the_check_knows_what_qt_6_dropped(qt6):
    source = """
from qgis.PyQt.QtCore import QRegExp, Qt
from qgis.PyQt.QtWidgets import QDialog
Qt.AlignLeft, Qt.AlignmentFlag.AlignLeft, QDialog.show, QDialog.Accepted, QDialog().exec(), codec.toUnicode()
"""
    assert set(qt6.faults(source)) == {"QRegExp", "Qt.AlignLeft", "QDialog.Accepted", "toUnicode"}


def test_every_qt_name_in_the_plugin_exists_in_qt_6(qt6):
    sources = {path.relative_to(PLUGIN): path.read_bytes() for path in PLUGIN.rglob("*.py")}
    own = {getattr(node, "name", "") for source in sources.values() for node in ast.walk(ast.parse(source))}
    assert [f"{path}: {name}" for path, source in sources.items() for name in set(qt6.faults(source)) - own] == []
