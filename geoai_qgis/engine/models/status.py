"""Whether a model is ready, found out with and without sending it a prompt."""

from __future__ import annotations

from geoai_qgis.engine.form import Prompt
from geoai_qgis.engine.models.listing import NoList, list_models
from geoai_qgis.engine.models.local.model import LocalModel
from geoai_qgis.engine.models.local.program import find_ollama
from geoai_qgis.engine.models.opening import open_model
from geoai_qgis.protocol.addresses import destination
from geoai_qgis.protocol.commands.models import ModelStatus
from geoai_qgis.protocol.host import Host, Progress
from geoai_qgis.protocol.local_models import OLLAMA_DOWNLOAD_MB, candidates, size_text
from geoai_qgis.protocol.settings import ModelProfile
from geoai_qgis.protocol.text import tr

_PROBE = Prompt(
    ({"role": "user", "content": 'Reply with this JSON and nothing else: {"ok": true}'},),
    {"type": "object", "properties": {"ok": {"type": "boolean"}}, "required": ["ok"], "additionalProperties": False},
)


def find_model(profile: ModelProfile) -> ModelStatus:
    """Whether there is anything to download. It starts nothing and contacts no provider."""
    return _local_status(profile) if profile.embedded else ModelStatus(True, "")


def check_endpoint(profile: ModelProfile) -> ModelStatus:
    """Asks for the list of models, and sends no prompt. Raises `ModelFault` if the endpoint cannot be used."""
    try:
        names = list_models(profile)
    except NoList:
        return ModelStatus(True, tr("The endpoint does not list its models, so the model's name was not checked."))
    where, wanted = destination(profile)[0], profile.model.rpartition("/")[2]
    if any(name.rpartition("/")[2] in (wanted, f"{wanted}:latest") for name in names):
        return ModelStatus(True, tr("Offered by {where}.", where=where))
    return ModelStatus(True, tr("The server answers, but does not list {model}. Check the name.", model=wanted))


def try_model(profile: ModelProfile, key: str, host: Host) -> ModelStatus:
    """Set the model up if need be, and have it answer one short prompt that holds no data."""
    model = open_model(profile, key)
    model.prepare(host)
    host.progress(Progress("model", tr("Waiting for {model}…", model=model.name)))
    exchange = model.complete(_PROBE, host)
    return ModelStatus(True, tr("{model} answered in {seconds:.1f} s.", model=model.name, seconds=exchange.seconds))


def _local_status(profile: ModelProfile) -> ModelStatus:
    model = LocalModel(profile)
    if installed := model.installed():
        return ModelStatus(True, tr("{title} is installed.", title=installed.title))
    first, *others = candidates(profile.model)
    sentences = [
        tr(
            "{title} ({license}) is not installed yet. Setting it up downloads {size}, once.",
            title=first.title,
            license=first.license,
            size=size_text(first.download_mb),
        )
    ]
    sentences += [
        tr("If it cannot be had, {title} ({size}) is used.", title=other.title, size=size_text(other.download_mb))
        for other in others
    ]
    if not (model.running_ollama() or find_ollama()):
        sentences.append(tr("Ollama, which runs it, adds about {size}.", size=size_text(OLLAMA_DOWNLOAD_MB)))
    return ModelStatus(False, " ".join(sentences))
