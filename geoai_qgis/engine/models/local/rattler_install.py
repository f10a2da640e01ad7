"""Installs a conda-forge package with no conda tool: `python rattler_install.py PREFIX PACKAGE`.

It is a process of its own so that Stop can end it.
"""

from __future__ import annotations

import asyncio
import os
import sys
import tempfile
from pathlib import Path

from rattler import Gateway, VirtualPackage, install, solve


async def create(prefix: Path, package: str) -> None:
    with tempfile.TemporaryDirectory(dir=prefix.parent, ignore_cleanup_errors=True) as cache:
        gateway = Gateway(cache_dir=Path(cache, "index"))
        records = await solve(["conda-forge"], [package], gateway, virtual_packages=VirtualPackage.detect())
        await install(records, prefix, cache_dir=Path(cache, "packages"), show_progress=False)


if __name__ == "__main__":
    asyncio.run(create(Path(sys.argv[1]), sys.argv[2]))
    os._exit(0)  # rattler's threads can crash an interpreter that is shutting down
