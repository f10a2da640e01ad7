"""What a model was taught for this job: a low-rank adapter (LoRA) that `tools/adapter` trains.

It is added to the weights as they are imported. So it costs no time in a request, and works in any Ollama.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from geoai_qgis.engine.models.faults import ModelFault
from geoai_qgis.protocol.text import tr

ADAPTERS = Path(__file__).with_name("adapters")
PIECE = 1 << 22  # bytes
LONGEST_HEADER = 1 << 24


def adapted(weights: Path, adapter: Path) -> Iterator[bytes]:
    """A safetensors file with the adapter added, in pieces. It keeps its size.

    The adapter gives three lists for a tensor. Its change is the sum of `scale[n]` times `up[n]` times `down[n]`.
    """
    changes = json.loads(adapter.read_bytes())["tensors"]
    with weights.open("rb") as file:
        size = file.read(8)
        length = min(int.from_bytes(size, "little"), LONGEST_HEADER)
        header = _header(file.read(length), changes, weights.stat().st_size - 8 - length)
        yield size + json.dumps(header, separators=(",", ":")).encode().ljust(length)
        for name in sorted(changes, key=lambda name: header[name]["data_offsets"]):
            start, stop = (8 + length + offset for offset in header[name]["data_offsets"])
            yield from _up_to(file, start)
            weight = (np.frombuffer(file.read(stop - start), "<u2").astype(np.uint32) << 16).view(np.float32)
            up, scale, down = (np.array(changes[name][part], np.float32) for part in ("up", "scale", "down"))
            yield (weight + (up.T * scale @ down).ravel()).astype("<f2").tobytes()
        yield from _up_to(file, weights.stat().st_size)


def _header(text: bytes, changes: dict[str, Any], data_bytes: int) -> dict[str, Any]:
    try:
        header = json.loads(text)
        for name, change in changes.items():
            tensor, shape = header[name], [len(change["up"][0]), len(change["down"][0])]
            if (tensor["dtype"], tensor["shape"]) != ("BF16", shape) or tensor["data_offsets"][1] > data_bytes:
                raise ValueError(name)
            tensor["dtype"] = "F16"  # bfloat16 would round much of the change away
    except (ValueError, KeyError, TypeError):
        raise ModelFault(tr("the downloaded weights are damaged, or not those of this model")) from None
    return dict(header)


def _up_to(file: BinaryIO, stop: int) -> Iterator[bytes]:
    while piece := file.read(min(PIECE, stop - file.tell())):
        yield piece
