"""Many requests through one engine, to show that memory, processes and open files do not grow. Linux only.

    python -m benchmarks.soak [REQUESTS]

The plugin's client drives the real engine, litellm and workers on the sample town. A scripted loopback server stands
in for the model. Each round of six requests has a plan, a cached answer, a retry, a figure, a crash and a Stop.
"""

from __future__ import annotations

import dataclasses
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from geoai_qgis.engine.sample import write_town
from geoai_qgis.plugin.client import EngineClient
from geoai_qgis.protocol.answers import Answer
from geoai_qgis.protocol.commands.chat import Ask
from geoai_qgis.protocol.errors import Stopped
from geoai_qgis.protocol.host import Host, Progress
from geoai_qgis.protocol.layers import Field, LayerSpec, Project, Source
from tests.support.model_server import ModelServer
from tests.support.processes import descendants

ROUND = 6
_WARM_UP_ROUNDS = 3
_MOST_MEMORY_GROWTH = 1.05


@dataclasses.dataclass(frozen=True)
class Use:
    """Of the engine and its descendants, with this process's own files and threads added."""

    requests: int
    memory_mb: int
    processes: int
    open_files: int
    threads: int
    temporary_files: int
    slowest_stop_ms: int = 0


class _StopsAtFirstStep(Host):
    pressed = 0.0

    def progress(self, progress: Progress) -> None:
        if "copy" in progress.text.lower():
            self.pressed = time.monotonic()
            self.stop.set()


def soak(requests: int, folder: Path, every: int) -> Iterator[Use]:
    """Yields the use after every `every` rounds."""
    schools = next(path for path in write_town(folder / "town") if path.stem == "schools")
    layer = LayerSpec(
        "schools", "schools", "1", "point", 14, (Field("school", "text"),), "EPSG:4326", source=Source(str(schools))
    )
    (temporary := folder / "temporary").mkdir()
    client = EngineClient(sys.executable, {"GEOAI_HOME": str(folder / "home"), "TMPDIR": str(temporary)})
    answers: list[Answer] = []
    with ModelServer() as server:

        def ask(request: str, *replies: object, host: Host | None = None) -> str:
            server.script(*replies)
            command = Ask(request, (layer,), Project(results=str(folder / "results")), server.settings())
            try:
                answer = client.call(dataclasses.replace(command, again=bool(replies)), host)
            except Stopped:
                return "stopped"
            answers.append(answer)
            return "cached" if answer.cached else answer.status

        slowest_stop = 0.0
        try:
            for number in range(1, requests // ROUND + 1):
                plan = {"steps": [{"op": "buffer", "layer": "schools", "distance": f"{number} m", "name": "zones"}]}
                endless = "from geoai_qgis import operations as ops; ops.copy(schools); sum(range(10**15))"
                statuses = [
                    ask(f"Buffer the schools by {number} m", plan),
                    ask(f"Buffer the schools by {number} m"),
                    ask("Count the schools", _code("return 1 / 0"), _code("return len(schools)")),
                    ask("Plot the schools", _code("return schools.plot()")),
                    ask("List the schools", _code("import os; os._exit(3)")),
                    ask("Show the schools", _code(endless), host=(stopper := _StopsAtFirstStep())),
                ]
                slowest_stop = max(slowest_stop, time.monotonic() - stopper.pressed)
                if statuses != ["ok", "cached", "ok", "ok", "failed", "stopped"]:
                    raise RuntimeError(f"round {number} came to {[(a.status, a.message, a.findings) for a in answers]}")
                server.requests.clear()
                answers.clear()
                if number in (*range(_WARM_UP_ROUNDS, number + 1, every), requests // ROUND):
                    use = _settled_use(client, number * ROUND, temporary)
                    yield dataclasses.replace(use, slowest_stop_ms=round(slowest_stop * 1000))
        finally:
            client.close()


def growth(first: Use, last: Use) -> list[str]:
    counts = ("processes", "open_files", "threads", "temporary_files")
    grown = [name for name in counts if getattr(last, name) > getattr(first, name)]
    return grown + ["memory_mb"] * (last.memory_mb > first.memory_mb * _MOST_MEMORY_GROWTH)


def _code(body: str) -> str:
    return f"```python\ndef execute(schools):\n    {body}\n```"


def _settled_use(client: EngineClient, requests: int, temporary: Path) -> Use:
    """The stopped worker is being replaced for a moment after the last request."""
    previous = None
    while True:
        time.sleep(0.5)
        try:
            use = _use(client.pid or 0, requests, temporary)
        except (FileNotFoundError, ProcessLookupError):
            continue
        if use == previous:
            return use
        previous = use


def _use(engine: int, requests: int, temporary: Path) -> Use:
    family = [engine, *descendants(engine)]
    pages = sum(int(Path(f"/proc/{pid}/statm").read_text().split()[1]) for pid in family)

    def count(what: str) -> int:
        return sum(len(os.listdir(f"/proc/{pid}/{what}")) for pid in [os.getpid(), *family])

    megabytes = pages * os.sysconf("SC_PAGE_SIZE") >> 20
    return Use(requests, megabytes, len(family), count("fd"), count("task"), len(list(temporary.rglob("*"))))


def main() -> int:
    uses = []
    print(*(field.name for field in dataclasses.fields(Use)), sep="\t")
    with tempfile.TemporaryDirectory() as folder:
        for use in soak(int(sys.argv[1]) if sys.argv[1:] else 300, Path(folder), every=10):
            print(*dataclasses.astuple(use), sep="\t", flush=True)
            uses.append(use)
    grown = growth(uses[0], uses[-1])
    print("Grew:", ", ".join(grown) or "nothing")
    return int(bool(grown))


if __name__ == "__main__":
    sys.exit(main())
