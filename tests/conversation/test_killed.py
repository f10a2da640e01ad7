"""The engine is killed while it writes a result."""

import os
import signal
import sys
import time
from pathlib import Path

import pytest

from geoai_qgis.plugin.client import EngineClient
from geoai_qgis.protocol.answers import Input, Program
from geoai_qgis.protocol.commands.chat import Run
from geoai_qgis.protocol.drafts import ABANDONED_SECONDS
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.host import Host
from geoai_qgis.protocol.layers import LayerSpec, Project, Source
from geoai_qgis.protocol.settings import Settings
from tests.support import village
from tests.support.processes import descendants, eventually, running

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it looks at processes through /proc")


def test_no_half_written_layer_appears_and_the_next_engine_clears_up(tmp_path, geoai_home):
    source, results = tmp_path / "schools.gpkg", tmp_path / "results"
    village.schools().to_file(source)
    before, client, family = source.read_bytes(), EngineClient(sys.executable), []

    def copies(count):
        code = f"def execute(schools):\n    return schools.loc[schools.index.repeat({count})]"
        layer = LayerSpec("id", "schools", "1", "point", 6, source=Source(str(source)))
        return Run(Program(code, (Input("schools", "schools"),)), (layer,), Project(results=str(results)), Settings())

    class Killer(Host):
        def progress(self, progress):
            if progress.stage == "save":
                family.extend(descendants(client.pid))
                assert eventually(lambda: any(results.glob(".*/*.gpkg")))
                os.kill(client.pid, signal.SIGKILL)

    try:
        with pytest.raises(GeoAIError, match="stopped unexpectedly"):
            client.call(copies(50_000), Killer())
        (draft,) = results.iterdir()
        (scratch,) = geoai_home.rglob("scratch-*")
        assert draft.name.startswith(".") and eventually(lambda: not any(map(running, family)))

        os.utime(draft, (time.time() - ABANDONED_SECONDS - 1,) * 2)
        (output,) = client.call(copies(1)).outputs
    finally:
        client.close()
    assert (output.rows, list(results.glob("*.gpkg"))) == (6, [Path(output.path)])
    assert (draft.exists(), scratch.exists(), source.read_bytes()) == (False, False, before)
