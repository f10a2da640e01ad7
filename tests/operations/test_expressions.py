import contextlib

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from geoai_qgis import operations as ops
from geoai_qgis.operations.evaluation import FUNCTIONS, expression_type
from geoai_qgis.operations.grammar import BINDING, parse_expression
from geoai_qgis.protocol.errors import GeoAIError
from tests.support.frames import doubts, noticed

TABLE = pd.DataFrame(
    {
        "a": pd.array([6, 2, None], "Int64"),
        "b": [4.0, 0.0, 1.0],
        'odd "name"': ["x", "Yz", None],
        "t": ["1", "20", ""],
        "d": pd.to_datetime(["2020-03-01", None, "2021-01-31"]),
        "f": pd.array([True, None, False], "boolean"),
    },
    index=[9, 9, 4],
)
TYPES = {"a": "integer", "b": "decimal", 'odd "name"': "text", "t": "integer", "d": "date", "f": "boolean"}


@pytest.mark.parametrize(
    ("expression", "values"),
    [
        ('"a" / "b"', [1.5, None, None]),
        ("1 + a * 2", [13, 5, None]),
        ("-2 ^ 2 + 2 ^ 3 ^ 2", [508] * 3),
        ("10 - 3 - 2", [5] * 3),
        ("round(2.5) + round(b / 3, 1)", [4.3, 3, 3.3]),
        ("t * 2", [2, 40, None]),
        ("100 * a / total(a)", [75, 25, None]),
        ("coalesce(a, 0)", [6, 2, 0]),
        ("max(a, b, 3)", [6, 3, 3]),
        ("if(a > 3 and not b = 0, 'big', 'it''s small')", ["big", "it's small", "it's small"]),
        ('upper("odd ""name""") || a', ["X6", "YZ2", None]),
        ("concat(t, '-', a)", ["1-6", "20-2", "-"]),
        ("year(d)", [2020, None, 2021]),
        ("days_between('2020-02-28', d)", [2, None, 338]),
        ("t > 3", [False, True, None]),
        ("d > '2020-12-31'", [False, None, True]),
        ("right('abc', b)", ["abc", "", "c"]),
        ("is_blank(t)", [False, False, True]),
    ],
)
def test_values(expression, values):
    expression_type(parse_expression(expression), TYPES)
    assert [None if pd.isna(v) else v for v in ops.calculate(TABLE, "new", expression).new] == values


@pytest.mark.parametrize(
    ("first", "sign", "second"),
    [
        ("10", ">", "9"),
        ("2020/1/5", "<", "2020-06-01"),
        ("2020/01/05", "=", "2020-01-05"),
        ("007", "!=", "7"),
        ("b", ">", "a"),
    ],
)
def test_text_compares_as_what_it_holds(first, sign, second):
    assert ops.calculate(pd.DataFrame({"a": [first], "b": [second]}), "new", f"a {sign} b").new.tolist() == [True]


def test_text_that_differs_only_in_case_is_doubted():
    table = pd.DataFrame({"kind": ["Oak", "Elm"]})
    assert doubts(noticed(ops.calculate, table, "new", "if(kind = 'oak', 1, 0)")[1]) == ["spelling"]
    assert not doubts(noticed(ops.calculate, table, "new", "kind = 'Oak' or lower(kind) = 'elm'")[1])


def test_division_by_zero_is_counted():
    assert noticed(ops.calculate, TABLE, "new", "a / b")[1]["undefined"].message.startswith("1 row is blank")


@pytest.mark.parametrize(
    "expression",
    [
        "",
        "a +",
        "(a",
        "a b",
        "'open",
        "a.real",
        "a[0]",
        "print('x')",
        "lambda: 1",
        "a; b",
        "missing",
        "abs(a, b)",
        "d * 2",
        "not a",
        "(" * 500 + "1" + ")" * 500,
        "1+" * 900 + "1",
        "-" * 1500 + "1",
        "9" * 5000,
    ],
    ids=lambda text: text[:12],
)
def test_anything_else_is_refused(expression):
    with pytest.raises(GeoAIError):
        expression_type(parse_expression(expression), TYPES)


@settings(max_examples=500, derandomize=True, deadline=None, database=None)
@given(st.text() | st.text("ab1.e'\"()+-*/^,<=> |\n"))
def test_any_text_is_parsed_or_refused(text):
    with contextlib.suppress(GeoAIError):
        assert expression_type(parse_expression(text), TYPES)


LEAVES = st.sampled_from(
    ["a", "b", "t", "d", "f", '"odd ""name"""', "0", "2.5", "1e99", "9" * 18, "'x'", "null", "true"]
)
NAMES = st.sampled_from([name for name in FUNCTIONS if name not in BINDING])


def calls(inner):
    operators = st.builds("({} {} {})".format, inner, st.sampled_from(list(BINDING)), inner)
    return operators | st.builds("{}({})".format, NAMES, st.lists(inner, min_size=1, max_size=3).map(", ".join))


@settings(max_examples=500, derandomize=True, deadline=None, database=None)
@given(st.recursive(LEAVES, calls, max_leaves=5))
def test_an_expression_that_is_accepted_runs(expression):
    try:
        expression_type(parse_expression(expression), TYPES)
    except GeoAIError:
        return
    assert len(ops.calculate(TABLE, "new", expression).new) == 3
