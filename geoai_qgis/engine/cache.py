"""Answers that came out `ok`, kept so that the same request needs no model. Several processes may share the cache."""

from __future__ import annotations

import hashlib
import json
import shutil
import sqlite3
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Optional, TypeVar

import diskcache
from diskcache.core import MODE_RAW

from geoai_qgis.engine.form import Draft
from geoai_qgis.protocol.answers import Finding, Relation
from geoai_qgis.protocol.codec import Malformed, decode, encode
from geoai_qgis.protocol.home import home
from geoai_qgis.protocol.plans import Plan

VERSION = 1
MOST_BYTES = 64 * 2**20

T = TypeVar("T")


@dataclass(frozen=True)
class Entry:
    key: str
    tag: str  # shared by the answers about one layer
    draft: Draft


@dataclass(frozen=True)
class _Stored:
    plan: Optional[Plan]  # noqa: UP045 (the codec reads this spelling)
    code: str
    relation: Relation
    findings: tuple[Finding, ...] = ()


class _TextOnly(diskcache.Disk):
    """diskcache unpickles what it finds, and opens and deletes the files that its rows name. This does neither."""

    def get(self, key: Any, raw: bool) -> Any:
        return key

    def store(self, value: str, read: bool, key: Any = None) -> tuple[int, int, None, str]:
        return 0, MODE_RAW, None, value

    def fetch(self, mode: int, filename: str | None, value: Any, read: bool) -> str | None:
        return value if mode == MODE_RAW and isinstance(value, str) else None

    def remove(self, file_path: str) -> None:
        pass


def digest(*parts: Any) -> str:
    """A key for `parts`: dataclasses and JSON values."""
    return hashlib.sha256(json.dumps(encode(parts), sort_keys=True, default=str).encode()).hexdigest()


def recall(key: str) -> Draft | None:
    try:
        stored = decode(_Stored, json.loads(_use(lambda cache: cache.get(key)) or "null"))
    except (ValueError, Malformed, RecursionError):
        return None
    return Draft(stored.plan or stored.code, stored.relation, stored.findings)


def remember(entry: Entry) -> None:
    draft = entry.draft
    plan, code = (None, draft.answer) if isinstance(draft.answer, str) else (draft.answer, "")
    text = json.dumps(encode(_Stored(plan, code, draft.relation or "new", draft.findings)))
    _use(lambda cache: cache.set(entry.key, text, tag=entry.tag))


def forget(key: str) -> None:
    _use(lambda cache: cache.delete(key))


def forget_tagged(tag: str) -> None:
    _use(lambda cache: cache.evict(tag))


def forget_all() -> None:
    _use(lambda cache: cache.clear())


def _use(action: Callable[[diskcache.Cache], T]) -> T | None:
    """A damaged cache is rebuilt, and one that is busy or cannot be written is done without."""
    folder = home() / "cache" / f"answers-{VERSION}"
    for _ in range(2):
        try:
            with _open(folder) as cache:
                return action(cache)
        except (diskcache.Timeout, OSError):
            break
        except (sqlite3.Error, ValueError, TypeError, KeyError) as error:
            if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_FULL")):
                break
            shutil.rmtree(folder, ignore_errors=True)
    return None


def _open(folder: Path) -> diskcache.Cache:
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    return diskcache.Cache(str(folder), timeout=5, disk=_TextOnly, size_limit=MOST_BYTES)
