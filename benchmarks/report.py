"""The figures of one run as two Markdown tables: the workloads, and the targets."""

from __future__ import annotations

import os
import platform
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import geometric_mean, median

from benchmarks.workloads import HUGE, LARGE

Row = tuple[str, str, str, bool]


def report(found: dict) -> str:
    runs = {
        who: {(run["workload"], run["size"]): run for run in found.get(who, ())} for who in ("geoai", "native", "plain")
    }
    targets = [
        (measure, target, figure, "met" if met else "**missed**")
        for measure, target, figure, met in (*_comparisons(runs), *_waiting(found))
    ]
    parts = [_machine(), _table(("Measure", "Target", "Measured", ""), targets)]
    if runs["geoai"]:
        heads = ("Workload", "Features", "Before Run", "GeoAI", "Native", "Plain", "GeoAI MB", "Plain MB", "Stall ms")
        parts.append(_table(heads, _workloads(runs)))
        parts.append(f"At rest: the engine and its workers {found['resting_mb']:.0f} MB.")
    if found.get("cached") == []:
        parts.append("The cached request was skipped: there is no ../shared/data/calgary.")
    return "\n\n".join(parts)


def _seconds(run: dict) -> float:
    return run["end"] - run["start"]


def _whole(run: dict) -> float:
    return _seconds(run) + run["before_run"]


def _workloads(runs: dict) -> Iterator[tuple[str, ...]]:
    for (name, size), ours in runs["geoai"].items():
        native, plain = runs["native"].get((name, size)), runs["plain"].get((name, size))
        yield (
            name,
            f"{size:,}",
            f"{ours['before_run']:.2f}",
            *(f"{_seconds(run):.2f}" if run else "" for run in (ours, native, plain)),
            *(f"{run['mb']:.0f}" if run else "" for run in (ours, plain)),
            f"{ours['stall'] * 1000:.0f}",
        )


def _worst(ratios: dict[tuple[str, int], float], pick=max) -> str:
    name, size = case = pick(ratios, key=ratios.get)
    return f"{ratios[case]:.2f} ({name}, {size:,})"


def _comparisons(runs: dict) -> Iterator[Row]:
    ours, native, plain = runs["geoai"], runs["native"], runs["plain"]
    if gains := {case: _seconds(run) / _seconds(ours[case]) for case, run in native.items() if case[1] == LARGE}:
        mean = geometric_mean(gains.values())
        figure = f"{mean:.2f} times as fast; least {_worst(gains, min)}"
        met = mean >= 3 and min(gains.values()) >= 1
        yield f"Against native QGIS at {LARGE:,}, geometric mean", "3 times as fast, slower on none", figure, met
    for size in sorted({size for _, size in plain}):
        # A smaller layer is read while it is described, so there the time before Run has to count.
        span, note = (_seconds, "") if size >= LARGE else (_whole, ", time before Run included")
        times = {case: span(ours[case]) / _seconds(run) for case, run in plain.items() if case[1] == size}
        figure = f"{geometric_mean(times.values()):.2f} times the time; most {_worst(times)}"
        yield f"Against the plain script at {size:,}{note}", "no slower", figure, max(times.values()) <= 1
    if plain:
        peaks = {case: ours[case]["mb"] / run["mb"] for case, run in plain.items()}
        yield "Peak memory against the plain script", "1.5 times", f"most {_worst(peaks)}", max(peaks.values()) <= 1.5
    if tenths := {(name, size): ours[name, size // 10] for name, size in ours if (name, size // 10) in ours}:
        for what, amount in (("time", _whole), ("memory", lambda run: run["mb"])):
            growth = {case: amount(ours[case]) / amount(tenth) for case, tenth in tenths.items()}
            yield f"Ten times the features: {what}", "12 times", f"most {_worst(growth)}", max(growth.values()) <= 12
    if ours:
        calls = {run["calls"] for run in ours.values()}
        yield "Model calls for a request that works first time", "1", ", ".join(map(str, sorted(calls))), calls == {1}


def _waiting(found: dict) -> Iterator[Row]:
    if second := found.get("second"):
        figure = "; ".join(second["readings"]) or f"none; {_whole(second):.2f} s in all at {second['size']:,}"
        yield "A second request on the same layers", "no conversion or description", figure, not second["readings"]
    if cached := found.get("cached"):
        times, calls = sorted(map(_seconds, cached)), sum(run["calls"] for run in cached)
        figure = (
            f"{median(times):.2f} s, median of {len(times)} (longest {times[-1]:.2f}), "
            f"after {median(run['before_run'] for run in cached):.2f} s before Run; {calls} model calls"
        )
        yield "A cached request on Calgary, Run to layer", "0.3 s", figure, median(times) <= 0.3 and not calls
    if stalls := found.get("stall"):
        if found["geoai"]:
            stalls = {"workloads": max(run["stall"] for run in found["geoai"]), **stalls}
        figure = ", ".join(f"{name} {seconds * 1000:.0f} ms" for name, seconds in stalls.items())
        yield "Longest stall of the main thread", "100 ms", figure, max(stalls.values()) <= 0.1
    start = found["start"]
    figure = f"{start['seconds'] * 1000:.0f} ms; {start['processes']} processes"
    yield (
        "Added to QGIS's start",
        "50 ms; no engine yet",
        figure,
        0 < start["seconds"] <= 0.05 and not start["processes"],
    )
    if seen := found.get("describe"):
        says_so = "from a sample" in seen["prompt"]
        figure = f"{seen['seconds']:.2f} s; the prompt {'says' if says_so else 'does not say'} that it is a sample"
        met = seen["seconds"] <= 1 and (says_so or seen["size"] < HUGE)
        yield f"Describing {seen['size']:,} features", "1 s", figure, met


def _table(heads: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (heads, ("---",) * len(heads), *rows))


def _machine() -> str:
    from qgis.core import Qgis

    names = (line for line in Path("/proc/cpuinfo").read_text().splitlines() if line.startswith("model name"))
    processor = next(names, "").partition(": ")[2] or platform.machine()
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    return f"{processor}, {len(os.sched_getaffinity(0))} cores, {memory:.0f} GB, Linux, QGIS {Qgis.version()}."
