"""The ZIP, against the rules of the QGIS plugin repository."""

import configparser
import json
import re
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import geoai_qgis
from tools import package


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    return package.build(tmp_path_factory.mktemp("zip") / "geoai_qgis.zip")


@pytest.fixture(scope="module")
def plugin(archive):
    with zipfile.ZipFile(archive) as opened:
        opened.extractall(archive.parent / "plugins")
    (folder,) = (archive.parent / "plugins").iterdir()
    return folder


def test_it_is_one_small_package_with_a_licence_and_no_binaries(archive, plugin):
    assert plugin.name == "geoai_qgis"
    assert archive.stat().st_size < 25_000_000
    assert "GNU GENERAL PUBLIC LICENSE" in (plugin / "LICENSE").read_text()
    paths = list(plugin.rglob("*"))
    assert not [path for path in paths if path.name.startswith(".") or path.name == "__pycache__"]
    assert not [path for path in paths if path.is_file() and path.suffix != ".mo" and b"\0" in path.read_bytes()]


def test_its_metadata_has_what_the_repository_requires(plugin):
    parser = configparser.ConfigParser()
    parser.read(plugin / "metadata.txt")
    general = parser["general"]
    for key in ("name", "description", "about", "author", "email", "homepage", "repository", "tracker"):
        assert general[key]
    assert (general["qgisMinimumVersion"], general["qgisMaximumVersion"]) == ("3.34", "4.99")
    assert general["version"] == geoai_qgis.__version__
    assert (plugin / general["icon"]).is_file()


def test_it_holds_every_template_and_language(plugin):
    templates = [path.relative_to(package.ROOT) for path in (package.ROOT / "templates").rglob("*.*")]
    languages = [Path("i18n", path.stem, "LC_MESSAGES/geoai.mo") for path in package.ROOT.glob("i18n/*.po")]
    assert templates
    assert not [path for path in templates + languages if not (plugin / path).is_file()]


def test_its_pins_are_exact_and_satisfy_every_dependency(plugin):
    lines = (plugin / "requirements.txt").read_text().splitlines()
    assert all(re.fullmatch(r"[\w-]+==[\w.]+( ; [^/]+)?", line) for line in lines)
    pins = dict(line.partition(" ;")[0].split("==") for line in lines)
    project = tomllib.loads((package.ROOT / "pyproject.toml").read_text())["project"]
    for wanted in map(Requirement, project["dependencies"]):
        assert pins.get(canonicalize_name(wanted.name), "0") in wanted.specifier, f"{wanted}: run `make pins`"


def test_bandit_finds_nothing(plugin):
    command = [sys.executable, "-m", "bandit", "-q", "-r", "-f", "custom", "."]
    report = subprocess.run(command, cwd=plugin, capture_output=True, text=True)
    assert report.returncode == 0, report.stdout


def test_detect_secrets_finds_nothing(plugin):
    command = [sys.executable, "-m", "detect_secrets", "scan", "--all-files", "--no-verify", "."]
    report = json.loads(subprocess.check_output(command, cwd=plugin))
    assert [f"{name}:{hit['line_number']}" for name, hits in report["results"].items() for hit in hits] == []
