"""The main job on the sample town: a request, a model-written plan for it, and the right answer."""

MAIN_REQUEST = "Select elementary schools within 200 metres of arterial roads"
MAIN_PLAN = {
    "relation": "new",
    "steps": [
        {
            "op": "filter",
            "layer": "schools",
            "where": [{"field": "level", "test": "=", "value": "Elementary"}],
            "name": "elementary",
        },
        {
            "op": "filter",
            "layer": "roads",
            "where": [{"field": "category", "test": "=", "value": "Arterial"}],
            "name": "arterials",
        },
        {"op": "near", "layer": "elementary", "other": "arterials", "distance": "200 m", "name": "near_arterials"},
    ],
    "code": "",
    "question": "",
}
#: By plain Shapely distances these lie 69 to 122 m from an arterial road, and the next one 281 m.
MAIN_SCHOOLS = ["Bluestem School", "Cottonwood School", "Heron School", "Sandhill School", "Sunflower School"]
