"""The main job, from the package as pip installs it, away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv

import geopandas as gpd
import pytest

from geoai_qgis.engine.sample import write_town
from tests.support.town import MAIN_PLAN, MAIN_REQUEST, MAIN_SCHOOLS
from tools.package import ROOT


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel(folder):
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=ROOT)
    return next(folder.glob("*.whl"))


def git_address(folder):
    """A repository of the working tree, so that what is tested is what is about to be committed."""
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    git = ["git", "--git-dir", folder / ".git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    run("git", "init", "-q", folder)
    run(*git, "--work-tree", ROOT, "add", ".", cwd=ROOT)
    run(*git, "commit", "-q", "--no-gpg-sign", "-m", "Snapshot", cwd=folder)
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_address])
def test_the_installed_command_does_the_main_job(source, tmp_path, model_server, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    prefix = tmp_path / "environment"
    venv.create(prefix, symlinks=True)
    # The dependencies are borrowed from this environment, and only the package is installed.
    (next(prefix.glob("lib/*/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    pip = [prefix / "bin" / "python", "-m", "pip", "install", "--no-index", "--no-deps", "--no-build-isolation"]
    run(*pip, "--no-compile", source(tmp_path / "source"), cwd=tmp_path)
    write_town(tmp_path)
    model_server.script(MAIN_PLAN)

    command = [prefix / "bin" / "geoai-qgis", "ask", MAIN_REQUEST, "schools.gpkg", "roads.gpkg", "--json"]
    answer = json.loads(run(*command, "--out", "out", cwd=tmp_path))

    assert answer["status"] == "ok"
    assert sorted(gpd.read_file(os.path.join(tmp_path, answer["outputs"][0]["path"]))["school"]) == MAIN_SCHOOLS
