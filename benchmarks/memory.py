"""The memory of a process's descendants over time, read from outside so that every contender is measured alike."""

from __future__ import annotations

import os
import threading
import time
from pathlib import Path

from tests.support.processes import descendants

_SECONDS_APART = 0.02
_SAMPLES_A_CENSUS = 10


class MemoryMeter:
    """Sums resident memory that no file backs. Mapped files are left out, as the system's file cache is. Linux only."""

    def __init__(self, pid: int) -> None:
        self._samples: list[tuple[float, float]] = []
        threading.Thread(target=self._watch, args=(pid,), daemon=True).start()

    def at(self, moment: float) -> float:
        """Megabytes, just before a moment of `time.monotonic`."""
        return [megabytes for taken, megabytes in self._samples if taken <= moment][-1]

    def peak(self, start: float, end: float) -> float:
        return max([self.at(start), *(megabytes for taken, megabytes in self._samples if start <= taken <= end)])

    def _watch(self, pid: int) -> None:
        while Path(f"/proc/{pid}").exists():
            family = descendants(pid)
            for _ in range(_SAMPLES_A_CENSUS):
                self._samples.append((time.monotonic(), sum(map(_megabytes, family))))
                time.sleep(_SECONDS_APART)


def _megabytes(pid: int) -> float:
    try:
        _, resident, of_files = map(int, Path(f"/proc/{pid}/statm").read_text().split()[:3])
    except OSError:
        return 0.0
    return (resident - of_files) * os.sysconf("SC_PAGE_SIZE") / 2**20
