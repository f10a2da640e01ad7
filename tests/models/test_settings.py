import json
from dataclasses import replace

import pytest

from geoai_qgis.cli.main import main
from geoai_qgis.protocol.addresses import destination
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.settings import Limits, ModelProfile, Settings
from geoai_qgis.protocol.settings_file import load_settings, save_settings

WORK = ModelProfile("Büro", "openai/gpt-5", auth_id="abc1234")


def test_settings_come_back_as_they_were_saved():
    assert load_settings() == Settings()
    settings = Settings((ModelProfile(), WORK), "Büro", privacy="schema", limits=Limits(seconds=5))
    save_settings(settings)
    assert load_settings() == settings


@pytest.mark.parametrize("text", ["{", "[]", '{"version": 99}', '{"version": 1, "privacy": "all"}', '{"mode": "plan"}'])
def test_a_damaged_or_newer_file_is_refused_and_kept(geoai_home, text):
    (geoai_home / "settings.json").write_text(text)
    for action in (load_settings, lambda: save_settings(Settings())):
        with pytest.raises(GeoAIError, match=r"settings\.json"):
            action()
    assert (geoai_home / "settings.json").read_text() == text


def test_the_environments_model_wins_and_is_not_stored(monkeypatch):
    save_settings(Settings((WORK,), "Büro"))
    monkeypatch.setenv("GEOAI_MODEL", "local:smollm2")
    assert load_settings().profile.model == "local:smollm2"
    save_settings(replace(load_settings(), mode="plan"))
    monkeypatch.delenv("GEOAI_MODEL")
    assert load_settings() == Settings((WORK,), "Büro", mode="plan")


def test_a_stored_key_does_not_follow_the_environments_address(monkeypatch):
    save_settings(Settings((WORK,), "Büro"))
    monkeypatch.setenv("GEOAI_API_BASE", "https://elsewhere.example/v1")
    profile = load_settings().profile
    assert (profile.model, profile.api_base, profile.auth_id) == ("openai/gpt-5", "https://elsewhere.example/v1", "")


@pytest.mark.parametrize(
    ("model", "address", "variables", "expected"),
    [
        ("local", "", {"OLLAMA_HOST": ""}, ("this computer", False)),
        ("local", "", {"OLLAMA_HOST": "0.0.0.0"}, ("this computer", False)),
        ("local", "", {"OLLAMA_HOST": "gpu.example"}, ("gpu.example:11434", True)),
        ("ollama/x", "", {"OLLAMA_HOST": ":8000"}, ("this computer (127.0.0.1:8000)", False)),
        ("ollama_chat/gpt-oss:120b-cloud", "", {}, ("ollama.com", True)),
        ("openai/x", "http://[::1]:80/v1", {}, ("this computer ([::1]:80)", False)),
        ("openai/x", "http://localhost.example/v1", {}, ("localhost.example", True)),
        ("openai/x", "https://me:word@llm.example/token/v1", {}, ("llm.example", True)),
        ("gpt-5", "", {}, ("api.openai.com", True)),
        ("gpt-5", "", {"OPENAI_BASE_URL": "https://gateway.example"}, ("gateway.example", True)),
        ("mistral/large", "", {}, ("mistral", True)),
    ],
)
def test_the_destination_says_whether_prompts_leave(monkeypatch, model, address, variables, expected):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert destination(ModelProfile(model=model, api_base=address)) == expected


def test_doctor_checks_the_model_without_a_prompt(model_server, capsys):
    assert main(["doctor", "--json"]) == 0
    checks = {check["name"]: check for check in json.loads(capsys.readouterr().out)["checks"]}
    assert "Offered by this computer" in checks["model"]["text"] and checks["sandbox"]["text"]
    assert model_server.calls == 0


def test_doctor_fails_on_a_wrong_key_and_does_not_print_it(model_server, capsys, monkeypatch):
    model_server.key = "right"
    monkeypatch.setenv("GEOAI_API_KEY", "marker-of-the-key")
    assert main(["doctor"]) == 1
    printed = capsys.readouterr().out
    assert "did not accept the API key" in printed and "marker" not in printed


def test_doctor_does_not_say_where_prompts_go_if_it_cannot_read_the_settings(model_server, geoai_home, capsys):
    (geoai_home / "settings.json").write_text("{")
    assert main(["doctor", "--json", "--prepare"]) == 1
    statuses = {check["name"]: check["status"] for check in json.loads(capsys.readouterr().out)["checks"]}
    assert statuses["settings"] == "problem" and not statuses.keys() & {"model", "privacy", "reply"}
