import subprocess
import sys

import pytest

from geoai_qgis.protocol.text import use_language
from tools import translations


@pytest.fixture(scope="session")
def compiled():
    """The catalogues, compiled where a worker process finds them too."""
    subprocess.run([sys.executable, "-m", "tools.translations", "compile"], cwd=translations.ROOT, check=True)


@pytest.fixture
def speak(compiled):
    yield use_language
    use_language("en")
