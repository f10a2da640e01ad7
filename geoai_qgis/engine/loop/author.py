"""Where answers come from: the cache, or else the model, once the user has seen what it is sent."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from geoai_qgis.engine import cache
from geoai_qgis.engine.context.brief import Brief
from geoai_qgis.engine.context.open_form import OpenForm, Terms
from geoai_qgis.engine.form import Attempt, Draft, Form, Prompt
from geoai_qgis.engine.guided import GuidedForm
from geoai_qgis.engine.loop.cache_key import cache_key
from geoai_qgis.engine.loop.scene import Scene, Turn
from geoai_qgis.engine.models import open_model, prompt_text
from geoai_qgis.protocol.answers import Exchange
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.host import Host, Outgoing, Progress
from geoai_qgis.protocol.settings import Mode
from geoai_qgis.protocol.text import tr

RETRIES = 5
MOST_REPLY_ROOM = 2048  # tokens of the window that a prompt leaves free


@dataclass(frozen=True)
class Reply:
    text: str = ""
    cached: Draft | None = None


class _Recording(Host):
    """The face as a model uses it, which also keeps every call for the answer, the failed ones too."""

    def __init__(self, host: Host, exchanges: list[Exchange]) -> None:
        self.stop, self._host, self._exchanges = host.stop, host, exchanges

    def progress(self, progress: Progress) -> None:
        self._host.progress(progress)

    def stream(self, text: str) -> None:
        self._host.stream(text)

    def record(self, exchange: Exchange) -> None:
        self._exchanges.append(exchange)
        self._host.record(exchange)


class Author:
    def __init__(self, scene: Scene, brief: Brief, turn: Turn) -> None:
        self._scene, self._brief, self._turn = scene, brief, turn
        self.model = open_model(scene.settings.profile, scene.key)
        turn.model = self.model.name
        self._form: Form

    def replies(self, attempts: Sequence[Attempt], again: bool) -> Iterator[Reply]:
        """The next reply is sought only when the caller comes back for it, having added to `attempts`."""
        settings, host, model = self._scene.settings, self._scene.host, self.model
        if settings.use_cache and again:
            cache.forget(self.cache_key)
        elif settings.use_cache and (draft := cache.recall(self.cache_key)):
            yield Reply(cached=draft)
        model.prepare(host)
        self._turn.model = model.name
        self._form = self._choose_form()
        for number in range(1 + RETRIES):
            prompt = self._form.prompt(attempts)
            if prompt is None:
                return
            if number == 0 and settings.review_prompt:
                host.review_prompt(Outgoing(model.name, model.destination, model.leaves_machine, prompt_text(prompt)))
            host.check_stop()
            retry = tr("Asking again ({number} of {most})", number=number, most=RETRIES)
            host.progress(Progress("model", retry if number else tr("Asking {model}", model=model.name)))
            yield Reply(model.complete(prompt, _Recording(host, self._turn.exchanges)).reply)

    def read(self, reply: Reply) -> Draft:
        return reply.cached or self._form.read(reply.text)

    @property
    def cache_key(self) -> str:
        """What `local` means is settled only once the model is prepared."""
        return cache_key(self._scene, self._brief, self.model.name)

    def _choose_form(self) -> Form:
        scene, brief, mode = self._scene, self._brief, self._mode()
        # A menu is built from the words that the request shares with the data. Only the model can translate others.
        if self.model.guided and mode != "code" and not brief.grounding.needs_translating:
            # It reads the values, but sends only the user's words and the names of layers and fields.
            return GuidedForm(brief.request, brief.profiles, brief.history, scene.catalogue)
        terms = Terms(
            mode,
            scene.catalogue,
            scene.settings.libraries,
            scene.options.result_types,
            scene.project,
            scene.options.descriptor,
            own_examples=scene.settings.privacy != "schema",
        )
        return OpenForm(brief, terms, self._fits)

    def _mode(self) -> Mode:
        """Asking for code mode overrides a small model's default, but not the user's own setting for it."""
        settings = self._scene.settings
        if settings.mode == "code" and settings.profile.may_write_code is False:
            raise GeoAIError(
                tr("{model} may not write code. Allow it in the options, or ask for a plan.", model=self.model.name)
            )
        return settings.mode if settings.mode == "code" or self.model.may_write_code else "plan"

    def _fits(self, prompt: Prompt) -> bool:
        window = self.model.context_tokens
        return self.model.count_tokens(prompt) <= window - min(MOST_REPLY_ROOM, window // 6)
