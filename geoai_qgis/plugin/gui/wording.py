"""Numbers, values and accounts as the dock words them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, Optional

from qgis.PyQt.QtCore import QLocale

from geoai_qgis.protocol.answers import Answer, Exchange, StepAccount
from geoai_qgis.protocol.text import tr, trn


def number(value: float) -> str:
    """In the user's locale, with enough digits for a coordinate and none of a float's noise."""
    locale = QLocale()
    if isinstance(value, int):
        return f"{value:,}".replace(",", locale.groupSeparator())
    if not math.isfinite(value):
        return str(value)
    plain = f"{value:,.10g}" if abs(value) < 1e10 else f"{value:,.0f}"
    return plain.translate({ord(","): locale.groupSeparator(), ord("."): locale.decimalPoint()})


def value_text(value: Any, nested: bool = False) -> str:
    """Numbers inside a list are left as they are: years and codes must not get separators."""
    separator = ", " if nested else "\n"
    if value is None:
        return tr("No value")
    if isinstance(value, bool):
        return tr("Yes") if value else tr("No")
    if isinstance(value, (int, float)) and not nested:
        return number(value)
    if isinstance(value, dict) and value:
        text = separator.join(f"{key}: {value_text(item, True)}" for key, item in value.items())
    elif isinstance(value, (list, tuple)) and value:
        text = separator.join(value_text(item, True) for item in value)
    else:
        return tr("Empty") if value in ("", [], (), {}) else str(value)
    return f"({text})" if nested else text


def rows(step: StepAccount) -> str:
    return " → ".join(number(count) for count in (step.rows_in, step.rows_out) if count is not None)


def cost(dollars: Optional[float]) -> str:
    return "–" if dollars is None else f"${dollars:.4f}"


def usage(calls: Sequence[Exchange]) -> str:
    if not calls:
        return ""
    tokens = sum(call.tokens_in + call.tokens_out for call in calls)
    parts = [
        trn("{count} call", "{count} calls", len(calls)),
        trn("{count} token", "{count} tokens", tokens, count=number(tokens)),
        tr("{seconds} s", seconds=number(round(sum(call.seconds for call in calls), 1))),
    ]
    if total := sum(call.cost or 0 for call in calls):
        parts.append(cost(total))
    return " · ".join(parts)


def provenance(answer: Answer) -> str:
    how = tr("from the cache") if answer.cached else usage(answer.exchanges)
    return " · ".join(filter(None, [answer.model, how]))
