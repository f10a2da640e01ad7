"""From `tr` calls to a catalogue that gettext reads."""

import gettext
import io

from tools import translations


def test_a_translation_survives_an_update_and_is_compiled(tmp_path):
    source, french = tmp_path / "module.py", tmp_path / "fr.po"
    source.write_text('tr("Stop")\nmark("Over 1 % of " "{layer}")\ntr(variable)\nprint("Not this")\n')
    translations.update(french, translations.extract(tmp_path))
    assert [message.id for message in translations.read(french) if message.id] == ["Stop", "Over 1 % of {layer}"]

    french.write_text(french.read_text().replace('msgid "Stop"\nmsgstr ""', 'msgid "Stop"\nmsgstr "Arrêter"'))
    source.write_text('tr("Run")\ntr("Stop")\n')
    translations.update(french, translations.extract(tmp_path))

    catalogue = gettext.GNUTranslations(io.BytesIO(translations.compiled(tmp_path)["fr/LC_MESSAGES/geoai.mo"]))
    assert [catalogue.gettext(text) for text in ("Stop", "Run")] == ["Arrêter", "Run"]
    assert "Over 1" not in french.read_text()
