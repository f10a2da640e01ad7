"""Keeping an answer as code."""

from __future__ import annotations

from geoai_qgis.engine import export
from geoai_qgis.engine.export.compare import first_difference
from geoai_qgis.protocol.commands.export import Compare, ConsoleScript, Inject, ProcessingScript, StandaloneScript, Text

HANDLERS = {
    ProcessingScript: lambda ask, host: Text(export.processing_script(ask.answer, ask.name, ask.history, ask.fields)),
    ConsoleScript: lambda ask, host: Text(export.console_script(ask.answer)),
    StandaloneScript: lambda ask, host: Text(export.standalone_script(ask.answer)),
    Inject: lambda ask, host: Text(export.inject(ask.program, ask.name, ask.request, ask.path)),
    Compare: lambda ask, host: Text(first_difference(ask.expected, ask.actual)),
}
