"""Layers go through the real engine and its worker, and come back as the dock would show them."""

import os
from dataclasses import dataclass, replace

import pytest

from geoai_qgis.plugin.client import EngineClient
from geoai_qgis.plugin.layers import Snapshot, open_output
from geoai_qgis.protocol.answers import Answer, Input, Program
from geoai_qgis.protocol.commands.chat import Run
from geoai_qgis.protocol.host import Host
from geoai_qgis.protocol.settings import Limits, Settings


class Face(Host):
    def __init__(self, snapshot):
        super().__init__()
        self.snapshot, self.fetched = snapshot, []

    def fetch_rows(self, wanted):
        if not wanted.survey:
            self.fetched.append(wanted)
        return self.snapshot.fetch_rows(wanted, self)

    def allow_unconfined(self, proposal):
        return True


@dataclass
class Trip:
    answer: Answer
    fetched: list

    @property
    def layers(self):
        if not self.answer.outputs:
            pytest.fail(self.answer.message)
        return [open_output(output) for output in self.answer.outputs]

    @property
    def layer(self):
        (layer,) = self.layers
        return layer

    @property
    def value(self):
        if not self.answer.outputs:
            pytest.fail(self.answer.message)
        return self.answer.outputs[0].value

    @property
    def codes(self):
        return {finding.code for finding in self.answer.findings}


@pytest.fixture(scope="session")
def layers_engine(tmp_path_factory):
    client = EngineClient(os.environ["GEOAI_PYTHON"], {"GEOAI_HOME": str(tmp_path_factory.mktemp("home"))})
    yield client
    client.close()


@pytest.fixture
def send(layers_engine, project, tmp_path):
    """Run `return <result>` on a layer, or on one input of a snapshot. The frame is called `rows`."""

    def run(layer, result="rows", which=0, memory_mb=0):
        snapshot = layer if isinstance(layer, Snapshot) else Snapshot([layer], project)
        spec, face = snapshot.specs[which], Face(snapshot)
        program = Program(f"def execute(rows):\n    return {result}\n", (Input("rows", "rows"),))
        setting = replace(snapshot.project, results=str(tmp_path / "results"))
        command = Run(program, (spec,), setting, Settings(limits=Limits(memory_mb=memory_mb)))
        return Trip(layers_engine.call(command, face), face.fetched)

    return run
