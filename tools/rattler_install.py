"""Make a conda-forge environment where no conda tool exists: `rattler_install.py FOLDER PACKAGE...`."""

from __future__ import annotations

import asyncio
import os
import sys

from rattler import VirtualPackage, install, solve


async def create(folder: str, packages: list[str]) -> None:
    records = await solve(["conda-forge"], packages, virtual_packages=VirtualPackage.detect())
    await install(records, folder, execute_link_scripts=True, show_progress=sys.stderr.isatty())


if __name__ == "__main__":
    asyncio.run(create(sys.argv[1], sys.argv[2:]))
    os._exit(0)  # rattler's threads can outlive the interpreter and crash its shutdown
