"""Model-written replies for the dock's tests, and what the map shows afterwards."""

from qgis.core import QgsProject

from tests.support.town import MAIN_PLAN


def plan(*steps, relation="new"):
    return {"relation": relation, "steps": list(steps), "code": "", "question": ""}


def code(text):
    return f"```python\n{text.strip()}\n```"


def main_plan_at(distance, relation):
    *filters, near = MAIN_PLAN["steps"]
    return plan(*filters, {**near, "distance": distance}, relation=relation)


COUNT_REQUEST = "How many schools are there?"
COUNT_CODE = "def execute(schools) -> int:\n    return len(schools)"


def results():
    """The layers in the results group, from the top."""
    group = QgsProject.instance().layerTreeRoot().findGroup("GeoAI results")
    return [node.layer() for node in group.findLayers()] if group is not None else []


def schools_in(layer):
    return sorted(feature["school"] for feature in layer.getFeatures())
