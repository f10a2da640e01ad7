"""How a command and its `Host` calls travel between the plugin and the engine.

plugin: {"call": n, "command": "chat.Ask", "body": {...}, "language": "fr"}
engine: {"call": n, "host": "progress", "arguments": {...}}     any number of these, and then
engine: {"call": n, "value": ...} or {"call": n, "error": "...", "stopped": false}
plugin: {"call": n, "question": q, "value" or "error": ...}     for each host message that had a "question"
plugin: {"call": n, "stop": true}
"""

from __future__ import annotations

import typing
from functools import cache
from typing import Any

from geoai_qgis.protocol.codec import decode
from geoai_qgis.protocol.errors import GeoAIError, Stopped
from geoai_qgis.protocol.host import Host
from geoai_qgis.protocol.text import tr
from geoai_qgis.protocol.wire import Message

HOST_METHODS = tuple(name for name in vars(Host) if not name.startswith("_") and name != "check_stop")
#: The engine does not wait for these.
NOTICES = ("progress", "stream", "record")


@cache
def host_signature(method: str) -> tuple[dict[str, Any], Any]:
    """The types of a `Host` method's parameters, in order, and of its result."""
    hints = typing.get_type_hints(getattr(Host, method))
    result = hints.pop("return")
    return hints, result


def command_name(kind: type) -> str:
    return f"{kind.__module__.rpartition('.')[2]}.{kind.__name__}"


def result_kind(kind: Any) -> Any:
    """The `R` of a `Command[R]`."""
    return typing.get_args(kind.__orig_bases__[0])[0]


def failure(error: BaseException) -> Message:
    if isinstance(error, GeoAIError):
        return {"error": str(error), "stopped": isinstance(error, Stopped)}
    text = tr(
        "GeoAI met an unexpected error ({error}). Try again, and report it if it stays.",
        error=f"{type(error).__name__}: {error}"[:500],
    )
    return {"error": text, "stopped": False}


def outcome(kind: Any, message: Message) -> Any:
    """The value that a reply carries; or it raises the error that the reply carries."""
    if "error" in message:
        raise (Stopped if message["stopped"] else GeoAIError)(message["error"])
    return decode(kind, message["value"])
