"""The operating system's sandbox around a worker. Each platform's module has the same `confine`."""

from __future__ import annotations

import sys

from geoai_qgis.protocol.jobs import Job, Protection
from geoai_qgis.worker.confine import selftest
from geoai_qgis.worker.confine.environment import environment_folders, forget_unreadable_folders

if sys.platform == "win32":
    from geoai_qgis.worker.confine import windows as _platform
elif sys.platform == "darwin":
    from geoai_qgis.worker.confine import macos as _platform
else:
    from geoai_qgis.worker.confine import linux as _platform


def confine(job: Job) -> Protection:
    """Shut this process in for good, and report what is then really blocked."""
    forget_unreadable_folders()
    mechanism = _platform.confine([*environment_folders(), *job.inputs.values()], str(job.scratch.own), job.limits)
    return Protection(mechanism, selftest.blocked(job.scratch))
