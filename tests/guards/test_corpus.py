import re

import pytest

from tests.guards.corpus import doubts, programs

PROGRAMS = programs("wrong") | programs("sound") | programs("later")
WRONG = {name: program for name, program in PROGRAMS.items() if "wrong" in program}
SOUND = {name: program for name, program in PROGRAMS.items() if "wrong" not in program}


@pytest.fixture(autouse=True)
def no_guard_fails(caplog):
    yield
    assert not [record.exc_text for record in caplog.get_records("call") if "guards" in record.name]


@pytest.mark.parametrize("program", WRONG.values(), ids=WRONG)
def test_a_wrong_program_is_doubted_for_its_own_fault(program):
    found = doubts(program)
    assert program["wrong"] in [finding.code for finding in found]
    # Advice reaches the model at every privacy level: no count, coordinate or CRS code may be in it.
    for finding in found:
        fixed_text = re.sub(r"^Line \d+|1 %|1 ft = 0.3048 m|1 mi = 1609.344 m|is 1 for", "", finding.advice)
        assert not re.search(r"\d", fixed_text)


@pytest.mark.parametrize("program", SOUND.values(), ids=SOUND)
def test_a_sound_program_raises_no_doubt(program):
    assert doubts(program) == []
