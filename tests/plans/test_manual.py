import re

import pytest

from tests.support.frames import site
from tools.operations_page import PAGE, current


def test_the_page_lists_todays_catalogue():
    page = PAGE.read_text("utf-8")
    assert "| `buffer(" in page
    assert page == current(page), "Run python -m tools.operations_page"


def test_the_pages_examples_run(frames):
    plan, own = ({}, {})
    for namespace, code in zip(
        (plan, own), re.findall(r"(?s)```python\n(.*?)```", PAGE.read_text("utf-8")), strict=False
    ):
        exec(code, namespace)
    assert plan["execute"](frames["trees"], frames["paths"]).tag.tolist() == ["1"]
    assert own["execute"](site("POINT (0 0)"), "5 m").area[0] == pytest.approx(100)
