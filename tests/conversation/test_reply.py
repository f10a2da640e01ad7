import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from geoai_qgis.engine.context.reply import Reply, parse_reply
from geoai_qgis.engine.form import Rejected

CODE = 'import numpy\n\n\ndef execute(a):\n    return {"steps": [{"op": "x"}]}\n'
STEPS = [{"op": "copy", "layer": "a", "name": "b"}]
PLAN = json.dumps({"relation": "extends", "steps": STEPS, "code": "", "question": ""})


@pytest.mark.parametrize(
    "text",
    [
        CODE,
        f"Here it is:\n\n{CODE}",
        f"Sure.\n\n{CODE}\nThis gives the steps, as you asked.",
        f"```python\n{CODE}```",
        f"```\n{CODE}```\nCall it so:\n```python\nexecute(a)\n```",
        f"Here it is: ```py\n{CODE}```",
        f"```python\ndef execute(): pass\n```\nOr better:\n~~~python\n{CODE}~~~",
        f"```python\n{CODE}",
        f"```python\r\n{CODE}```".replace("\n", "\r\n").replace("\r\r", "\r"),
        "1. Use:\n   ```python\n" + "".join(f"   {line}\n" for line in CODE.splitlines()) + "   ```",
        json.dumps({"steps": [], "code": CODE, "question": ""}),
        "```json\n" + json.dumps({"code": f"```python\n{CODE}```"}) + "\n```",
    ],
)
def test_code_is_found(text):
    assert parse_reply(text) == Reply(code=CODE)


def test_helpers_in_a_block_of_their_own_are_kept_and_an_example_call_is_not():
    helpers = "SIZE = 5\n\ndef double(n):\n    return 2 * n"
    text = f"First:\n```python\n{helpers}\n```\nThen:\n```python\n{CODE}```\nSo:\n```python\nb = execute(a)\n```"
    assert parse_reply(text) == Reply(code=f"{helpers}\n\n{CODE}")


@pytest.mark.parametrize("text", [PLAN, f"```json\n{PLAN}\n```", f'I use {{"op"}} so:\n{PLAN}\nAnything else?'])
def test_a_plan_is_found(text):
    assert parse_reply(text) == Reply(steps=STEPS, relation="extends")


def test_a_bare_list_of_steps_is_a_plan_with_no_stated_relation():
    assert parse_reply(json.dumps(STEPS)) == Reply(steps=STEPS)


@pytest.mark.parametrize("text", ['{"question": "How far?"}', "Question: How far?", "**Question:** How far?"])
def test_a_question_is_found(text):
    assert parse_reply(text) == Reply(question="How far?")


@pytest.mark.parametrize("text", [PLAN[:-20], '{"steps": []}', "Use the buffer tool.", "```python\nx = 1\n```"])
def test_a_reply_with_no_whole_answer_is_rejected(text):
    with pytest.raises(Rejected):
        parse_reply(text)


PIECES = [*'{}[]":,\n `#\\\x00\ud800', "```", "```python\n", '"steps"', '"code"', '"question"', '"op"', "null", "1e999"]
PIECES += ["def execute(a):", "# relation: ", "Question:", PLAN, CODE, "9" * 5000]


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=25).map("".join))
def test_any_text_gives_exactly_one_answer_or_is_rejected(text):
    try:
        reply = parse_reply(text)
    except Rejected:
        return
    assert sum(map(bool, (reply.steps, reply.code, reply.question))) == 1


@pytest.mark.parametrize("piece", ['{"a":', "[{", "[ ", "`", "```\n", " ", "\n", ": ", "* ", "#"])
def test_a_reply_of_one_piece_over_and_over_is_rejected(piece):
    with pytest.raises(Rejected):
        parse_reply("x" + piece * (200_000 // len(piece)) + "x")
