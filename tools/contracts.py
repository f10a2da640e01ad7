"""An import-linter contract that names what may be imported, where the built-in ones name what may not."""

from __future__ import annotations

import sys
from typing import Any

from grimp import ImportGraph
from importlinter import Contract, ContractCheck, fields, output


class StandardLibrary(Contract):
    """`modules` import only each other, the standard library, the root package itself and what `also` lists."""

    modules: Any = fields.ListField(subfield=fields.StringField())
    also: Any = fields.ListField(subfield=fields.StringField(), required=False)

    def check(self, graph: ImportGraph, verbose: bool, **options: Any) -> ContractCheck:
        allowed = tuple(f"{name}." for name in (*self.modules, *(self.also or ()), *sys.stdlib_module_names))
        strays = sorted(
            f"{importer} -> {imported}"
            for package in self.modules
            for importer in {package} | graph.find_descendants(package)
            for imported in graph.find_modules_directly_imported_by(importer)
            if not f"{imported}.".startswith(allowed) and imported != package.partition(".")[0]
        )
        return ContractCheck(kept=not strays, metadata={"strays": strays})

    def render_broken_contract(self, check: ContractCheck) -> None:
        for stray in check.metadata["strays"]:
            output.print_error(stray)
