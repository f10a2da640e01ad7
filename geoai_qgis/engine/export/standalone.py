"""A GeoPandas script that needs neither QGIS nor this package."""

from __future__ import annotations

import re

from geoai_qgis import operations
from geoai_qgis.engine.export.writing import program_of, render
from geoai_qgis.operations.definition import IMPORT
from geoai_qgis.protocol.answers import Answer
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.saved import results_of
from geoai_qgis.protocol.text import tr

_OPERATIONS = re.compile(rf"^{IMPORT}[ \t]*(#.*)?(\n|\Z)", re.MULTILINE)
_FUTURE = re.compile(r"^from __future__ import .*\n", re.MULTILINE)


def own_parts(code: str) -> tuple[str, str]:
    """The source of the operations that the code uses, and the code without its import of them.

    Neither holds a `__future__` import: the file that they go into starts with its own.
    """
    source = operations.source_of(code) if _OPERATIONS.search(code) else ""
    if re.search(r"^\s*(from|import) geoai_qgis", _OPERATIONS.sub("", code), re.MULTILINE):
        raise GeoAIError(tr("The code can only be exported if it imports GeoAI with: {line}", line=IMPORT))
    return _FUTURE.sub("", source).strip(), _FUTURE.sub("", _OPERATIONS.sub("", code)).strip()


def standalone_script(answer: Answer) -> str:
    program = program_of(answer)
    source, code = own_parts(program.code)
    name = next((output.name for output in results_of(answer)), "result")
    return render("standalone", request=answer.request, program=program, operations=source, code=code, name=name)
