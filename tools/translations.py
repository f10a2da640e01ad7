"""Collect the texts of `tr`, `trn` and `mark` calls into i18n/<language>.po, and compile those for gettext."""

from __future__ import annotations

import argparse
import ast
import io
from collections.abc import Sequence
from pathlib import Path

from babel.messages import Catalog, mofile, pofile

from geoai_qgis.protocol.text import ENGLISH_PLURAL

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / "i18n"
TEXTS_TAKEN = {"tr": 1, "mark": 1, "trn": 2}


def extract(source: Path = ROOT / "geoai_qgis") -> Catalog:
    """Every literal text that is given to `tr` or `mark`, and every pair that is given to `trn`."""
    catalog = Catalog(project="GeoAI Chat", fuzzy=False)
    for path in sorted(source.rglob("*.py")):
        calls = (node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Call))
        for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
            wanted = TEXTS_TAKEN.get(ast.unparse(call.func), 0)
            texts = [a.value for a in call.args[:wanted] if isinstance(a, ast.Constant) and isinstance(a.value, str)]
            if texts and len(texts) == wanted:
                place = (path.relative_to(source).as_posix(), call.lineno)
                message = catalog.add(tuple(texts) if wanted > 1 else texts[0], locations=[place])
                message.flags.discard("python-format")  # "1 % of" is prose here, and not a format
    return catalog


def read(path: Path) -> Catalog:
    with path.open("rb") as file:
        return pofile.read_po(file, locale=path.stem, abort_invalid=True)


def forms(text: str | Sequence[str] | None) -> list[str]:
    """The one form of a text, or its singular and its plurals."""
    return [text or ""] if text is None or isinstance(text, str) else list(text)


def update(path: Path, texts: Catalog) -> None:
    """Add the new texts to a language and drop those that are gone, keeping its translations."""
    catalog = read(path) if path.exists() else Catalog(locale=path.stem, project="GeoAI Chat", fuzzy=False)
    catalog.update(texts, no_fuzzy_matching=True, update_creation_date=False)
    with path.open("wb") as file:
        pofile.write_po(file, catalog, width=120, ignore_obsolete=True, include_lineno=False)
    missing = sum(not all(forms(message.string)) for message in catalog)
    print(f"{path.name}: {missing} of {len(catalog)} texts to translate")


def compiled(folder: Path = FOLDER) -> dict[str, bytes]:
    """Each language's gettext file, by its path under the i18n folder."""
    files = {}
    for path in sorted(folder.glob("*.po")):
        catalog, content = read(path), io.BytesIO()
        for one, many in [forms(message.id) for message in catalog if message.pluralizable]:
            catalog.add(one, many, context=ENGLISH_PLURAL)
        mofile.write_mo(content, catalog)
        files[f"{path.stem}/LC_MESSAGES/geoai.mo"] = content.getvalue()
    return files


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["update", "compile"])
    parser.add_argument("languages", nargs="*", help="languages to start")
    arguments = parser.parse_args()
    if arguments.action == "update":
        FOLDER.mkdir(exist_ok=True)
        texts = extract()
        for path in sorted({*FOLDER.glob("*.po"), *(FOLDER / f"{name}.po" for name in arguments.languages)}):
            update(path, texts)
    for name, content in compiled().items():
        target = FOLDER / name
        if not target.exists() or target.read_bytes() != content:  # tests may be reading it
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content)


if __name__ == "__main__":
    main()
