"""How many tokens a text takes, and how many a model can read and what they cost, with no import of litellm."""

from __future__ import annotations

import json
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

TOKENS_PER_MESSAGE = 6  # the role and the markers around it

_PIECES = re.compile(r"[A-Z]?[a-z]{1,6}|[A-Z]{1,2}|\d|[!-~]{1}|\n\s*| {2,}")


def estimate_tokens(text: str) -> int:
    """On the high side, and so safe, for a tokenizer that takes digits one by one and other scripts byte by byte."""
    beyond_ascii = len(text.encode(errors="replace")) - len(text.encode("ascii", errors="ignore"))
    return len(_PIECES.findall(text)) + beyond_ascii


def known_window(model: str) -> int | None:
    return int(_entry(model)[0]) or None


def cost(model: str, tokens_in: int, tokens_out: int) -> float | None:
    """US dollars at the provider's list price, where litellm's table has one."""
    _, price_in, price_out = _entry(model)
    return tokens_in * price_in + tokens_out * price_out if price_in else None


@cache
def _entry(model: str) -> tuple[float, float, float]:
    spec = find_spec("litellm")
    path = Path(spec.origin or "" if spec else "").with_name("model_prices_and_context_window_backup.json")
    table = json.loads(path.read_bytes())
    entry = table.get(model) or table.get(model.partition("/")[2]) or {}
    window, price_in, price_out = (
        entry.get(name) or 0 for name in ("max_input_tokens", "input_cost_per_token", "output_cost_per_token")
    )
    return window, price_in, price_out
