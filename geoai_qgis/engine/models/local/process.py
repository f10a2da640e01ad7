"""A program that cannot outlive the engine."""

from __future__ import annotations

import os
import re
import subprocess  # nosec B404: it starts Ollama and the conda tools, with no shell
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path


class Tethered:
    def __init__(self, command: Sequence[str | Path], log: Path, variables: Mapping[str, str]) -> None:
        self._log = log
        environment = {name: value for name, value in os.environ.items() if not re.search("API_KEY$", name)}
        with log.open("wb") as output:
            self._tether = subprocess.Popen(  # nosec B603: the command is the engine's own
                [sys.executable, "-I", "-S", Path(__file__).with_name("tether.py"), *command],
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                env={**environment, **variables},
                start_new_session=True,  # a signal to the engine's group must leave the tether to do its work
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )

    @property
    def status(self) -> int | None:
        """None while it runs."""
        return self._tether.poll()

    def last_words(self) -> str:
        return " ".join(self._log.read_text(encoding="utf-8", errors="replace").splitlines()[-3:])[-400:]

    def end(self) -> None:
        if self._tether.stdin:
            self._tether.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self._tether.wait(0.7)  # Stop must not wait longer, and the tether finishes by itself
