"""The reply's schema against the providers' published rules. No provider is called."""

import jsonschema
import pytest

from geoai_qgis.engine.plans import catalogue_text, load_catalogue, plan_schema, read_plan, validate, write_plan
from tests.plans.test_every_operation import STEPS


@pytest.fixture
def schema():
    return plan_schema(load_catalogue(), code=True)


def nodes(schema, depth=1):
    yield schema, depth
    for child in (*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])):
        yield from nodes(child, depth + 1)
    for child in schema.get("anyOf", ()):
        yield from nodes(child, depth)


def test_it_uses_only_keywords_that_all_three_providers_take(schema):
    jsonschema.Draft202012Validator.check_schema(schema)
    shared = {"type", "properties", "required", "additionalProperties", "items", "enum", "anyOf", "description"}
    assert {key for node, _ in nodes(schema) for key in node} <= shared


def test_openai_strict_mode(schema):
    objects = [node for node, _ in nodes(schema) if node.get("type") == "object"]
    assert schema in objects
    assert all(
        node["additionalProperties"] is False and node["required"] == list(node["properties"]) for node in objects
    )
    assert sum(len(node["properties"]) for node in objects) <= 5000
    assert sum(len(node.get("enum", ())) for node, _ in nodes(schema)) <= 1000
    assert max(depth for _, depth in nodes(schema)) <= 10
    told_apart = [
        op for branch in schema["properties"]["steps"]["items"]["anyOf"] for op in branch["properties"]["op"]["enum"]
    ]
    assert sorted(told_apart) == sorted(load_catalogue())


def test_anthropic_limits(schema):
    unions = [node for node, _ in nodes(schema) if "anyOf" in node]
    assert len(unions) <= 16
    assert all(list(node) == ["anyOf"] for node in unions)
    assert all(
        len({value.lower() for value in node["enum"]}) == len(node["enum"])
        for node, _ in nodes(schema)
        if "enum" in node
    )


def test_gemini_takes_one_type_and_enums_of_text(schema):
    for node, _ in nodes(schema):
        assert isinstance(node.get("type", ""), str)
        assert "enum" not in node or (node["type"] == "string" and node["enum"] and all(node["enum"]))


@pytest.mark.parametrize("given", STEPS, ids=lambda given: given["op"])
def test_a_reply_that_fills_in_every_property_means_the_same(given, schema, profiles):
    catalogue = load_catalogue()
    plan = validate(read_plan([given]), profiles, catalogue)
    blank = {p.name: {"integer": 0, "fields": []}.get(p.kind, "") for p in catalogue[given["op"]].parameters}
    reply = {"relation": "new", "steps": [blank | write_plan(plan)["steps"][0]], "code": "", "question": ""}
    jsonschema.Draft202012Validator(schema).validate(reply)
    assert validate(read_plan(reply), profiles, catalogue) == plan


def test_a_model_that_may_not_write_code_has_no_place_for_it():
    assert "code" not in plan_schema(load_catalogue(), code=False)["properties"]


def test_the_prompt_names_every_operation():
    assert all(f"- {name}(" in catalogue_text(load_catalogue()) for name in load_catalogue())
