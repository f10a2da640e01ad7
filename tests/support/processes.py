"""Looking at the processes that a test started, through Linux's /proc."""

import time
from pathlib import Path


def _status(pid):
    """The state letter and the parent, or None for a process that is gone."""
    try:
        state, parent = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[:2]
    except (FileNotFoundError, ProcessLookupError):
        return None
    return state, int(parent)


def running(pid):
    status = _status(pid)
    return status is not None and status[0] != "Z"


def descendants(pid):
    """Parents come before their children."""
    statuses = {int(path.name): _status(path.name) for path in Path("/proc").iterdir() if path.name.isdigit()}
    found = [pid]
    for parent in found:
        found += [child for child, status in statuses.items() if status and status[1] == parent]
    return found[1:]


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()
