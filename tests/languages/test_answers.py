"""What the engine and the worker say in other languages, and the translated texts that come back as requests."""

import pytest

from geoai_qgis.engine.conversation import Conversation
from geoai_qgis.engine.ground import ground
from geoai_qgis.engine.layers import from_frames
from geoai_qgis.protocol.layers import Project
from geoai_qgis.protocol.text import in_english, tr, trn
from tests.support import village
from tests.support.valley import VALLEY


@pytest.fixture
def conversation(model_server, tmp_path):
    schools = village.schools().to_crs(4326)
    schools.loc[5, "geometry"] = None
    layers = from_frames([("schools", schools, ""), ("roads", village.roads(), "")])
    project = Project(workspace=str(tmp_path / "workspace"), results=str(tmp_path / "results"))
    return Conversation(layers, model_server.settings(), project=project)


def test_the_engines_message_is_in_french(speak, conversation):
    speak("fr")
    assert conversation.ask("écoles " * 5000).message.startswith("La demande est trop longue")


def test_a_worker_that_spoke_english_gives_its_steps_and_findings_in_french(speak, conversation, model_server):
    model_server.script(village.near("500 m"), village.near("300 m", relation="corrects"))
    english = conversation.ask("Schools within 500 m of roads")
    assert any("no geometry" in finding.message for finding in english.findings)

    speak("fr_CA")
    french = conversation.ask("Plutôt à moins de 300 m")
    assert french.status == "ok"
    assert [step.text for step in french.steps] == ["Garder schools à moins de 300 m de roads"]
    assert any("1 entité de schools n’a pas de géométrie" in finding.message for finding in french.findings)


@pytest.mark.parametrize(
    ("language", "count", "expected"),
    [
        ("en", 1, "1 row with no pupils was left out."),
        ("en", 2, "2 rows with no pupils were left out."),
        ("fr", 0, "0 ligne sans pupils a été ignorée."),
        ("fr", 1, "1 ligne sans pupils a été ignorée."),
        ("fr", 2, "2 lignes sans pupils ont été ignorées."),
        ("de", 1, "1 Zeile ohne pupils wurde ausgelassen."),
        ("de", 2, "2 Zeilen ohne pupils wurden ausgelassen."),
        ("es", 1, "Se omitió 1 fila sin pupils."),
        ("es", 1_000_000, "Se omitieron 1000000 filas sin pupils."),
    ],
)
def test_a_message_agrees_with_its_count_and_goes_back_into_english(speak, language, count, expected):
    speak(language)
    texts = "{count} row with no {field} was left out.", "{count} rows with no {field} were left out."
    assert trn(*texts, count, field="pupils") == expected
    english = "1 row with no pupils was" if count == 1 else f"{count} rows with no pupils were"
    assert in_english(expected) == f"{english} left out."


@pytest.mark.parametrize("language", ["fr", "de", "es"])
def test_a_suggestion_and_a_follow_up_are_understood_as_translated(speak, conversation, model_server, language):
    speak(language)
    model_server.script(village.near("200 m"), village.near("500 m", relation="corrects"))
    first = conversation.ask(tr("Select {layer} within 200 m of {other}", layer="schools", other="roads"))
    second = conversation.ask(tr("Use {other} instead", other="500 m"))
    assert "instead" not in second.request
    assert (first.status, second.status, model_server.calls) == ("ok", "ok", 2)


@pytest.mark.parametrize("language", ["fr", "de", "es"])
def test_the_other_reading_is_worded_so_that_it_counts_as_a_correction(speak, language):
    """A request's language is told from its small words, so a translation without any would be read as English."""
    speak(language)
    grounding = ground(tr("Use {other} instead", other="capped = Y"), VALLEY)
    assert grounding.cue("instead") and not grounding.unknown
