"""A Llama network with frozen weights and a low-rank adapter (LoRA), written for training on a few CPU cores.

The frozen products are what takes the time. Forwards they run in bfloat16 on weights that oneDNN has packed, and
backwards in 8-bit integers.
"""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from torch import Tensor, nn
from torch.nn import functional

RANK, SCALE = 4, 8.0
FROZEN_LAYERS = 8  # the lowest get no adapter, which spares their backward pass
#: The matrices of a layer. Those that read the same input are multiplied as one.
MATRICES = (
    ("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
    ("self_attn.o_proj",),
    ("mlp.gate_proj", "mlp.up_proj"),
    ("mlp.down_proj",),
)


def in_8_bits(matrix: Tensor, axis: int) -> tuple[Tensor, Tensor]:
    factor = 126 / torch.maximum(matrix.amax(axis, keepdim=True), -matrix.amin(axis, keepdim=True)).clamp_min(1e-20)
    return (matrix * factor).round_().to(torch.int8), 1 / factor.float()


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: Tensor, matrix: Matrix) -> Tensor:
        context.matrix = matrix
        return torch.ops.mkldnn._linear_pointwise(rows, matrix.packed, None, "none", [], "")

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        (rows, of_rows), (columns, of_columns) = in_8_bits(gradient, 1), context.matrix.coarse
        return torch._int_mm(rows, columns).float().mul_(of_rows).mul_(of_columns).bfloat16(), None


class Matrix(nn.Module):
    def __init__(self, parts: dict[str, Tensor], adapted: bool) -> None:
        super().__init__()
        weight = torch.cat(list(parts.values()))
        self.names, self.adapted = list(parts), adapted
        self.packed = torch.ops.mkldnn._reorder_linear_weight(weight, 512)
        if adapted:
            self.coarse = in_8_bits(weight, 0)
            self.down = nn.Parameter(torch.randn(RANK, weight.shape[1]) / (3 * weight.shape[1]) ** 0.5)
            self.up = nn.Parameter(torch.zeros(weight.shape[0], RANK))

    def forward(self, rows: Tensor) -> Tensor:
        product = _Product.apply(rows, self)
        if not self.adapted:
            return product
        return torch.addmm(product, rows @ self.down.bfloat16().T, self.up.bfloat16().T, alpha=SCALE)


class Network(nn.Module):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.config = json.loads((folder / "config.json").read_bytes())
        self.layers, self.norms = nn.ModuleList(), []
        with safe_open(folder / "model.safetensors", "pt") as file:
            for number in range(self.config["num_hidden_layers"]):
                name = f"model.layers.{number}.{{}}.weight".format
                parts = ({name(part): file.get_tensor(name(part)) for part in group} for group in MATRICES)
                self.layers.append(nn.ModuleList(Matrix(each, number >= FROZEN_LAYERS) for each in parts))
                self.norms.append([file.get_tensor(name(f"{at}_layernorm")) for at in ("input", "post_attention")])
            self.embedding = file.get_tensor("model.embed_tokens.weight")
            self.last_norm = file.get_tensor("model.norm.weight")

    def forward(self, tokens: Tensor, texts: Tensor, owners: Tensor, places: Tensor, wanted: Tensor) -> Tensor:
        """The logits at `wanted`. Each row of `texts` points into `tokens`, so that a shared opening is read once.

        Token `n` stands at `texts[owners[n], places[n]]`.
        """
        heads = self.config["num_attention_heads"]
        width = self.config["hidden_size"] // heads
        angles = torch.arange(texts.shape[1])[:, None] / self.config["rope_theta"] ** (
            torch.arange(0, width, 2) / width
        )
        cos, sin = angles.cos().repeat(1, 2), angles.sin().repeat(1, 2)

        def turned(rows: Tensor) -> Tensor:
            return rows * cos + torch.cat((-rows[..., width // 2 :], rows[..., : width // 2]), -1) * sin

        state = self.embedding[tokens].float()
        for (attend, gather, widen, narrow), (first, second) in zip(self.layers, self.norms):
            rows = attend(self._normal(state, first)).float().index_select(0, texts.flatten())
            query, key, value = rows.view(*texts.shape, 3, heads, width).permute(2, 0, 3, 1, 4)
            seen = functional.scaled_dot_product_attention(turned(query), turned(key), value, is_causal=True)
            rows = seen.transpose(1, 2).reshape(texts.numel(), -1).index_select(0, owners * texts.shape[1] + places)
            state = state + gather(rows.bfloat16())
            gate, rows = widen(self._normal(state, second)).chunk(2, 1)
            state = state + narrow(functional.silu(gate) * rows)
        return (self._normal(state[wanted], self.last_norm) @ self.embedding.T).float()

    def _normal(self, state: Tensor, weight: Tensor) -> Tensor:
        return functional.rms_norm(state, weight.shape, eps=self.config["rms_norm_eps"]).bfloat16() * weight

    def adapter(self) -> dict[str, Any]:
        """The tensors' changes, as `geoai_qgis.engine.models.local.adapter` reads them."""
        changes = {}
        for matrix in (module for module in self.modules() if isinstance(module, Matrix) and module.adapted):
            down, of_down = in_8_bits(matrix.down.detach(), 1)
            for name, part in zip(matrix.names, matrix.up.detach().chunk(len(matrix.names))):
                up, of_up = in_8_bits(part, 0)
                scale = SCALE * of_up.flatten() * of_down.flatten()
                changes[name] = {"up": up.T.tolist(), "scale": scale.tolist(), "down": down.tolist()}
        return changes
