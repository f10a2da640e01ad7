"""The user's own operations as files: one each, in the same form when stored and when exported."""

from __future__ import annotations

import json
from pathlib import Path

from geoai_qgis.engine.plans.own import LONGEST_CODE, as_operation
from geoai_qgis.protocol.codec import Malformed, decode, encode
from geoai_qgis.protocol.commands.operations import OwnOperation, OwnOperations
from geoai_qgis.protocol.drafts import draft_of
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.home import home
from geoai_qgis.protocol.text import tr

FORMAT = "geoai-operation"
VERSION = 1


def _folder() -> Path:
    return home() / "operations"


def read_operation(path: Path) -> OwnOperation:
    damaged = GeoAIError(tr("{file} is damaged, or is not an operation's file.", file=path.name))
    try:
        with path.open(encoding="utf-8-sig") as file:
            content = json.loads(file.read(10 * LONGEST_CODE))
    except OSError as error:
        raise GeoAIError(tr("{file} cannot be read: {reason}.", file=path.name, reason=error.strerror)) from None
    except (ValueError, RecursionError):
        raise damaged from None
    if not isinstance(content, dict) or content.get("format") != FORMAT or type(content.get("version")) is not int:
        raise damaged
    if content["version"] > VERSION:
        raise GeoAIError(tr("{file} was written by a newer GeoAI Chat. Update to use it.", file=path.name))
    try:
        return decode(OwnOperation, content)
    except Malformed:
        raise damaged from None


def write_operation(operation: OwnOperation, path: Path) -> None:
    as_operation(operation)
    text = json.dumps({"format": FORMAT, "version": VERSION, **encode(operation)}, indent=2)
    try:
        with draft_of(path) as draft:
            draft.write_text(text + "\n", encoding="utf-8")
    except OSError as error:
        raise GeoAIError(tr("{file} cannot be written: {reason}.", file=path, reason=error.strerror)) from None


def stored_operations() -> OwnOperations:
    """A file that cannot be used is reported and left alone."""
    operations, problems = [], []
    for path in sorted(_folder().glob("*.json")):
        try:
            operation = read_operation(path)
            if as_operation(operation).name != path.stem:
                raise GeoAIError(tr("Its name should be {name}.json.", name=operation.name))
            operations.append(operation)
        except GeoAIError as error:
            problems.append(tr("{file} is not in use. {cause}", file=path, cause=error))
    return OwnOperations(tuple(operations), tuple(problems))


def save_operation(operation: OwnOperation, replaces: str = "") -> None:
    path = _folder() / f"{as_operation(operation).name}.json"
    if path.exists():
        if operation.name != replaces:
            raise GeoAIError(tr("There is an operation {name} already. Choose another name.", name=operation.name))
        read_operation(path)  # a newer or damaged file is never overwritten
    write_operation(operation, path)
    if replaces not in ("", operation.name):
        delete_operation(replaces)


def delete_operation(name: str) -> None:
    if any(operation.name == name for operation in stored_operations().operations):
        (_folder() / f"{name}.json").unlink(missing_ok=True)
