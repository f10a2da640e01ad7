"""Make a conda-forge environment with py-rattler, which needs no conda tool."""

from __future__ import annotations

import argparse
import asyncio
import os
import sys

from rattler import Gateway, MatchSpec, Platform, RepoDataRecord, VirtualPackage, install, solve

CHANNELS = ["conda-forge"]


async def newest(package: str) -> RepoDataRecord:
    found = await Gateway().query(CHANNELS, [Platform.current()], [package], recursive=False)
    return max((record for records in found for record in records), key=lambda record: record.version)


async def create(folder: str, packages: list[str], forced: list[str], without: list[str]) -> None:
    """The `forced` packages go in unsolved. Of what they need, only the first one's list counts, less `without`."""
    as_they_are = [await newest(package) for package in forced]
    settled = {*without, *(record.name.normalized for record in as_they_are)}
    needed = [spec for record in as_they_are[:1] for spec in record.depends if spec.split()[0] not in settled]
    specs = [MatchSpec(spec) for spec in (*packages, *needed)]
    records = await solve(CHANNELS, specs, virtual_packages=VirtualPackage.detect())
    await install([*records, *as_they_are], folder, execute_link_scripts=True, show_progress=sys.stderr.isatty())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("packages", nargs="+")
    parser.add_argument("--forced", nargs="+", default=[])
    parser.add_argument("--without", nargs="+", default=[])
    asyncio.run(create(**vars(parser.parse_args())))
    os._exit(0)  # rattler's threads can outlive the interpreter and crash its shutdown
