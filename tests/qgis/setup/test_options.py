"""The options page, with the real engine and QGIS's real authentication database."""

import shutil
import subprocess
from pathlib import Path

import pytest
from qgis.core import QgsApplication, QgsAuthCertUtils, QgsSettings
from qgis.PyQt.QtGui import QIcon

from geoai_qgis.plugin import diagnostics, preferences
from geoai_qgis.plugin.client import close_shared_client
from geoai_qgis.plugin.gui.options import OptionsFactory
from geoai_qgis.plugin.gui.options.providers import BY_ID, PROVIDERS, join, split
from geoai_qgis.plugin.install import engine_environment
from geoai_qgis.plugin.keys import key_for
from geoai_qgis.plugin.preferences import change_settings, current_settings
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.settings import Limits, ModelProfile, Settings
from geoai_qgis.protocol.settings_file import stored_settings
from tests.support.model_server import ModelServer
from tests.support.ollama_server import OllamaServer
from tests.support.waiting import wait_until

KEY = "marker-of-the-key"


@pytest.fixture(autouse=True)
def ollama(monkeypatch):
    assert QgsApplication.authManager().setMasterPassword("master", True)
    monkeypatch.setattr(preferences.notifier, "switched", False)
    close_shared_client()
    with OllamaServer() as server:
        monkeypatch.setenv("OLLAMA_HOST", server.address)
        yield server
        close_shared_client()


@pytest.fixture
def lock(tmp_path):
    def write(text):
        (tmp_path / "global.ini").write_text(f"[GeoAI]\n{text}\n")
        QgsSettings.setGlobalSettingsPath(str(tmp_path / "global.ini"))

    yield write
    write("")


def open_page():
    return OptionsFactory(QIcon()).createWidget()


def add_profile(page, provider, model="", address="", key=""):
    page.models.add_button.click()
    form = page.models.form
    form.provider.setCurrentIndex(PROVIDERS.index(BY_ID[provider]))
    form.model.setEditText(model)
    form.address.setText(address)
    form.key.setText(key)


def outcome(box, control=None):
    if control:
        control.click()
    wait_until(lambda: not box.activity.running, 240)
    return box.activity.text.replace("\u200b", "")


def test_from_a_new_page_to_a_tested_model_whose_key_is_in_no_file(ollama, geoai_home):
    page = open_page()
    page.show()
    assert "downloads 2.5 GB" in outcome(page.models) and ollama.requests == []
    ollama.pullable = ["qwen3:4b-instruct-2507-q4_K_M"]
    assert page.models.try_button.text() == "Download and set up"
    assert "local:qwen3-4b answered" in outcome(page.models, page.models.try_button)

    with ModelServer() as server:
        server.key, server.default = KEY, "{}"
        add_profile(page, "compatible", address=server.url, key="a-wrong-key")
        assert "did not accept the API key" in outcome(page.models, page.models.form.list_button)
        page.models.form.key.setText(KEY)
        outcome(page.models, page.models.form.list_button)
        assert "openai/scripted answered" in outcome(page.models, page.models.try_button)
        assert "Right: 0 /" in outcome(page.models, page.models.score_button)  # "{}" answers nothing
        assert page.models.report_button.isVisible()
        server.key = "another"
        assert "API key" in outcome(page.models, page.models.score_button)
    assert outcome(page.run, page.run.clear_button) == "The cache is empty."
    page.apply()

    settings = current_settings()
    assert [profile.name for profile in settings.profiles] == ["local", "scripted"]
    assert (settings.profile.api_base, key_for(settings.profile)) == (server.url, KEY)
    QgsSettings().sync()
    folders = (geoai_home, Path(QgsApplication.qgisSettingsDirPath()), Path(QgsSettings().fileName()).parent)
    assert not any(
        KEY.encode() in path.read_bytes() for folder in folders for path in folder.rglob("*") if path.is_file()
    )
    report = diagnostics.report()
    assert "QGIS 3." in report and "Sandbox" in report and "openai/scripted" in report and KEY not in report


def test_a_key_is_replaced_in_place_and_never_follows_its_profile_elsewhere():
    page = open_page()
    add_profile(page, "compatible", "m", "https://one.example/v1", "first")
    page.apply()
    first = current_settings().profile
    page = open_page()
    assert page.models.form.key.text() == ""
    page.models.form.key.setText("second")
    page.apply()
    assert key_for(first) == "second"
    page.models.form.address.setText("https://two.example/v1")
    page.apply()
    assert key_for(current_settings().profile) == ""
    with pytest.raises(GeoAIError, match="Enter it again"):
        key_for(first)


def test_every_option_is_stored_and_shown_again(tmp_path):
    page = open_page()
    page.models.form.may_write_code.setChecked(True)
    page.privacy.level.setCurrentIndex(0)
    page.privacy.review_prompt.setChecked(False)
    page.privacy.basemaps.setCheckedItems(["OpenTopoMap"])
    page.privacy.tile_address.setText("https://t.example/{z}/{x}/{y}.png")
    page.run.seconds.setValue(30)
    page.run.workspace.setFilePath(str(tmp_path))
    page.apply()
    assert current_settings() == Settings(
        profiles=(ModelProfile(may_write_code=True),),
        privacy="schema",
        review_prompt=False,
        limits=Limits(seconds=30),
        tile_providers=("OpenTopoMap", "https://t.example/{z}/{x}/{y}.png"),
        workspace=str(tmp_path),
    )
    assert open_page()._values() == page._values()


def test_an_untouched_page_writes_nothing_and_a_damaged_file_is_left_alone(geoai_home):
    open_page().apply()
    assert not (geoai_home / "settings.json").exists()
    (geoai_home / "settings.json").write_text("{")
    open_page().apply()
    assert (geoai_home / "settings.json").read_text() == "{"


@pytest.mark.parametrize(
    ("model", "address", "advice"),
    [
        ("m", "", "server's address"),
        ("", "https://a.example", "model's name"),
        ("m", "https://u:p@a.example", "password"),
    ],
)
def test_an_incomplete_profile_keeps_the_dialog_open(model, address, advice):
    page = open_page()
    add_profile(page, "azure", model, address)
    assert not page.isValid() and advice in page.models.activity.text


@pytest.mark.parametrize(
    ("model", "address", "provider"),
    [("local:smollm2", "", "local"), ("openai/gpt-5", "", "openai"), ("openai/openai/oss", "http://a", "compatible"),
     ("openrouter/openrouter/auto", "", "openrouter"), ("anthropic/x", "http://a", "litellm"),
     ("gpt-5", "", "litellm")],
)  # fmt: skip
def test_a_profile_is_shown_under_its_provider_and_comes_back_unchanged(model, address, provider):
    shown, name = split(ModelProfile(model=model, api_base=address))
    assert (shown.id, join(shown, name)) == (provider, model)


def test_locks_outrank_the_user_and_the_environment_and_lose_nothing(lock, monkeypatch):
    own = ModelProfile("mine", "openai/gpt-5")
    change_settings(profiles=(own,), active="mine", privacy="sample")
    lock("locked_model=openai/house\nlocked_api_base=https://llm.example/v1\nlocked_privacy=schema")
    monkeypatch.setenv("GEOAI_MODEL", "anthropic/x")
    page = open_page()
    form = page.models.form
    assert not any(field.isEnabled() for field in (form.provider, form.model, form.address, page.privacy.level))
    form.key.setText(KEY)
    page.apply()
    change_settings(privacy="summary")
    settings = current_settings()
    [profile] = settings.profiles
    assert (profile.model, profile.api_base, settings.privacy) == ("openai/house", "https://llm.example/v1", "schema")
    assert key_for(profile) == KEY
    assert own in stored_settings().profiles and stored_settings().privacy == "sample"


def test_with_only_the_address_locked_the_user_chooses_the_model(lock):
    lock("locked_api_base=https://llm.example/v1\nlocked_privacy=shema")
    page = open_page()
    page.models.form.model.setEditText("large")
    page.apply()
    settings = current_settings()
    assert (settings.profile.model, settings.profile.api_base) == ("openai/large", "https://llm.example/v1")
    assert settings.privacy == "schema"


def test_switching_profile_in_qgis_outranks_the_environment_until_switched_back(monkeypatch):
    monkeypatch.setenv("GEOAI_MODEL", "local:smollm2")
    change_settings(review_prompt=False)
    assert current_settings().active == "local:smollm2"
    for name in ("local", "local:smollm2"):
        change_settings(active=name)
        assert current_settings().active == name
    assert stored_settings().profiles == Settings().profiles


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the test's certificate")
def test_an_authority_trusted_in_qgis_is_passed_to_the_engine(tmp_path):
    request = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=house -keyout key.pem -out house.pem"
    subprocess.run(request.split(), cwd=tmp_path, check=True, capture_output=True)
    database = QgsApplication.authManager()
    assert database.storeCertAuthority(QgsAuthCertUtils.certFromFile(str(tmp_path / "house.pem")))
    database.rebuildCaCertsCache()
    database.rebuildTrustedCaCertsCache()
    bundle = Path(engine_environment()["SSL_CERT_FILE"]).read_text()
    assert (tmp_path / "house.pem").read_text() in bundle and bundle.count("BEGIN CERTIFICATE") > 10
