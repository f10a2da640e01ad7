"""Running a program in a confined worker, and reading code before that."""

from geoai_qgis.engine.run.code import read_code
from geoai_qgis.engine.run.report import RunReport
from geoai_qgis.engine.run.runner import protection, run_program, warm_up
from geoai_qgis.protocol.jobs import Protection, RunError

__all__ = ["Protection", "RunError", "RunReport", "protection", "read_code", "run_program", "warm_up"]
