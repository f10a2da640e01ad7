"""Guided answers, for small models: code lists the plans that are possible, and the model says which is meant."""

from geoai_qgis.engine.guided.form import GuidedForm

__all__ = ["GuidedForm"]
