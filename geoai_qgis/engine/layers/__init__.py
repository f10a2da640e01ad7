"""Layers in and out of the engine: read lazily, described and converted once, and stored when a run has made them."""

from geoai_qgis.engine.layers.converted import process_folder
from geoai_qgis.engine.layers.excerpts import excerpts
from geoai_qgis.engine.layers.frames import read_arrow
from geoai_qgis.engine.layers.layer import Layer
from geoai_qgis.engine.layers.memory import TooLarge
from geoai_qgis.engine.layers.opening import from_files, from_frames, from_specs, read_table
from geoai_qgis.engine.layers.outputs import store_output

__all__ = [
    "Layer",
    "TooLarge",
    "excerpts",
    "from_files",
    "from_frames",
    "from_specs",
    "process_folder",
    "read_arrow",
    "read_table",
    "store_output",
]
