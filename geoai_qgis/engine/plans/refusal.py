"""Refusing a plan, in words for the user and for the model."""

from __future__ import annotations

from geoai_qgis.engine.form import Rejected
from geoai_qgis.protocol.text import tr


def refusal(text: str, advice: str = "", /, **values: object) -> Rejected:
    """`text` is marked for translation. No value may come from the data, since the model reads it too."""
    shown = {key: str(value)[:200] for key, value in values.items()}
    return Rejected(tr(text, **shown), f"{text.format(**shown)} {advice}".strip())
