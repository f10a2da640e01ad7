"""The account of a run: its steps with their row counts, and what was noticed on the way."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from geoai_qgis.protocol.answers import Finding, StepAccount
from geoai_qgis.protocol.text import tr


@dataclass
class Account:
    on_step: Callable[[str], None] | None = None  # called with each step's text as it begins
    steps: list[StepAccount] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    current: str = ""  # the step that is running; after an error, the one that failed
    names: Mapping[int, str] = field(default_factory=dict)  # of the current step's layers, by `id`


_account: ContextVar[Account | None] = ContextVar("account", default=None)


@contextmanager
def recording(on_step: Callable[[str], None] | None = None) -> Iterator[Account]:
    account = Account(on_step)
    token = _account.set(account)
    try:
        yield account
    finally:
        _account.reset(token)


def open_account() -> Account | None:
    return _account.get()


def report(finding: Finding) -> None:
    """Keep a finding, once. Outside `recording` nothing is kept."""
    account = _account.get()
    if account is not None and finding not in account.findings:
        account.findings.append(finding)


def note(code: str, message: str) -> None:
    report(Finding(code, "note", message))


def doubt(code: str, message: str, advice: str = "") -> None:
    report(Finding(code, "doubt", message, advice))


def name_of(layer: object) -> str:
    """What the running program calls one of the current step's layers."""
    account = _account.get()
    return (account.names.get(id(layer)) if account else None) or tr("the layer")
