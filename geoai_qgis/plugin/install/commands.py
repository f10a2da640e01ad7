"""Running the installer's programs, apart from QGIS's own Python and in a way that Cancel can end."""

from __future__ import annotations

import os
import queue
import re
import signal
import subprocess  # nosec B404 - the installer runs Python, pip and uv, with no shell
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Optional, Union, cast

from geoai_qgis.plugin.inherited import inherited_variables
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.host import Host
from geoai_qgis.protocol.launch import detached

Command = Sequence[Union[str, Path]]

#: These would aim pip and uv at QGIS's own Python, or hand them a key.
_FOREIGN = re.compile(r"VIRTUAL_ENV|CONDA_PREFIX|__PYVENV|PIP_(USER|TARGET|PREFIX|REQUIRE_V)|.*API_KEY$")


class CommandFailed(GeoAIError):
    """The message is the end of the program's output, less any password in an address."""


class Runner:
    def __init__(self, variables: Mapping[str, str], host: Host) -> None:
        inherited = {name: value for name, value in inherited_variables().items() if not _FOREIGN.match(name.upper())}
        self._environment = {**inherited, "PYTHONUTF8": "1", "NO_COLOR": "1", **variables}
        self._host = host

    def run(self, command: Command, on_line: Callable[[str], None] = lambda line: None) -> list[str]:
        """The lines of its output. Raises `CommandFailed` or `Stopped`."""
        self._host.check_stop()
        try:
            process = subprocess.Popen(  # nosec B603 - fixed arguments, no shell
                [str(part) for part in command],
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                **detached(),
            )
        except OSError as error:
            raise CommandFailed(str(error)) from None
        try:
            lines = self._read(cast(IO[bytes], process.stdout), on_line)
        except BaseException:
            _kill_tree(process.pid)
            raise
        finally:
            process.wait()
        if process.returncode:
            raise CommandFailed("\n".join(lines[-6:])[-700:] or f"{Path(command[0]).name}: {process.returncode}")
        return lines

    def _read(self, output: IO[bytes], on_line: Callable[[str], None]) -> list[str]:
        arrived: queue.SimpleQueue[Optional[bytes]] = queue.SimpleQueue()

        def pump() -> None:
            with output:
                for raw in output:
                    arrived.put(raw)
            arrived.put(None)

        threading.Thread(target=pump, name="GeoAI installer output", daemon=True).start()
        lines: list[str] = []
        while True:
            self._host.check_stop()
            with suppress(queue.Empty):
                raw = arrived.get(timeout=0.1)
                if raw is None:
                    return lines
                if line := re.sub(r"(?<=://)[^/\s@]+@", "***@", raw.decode("utf-8", "replace").strip()):
                    lines.append(line)
                    on_line(line)


def _kill_tree(pid: int) -> None:
    if sys.platform == "win32":
        taskkill = Path(os.environ["SYSTEMROOT"], "System32", "taskkill.exe")
        subprocess.run([taskkill, "/T", "/F", "/PID", str(pid)], capture_output=True, **detached())  # nosec B603
    else:
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
