import pytest

from tests.guards.corpus import run


def hidden(body):
    return [finding for finding in run(body)[1] if finding.code == "hidden_error"]


def parsing(values, handler="except Exception"):
    return f"total = 0\nfor v in {values}:\n  try:\n    total += float(v)\n  {handler}:\n    continue\nreturn total"


@pytest.mark.parametrize(
    "body",
    [
        "try:\n  return schools[schools['size'] > 1]\nexcept Exception as e:\n  print(e)\n  return schools.copy()",
        "try:\n  return int(schools['size'].sum())\nexcept KeyError:\n  return 0",
        "from contextlib import suppress\nwith suppress(KeyError):\n  schools = schools[schools['x']]\nreturn schools",
        "try:\n  import absent\n  schools = absent.thin(schools)\nexcept ImportError:\n  pass\nreturn schools",
        parsing(["1", "1,200"], "except ValueError"),
        parsing([None, "1", "5 m", None]),
    ],
)
def test_work_given_up_after_an_error_is_doubted(body):
    assert [finding.severity for finding in hidden(body)] == ["doubt"]


@pytest.mark.parametrize(
    "body",
    [
        parsing(["1", "2"]),
        "try:\n  return schools.sjoin(schools, op='within')\nexcept TypeError:\n  return schools.sjoin(schools)",
        "try:\n  import absent\nexcept ImportError:\n  absent = None\nreturn schools",
        "try:\n  return next(iter([]))\nexcept StopIteration:\n  return 0",
    ],
)
def test_a_handler_that_is_not_needed_or_loses_nothing_passes(body):
    assert hidden(body) == []


@pytest.mark.parametrize(
    "body",
    [
        parsing(["1", None, "n/a"]),
        "n = {}\nfor key in 'aab':\n  try:\n    n[key] += 1\n  except KeyError:\n    n[key] = 1\nreturn n",
    ],
)
def test_blanks_and_missing_keys_that_are_skipped_are_only_counted(body):
    [finding] = hidden(body)
    assert finding.severity == "note"
    assert "2 of 3" in finding.message


def test_the_model_is_told_the_line_and_the_kind_of_error_but_not_the_value():
    [finding] = hidden(parsing(["1", "12 Elm Street"]))
    assert "Elm" in finding.message
    assert finding.advice.startswith("Line 9: this raised ValueError")  # the fourth, after four imports and the def
    assert "Elm" not in finding.advice
