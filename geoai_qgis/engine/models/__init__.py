"""Models: any that litellm reaches, and the embedded ones that run in Ollama."""

from geoai_qgis.engine.models.faults import ModelFault
from geoai_qgis.engine.models.model import Model, prompt_text
from geoai_qgis.engine.models.opening import open_model, warm_up

__all__ = ["Model", "ModelFault", "open_model", "prompt_text", "warm_up"]
