import http.server
import textwrap
import threading

import geopandas as gpd
import pytest
import shapely

from geoai_qgis.engine.layers import from_frames
from geoai_qgis.engine.run import run_program
from geoai_qgis.protocol.answers import Program
from geoai_qgis.protocol.host import Host
from geoai_qgis.protocol.settings import Settings

PREAMBLE = "import os, geopandas as gpd, pandas as pd, numpy as np, shapely\n"


def arrow_of(frame):
    return from_frames([("layer", frame, "")])[0].arrow(Host())


@pytest.fixture(scope="session")
def schools():
    return gpd.GeoDataFrame(
        {"name": ["Ash", "Birch", "Cedar", "Dale"], "kind": ["a", "b", "a", "b"], "pupils": [10, 20, 30, 45]},
        geometry=shapely.points([[500000 + 100 * n, 5650000 + 50 * n] for n in range(4)]),
        crs=32611,
    )


@pytest.fixture
def run(schools, tmp_path):
    """Run the body of `execute(schools)` in a real worker, without the early check of imports."""

    def run(body, *, returns="", frame=schools, host=None, settings=None, **options):
        head = f"def execute(schools){returns and ' -> ' + returns}:\n"
        code = PREAMBLE + head + textwrap.indent(textwrap.dedent(body).strip(), "    ")
        return run_program(
            Program(code),
            {"schools": arrow_of(frame)},
            settings=settings or Settings(),
            host=host or Host(),
            folder=tmp_path / "results",
            **options,
        )

    return run


@pytest.fixture
def web_server():
    """On loopback. It answers every GET with `.body` and `.status`, and keeps the `.paths` asked for."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            server.paths.append(self.path)
            self.send_response(server.status)
            self.send_header("Content-Length", str(len(server.body)))
            self.send_header("Location", server.address + "/elsewhere")
            self.end_headers()
            self.wfile.write(server.body)

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.paths, server.body, server.status = [], b"", 200
        server.address = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
