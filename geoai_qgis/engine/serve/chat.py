"""Serves `protocol.commands.chat`."""

from __future__ import annotations

import gc
import threading
from dataclasses import replace

from geoai_qgis.engine import cache, models, run
from geoai_qgis.engine.context.examples import add_example
from geoai_qgis.engine.conversation import Conversation
from geoai_qgis.engine.layers import from_specs
from geoai_qgis.protocol.answers import Answer
from geoai_qgis.protocol.commands.base import Done
from geoai_qgis.protocol.commands.chat import AddExample, Ask, ClearCache, Ready, Run, WarmUp
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.host import Host
from geoai_qgis.protocol.settings import ModelProfile
from geoai_qgis.protocol.text import tr, trn


def ask(command: Ask, host: Host) -> Answer:
    conversation = Conversation(
        from_specs(command.layers),
        command.settings,
        project=command.project,
        host=host,
        history=command.history,
        key=command.key,
    )
    return conversation.ask(command.request, again=command.again)


def rerun(command: Run, host: Host) -> Answer:
    program = command.program
    if len(command.layers) != len(program.inputs):
        raise GeoAIError(
            trn(
                "The code needs {count} layer. Choose it for the input.",
                "The code needs {count} layers. Choose one for each input.",
                len(program.inputs),
            )
        )
    # Under the names that the program knows, whatever the layers are called today.
    layers = from_specs(command.layers)
    for layer, source in zip(layers, program.inputs, strict=True):
        layer.name = source.layer
    inputs = tuple(
        replace(source, title=layer.title, layer_id=layer.id)
        for layer, source in zip(layers, program.inputs, strict=True)
    )
    conversation = Conversation(layers, command.settings, project=command.project, host=host)
    return conversation.run(replace(program, inputs=inputs), command.constants, command.request)


def warm_up(command: WarmUp, host: Host) -> Ready:
    threading.Thread(target=_load_model_client, args=(command.settings.profile,), daemon=True).start()
    observed = run.protection(host)
    run.warm_up()
    return Ready(observed.confined, observed.summary)


def _load_model_client(profile: ModelProfile) -> None:
    models.warm_up(profile)
    gc.freeze()  # or each full collection walks all that litellm has loaded, and holds a request up for half a second


def keep_example(command: AddExample, host: Host) -> Done:
    answer = command.answer
    if not answer.succeeded or not answer.program:
        raise GeoAIError(tr("Only an answer that gave a result can be an example."))
    requests = [answer.request]
    for later, earlier in zip((answer, *reversed(command.history)), reversed(command.history), strict=False):
        if later.relation == "new" and earlier.status != "unclear" and later.status != "failed":
            break
        if earlier.status != "failed":
            requests.insert(0, earlier.request)
    used = {source.layer_id: source.layer for source in answer.program.inputs}
    layers = [layer for layer in from_specs(command.layers) if layer.id in used]
    add_example(" Then: ".join(requests), answer.program, [replace(x.profile(host), name=used[x.id]) for x in layers])
    return Done()


def clear_cache(command: ClearCache, host: Host) -> Done:
    cache.forget_all()
    return Done()


HANDLERS = {Ask: ask, Run: rerun, WarmUp: warm_up, AddExample: keep_example, ClearCache: clear_cache}
