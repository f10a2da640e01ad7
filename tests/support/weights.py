"""A safetensors file of a few numbers, and an adapter for it."""

import json

import numpy as np

TENSORS = {"first": [[1.0, -2.0]], "changed": [[0.5, 1.0, -1.0], [2.0, 0.0, 4.0]], "last": [[0.25] * 3_000_000]}
CHANGE = {"up": [[1, 2], [0, -1]], "scale": [2**-10, 0.5], "down": [[1, 0, 3], [0, 2, 0]]}


def safetensors(tensors=TENSORS):
    header, data = {"__metadata__": {"format": "pt"}}, b""
    for name, rows in tensors.items():
        numbers = np.array(rows, np.float32)
        bfloat16 = (numbers.view(np.uint32) >> 16).astype("<u2").tobytes()
        offsets = [len(data), len(data) + len(bfloat16)]
        header[name], data = {"dtype": "BF16", "shape": numbers.shape, "data_offsets": offsets}, data + bfloat16
    text = json.dumps(header, separators=(",", ":"), sort_keys=True).encode()
    return len(text).to_bytes(8, "little") + text + data


def tensors_in(content):
    length = int.from_bytes(content[:8], "little")
    header, data, tensors = json.loads(content[8 : 8 + length]), content[8 + length :], {}
    for name in header.keys() - {"__metadata__"}:
        bits = np.frombuffer(data[slice(*header[name]["data_offsets"])], "<u2")
        numbers = bits.view("<f2") if header[name]["dtype"] == "F16" else (bits.astype("<u4") << 16).view("<f4")
        tensors[name] = numbers.reshape(header[name]["shape"]).tolist()
    return tensors


def write_adapter(path):
    path.write_text(json.dumps({"version": 1, "tensors": {"changed": CHANGE}}))
    return path
