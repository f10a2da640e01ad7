"""Train the adapter from `lessons/`, which takes 45 minutes on two cores and needs 11 GB of memory."""

from __future__ import annotations

import argparse
import hashlib
import json
import random
from pathlib import Path

import torch
from huggingface_hub import snapshot_download
from tokenizers import Tokenizer

from geoai_qgis.protocol.local_models import candidates
from tools.adapter.batches import in_batches, read_lessons
from tools.adapter.network import Network
from tools.adapter.training import train

HERE = Path(__file__).resolve().parent
LIST = HERE.parent.parent / "geoai_qgis" / "protocol" / "local_models.json"
ADAPTERS = LIST.parent.parent / "engine" / "models" / "local" / "adapters"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weights", help="a folder with SmolLM2's files; else they are downloaded")
    (model,) = candidates("local:smollm2")
    files = ["config.json", "tokenizer.json", "model.safetensors"]
    folder = Path(parser.parse_args().weights or snapshot_download("/".join(model.repository), allow_patterns=files))
    tokenizer, chance = Tokenizer.from_file(str(folder / "tokenizer.json")), random.Random(0)
    torch.manual_seed(0)
    lessons = [read_lessons(path, tokenizer) for path in sorted((HERE / "lessons").glob("*.tsv"))]
    batches = [batch for of_one_kind in lessons for batch in in_batches(of_one_kind, chance)]
    chance.shuffle(batches)
    network = Network(folder)
    for step, loss in enumerate(train(network, batches), 1):
        print(f"{step} of {len(batches)}: {loss:.2f}", flush=True)
    written = json.dumps({"version": 1, "tensors": network.adapter()}, separators=(",", ":")).encode()
    (ADAPTERS / model.adapter).write_bytes(written)
    digest = hashlib.sha256(written).hexdigest()  # under its old tag, Ollama would go on with the weights that it has
    LIST.write_bytes(LIST.read_bytes().replace(model.tag.encode(), f"{model.tag[:-8]}{digest[:8]}".encode()))


if __name__ == "__main__":
    main()
