"""Chats inside the project file. Reading them runs nothing."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

from qgis.core import QgsProject

from geoai_qgis.plugin.chat import PROJECT_ENTRY
from geoai_qgis.plugin.chat.turns import Chat
from geoai_qgis.protocol.codec import Malformed, decode
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.text import tr

VERSION = 1


class Unreadable(GeoAIError):
    """The project's chats must be left as they are."""


@dataclass(frozen=True)
class _Stored:
    version: int
    chats: tuple[Chat, ...]  # the one that was open comes last


def read_chats(project: QgsProject) -> tuple[Chat, ...]:
    text, _found = project.readEntry(*PROJECT_ENTRY)
    if not text:
        return ()
    try:
        document = json.loads(text)
        if document["version"] > VERSION:
            raise Unreadable(
                tr(
                    "This project's chats were saved by a newer GeoAI Chat. Update the plugin to read them. "
                    "They are left as they are, and new chats will not be saved in this project."
                )
            )
        stored = decode(_Stored, document)
    except (ValueError, TypeError, KeyError, RecursionError, Malformed):
        raise Unreadable(
            tr(
                "This project's chats are damaged. They are left as they are, and new chats will not be saved in "
                "this project. To start afresh, choose Delete All Chats in the Earlier Chats menu."
            )
        ) from None
    marked = (replace(chat, turns=tuple(replace(t, from_project=True) for t in chat.turns)) for chat in stored.chats)
    return tuple(chat.with_paths(project.readPath) for chat in marked)


def write_chats(project: QgsProject, chats: Sequence[Chat]) -> None:
    """Paths are written as the project writes its layers', so they follow it to another folder."""
    kept = tuple(_without_exchanges(chat).with_paths(project.writePath) for chat in chats if chat.turns)
    if kept:  # `vars` gives what `encode` would, several times as fast, and saving holds up the window
        project.writeEntry(*PROJECT_ENTRY, json.dumps(_Stored(VERSION, kept), default=vars))
    elif project.readEntry(*PROJECT_ENTRY)[1]:
        project.removeEntry(*PROJECT_ENTRY)


def _without_exchanges(chat: Chat) -> Chat:
    """Prompts describe layers and quote values, and a project file gets passed around."""
    return replace(chat, turns=tuple(replace(turn, answer=replace(turn.answer, exchanges=())) for turn in chat.turns))
