"""The dock in a French QGIS. It reads the catalogues that `make mo` compiles."""

import pytest
from qgis.core import QgsApplication

from geoai_qgis import classFactory
from geoai_qgis.plugin.preferences import change_settings
from geoai_qgis.protocol.text import use_language
from tests.support.dock import schools_in
from tests.support.town import MAIN_PLAN, MAIN_SCHOOLS
from tools.dock_driver import click, entries, shown_text

REQUEST = "Sélectionner les schools Elementary à moins de 200 m des roads Arterial"


@pytest.fixture(autouse=True)
def french_qgis(qgis_app):
    """Loading the plugin is what takes up the language of QGIS."""
    QgsApplication.setTranslation("fr")
    classFactory(None)
    yield
    QgsApplication.setTranslation("en")
    use_language("en")


def test_the_dock_opens_in_french(town, user):
    assert user.dock.request.placeholderText() == "Interrogez vos couches"
    assert "Dites ce que vous voulez" in shown_text(user.dock)
    assert "Les données restent sur cet ordinateur." in shown_text(user.dock)


def test_a_french_request_is_reviewed_and_answered_in_french(town, user, model_server, project):
    change_settings(review_prompt=True, review_program=True)
    model_server.script(MAIN_PLAN)
    user.send(REQUEST)
    click(user.review(), "Envoyer")
    assert "à moins de 200 m de" in shown_text(user.review())
    click(user.review(), "Exécuter")

    card = user.finish()
    assert card.turn.answer.status == "ok"
    assert "5 entités" in shown_text(card) and "Mesuré dans" in shown_text(card)
    assert "Enregistrer comme script de traitement…" in entries(card.menu)
    (result,) = project.layerTreeRoot().findGroup("Résultats GeoAI").findLayers()
    assert schools_in(result.layer()) == MAIN_SCHOOLS
