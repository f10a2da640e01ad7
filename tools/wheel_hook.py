"""Put the templates and the compiled translations inside the wheel's package."""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Resources(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # the package finds them beside it in the checkout
            return
        sys.path.insert(0, self.root)
        from tools.package import NAME, resources

        self._staging = tempfile.TemporaryDirectory()  # removed when the build ends
        for name, content in resources().items():
            path = Path(self._staging.name, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
            build_data["force_include"][str(path)] = f"{NAME}/{name}"
