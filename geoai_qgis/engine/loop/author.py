"""Where answers come from: the cache, or else the model, once the user has seen what it is sent."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from geoai_qgis.engine import cache
from geoai_qgis.engine.context.brief import Brief, ground_request
from geoai_qgis.engine.context.open_form import OpenForm, Terms
from geoai_qgis.engine.form import Attempt, Draft, Form, Prompt
from geoai_qgis.engine.guided import GuidedForm, Reading, is_foreign, reworded
from geoai_qgis.engine.loop.cache_key import cache_key, cache_tag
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

    def reword(self, again: bool) -> Brief:
        """The brief for the request in words that the data shares, where a guided model can find them."""
        scene, brief, turn = self._scene, self._brief, self._turn
        if not self._guided or (
            brief.grounding.question and not brief.grounding.unknown and not is_foreign(brief.grounding)
        ):
            return brief
        reading = Reading(brief.request, brief.profiles, brief.history, scene.catalogue)
        # Which of the model's words is taken would tell it a value.
        synonyms = scene.settings.privacy != "schema"
        request, findings = reworded(reading, lambda prompt: self._consult(prompt, again), synonyms)
        turn.notes += tuple(finding for finding in findings if finding.severity == "note")
        turn.doubts += tuple(finding for finding in findings if finding.severity == "doubt")
        if request != brief.request:
            turn.read_as = request
            self._brief = ground_request(request, brief.profiles, brief.history, scene.settings.privacy)
        return self._brief

    def replies(self, attempts: Sequence[Attempt], again: bool) -> Iterator[Reply]:
        """The next reply is sought only when the caller comes back for it, having added to `attempts`."""
        settings = self._scene.settings
        if settings.use_cache and again:
            cache.forget(self.cache_key)
        elif settings.use_cache and (draft := cache.recall(self.cache_key)):
            yield Reply(cached=draft)
        self._prepare()
        self._form = self._choose_form()
        for number in range(1 + RETRIES):
            prompt = self._form.prompt(attempts)
            if prompt is None:
                return
            retry = tr("Asking again ({number} of {most})", number=number, most=RETRIES)
            yield Reply(self._send(prompt, review=not number, doing=retry if number else ""))

    def read(self, reply: Reply) -> Draft:
        return reply.cached or self._form.read(reply.text)

    @property
    def cache_key(self) -> str:
        """What `local` means is settled only once the model is prepared."""
        return cache_key(self._scene, self._brief, self.model.name)

    @property
    def _guided(self) -> bool:
        return self.model.guided and self._scene.settings.mode != "code"

    def _prepare(self) -> None:
        self.model.prepare(self._scene.host)
        self._turn.model = self.model.name

    def _send(self, prompt: Prompt, review: bool, doing: str = "") -> str:
        host, model = self._scene.host, self.model
        if self._guided and model.trained:
            prompt = prompt.without_examples()
        if review and self._scene.settings.review_prompt:
            host.review_prompt(Outgoing(model.name, model.destination, model.leaves_machine, prompt_text(prompt)))
        host.check_stop()
        host.progress(Progress("model", doing or tr("Asking {model}", model=model.name)))
        return model.complete(prompt, _Recording(host, self._turn.exchanges)).reply

    def _consult(self, prompt: Prompt, again: bool) -> str:
        """The reply to a question about words. It is cached too, so that a cached answer needs no model."""
        use_cache = self._scene.settings.use_cache
        if use_cache and not again and (known := cache.recall(cache.digest(self.model.name, prompt))):
            return str(known.answer)
        self._prepare()
        reply = self._send(prompt, review=not self._turn.exchanges)
        if use_cache:
            key, tag = cache.digest(self.model.name, prompt), cache_tag(self._brief.profiles[0])
            cache.remember(cache.Entry(key, tag, Draft(reply)))
        return reply

    def _choose_form(self) -> Form:
        scene, brief, mode = self._scene, self._brief, self._mode()
        if self._guided:
            # It reads the values, but sends only the user's words and the names of layers and fields.
            return GuidedForm(brief.request, brief.profiles, brief.history, scene.catalogue, self.model.trained)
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
