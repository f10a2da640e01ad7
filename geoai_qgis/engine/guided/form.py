"""The form for small models: they answer in a sentence, and the reply's schema admits only sentences on the menu."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence

from geoai_qgis.engine.context.templates import render
from geoai_qgis.engine.form import Attempt, Draft, Prompt, Rejected, Unclear
from geoai_qgis.engine.guided.clues import FIRM, STEP
from geoai_qgis.engine.guided.doubts import doubts, is_tentative
from geoai_qgis.engine.guided.examples import nearest_examples
from geoai_qgis.engine.guided.option import Option
from geoai_qgis.engine.guided.reading import Reading
from geoai_qgis.engine.guided.refusals import refusal
from geoai_qgis.engine.guided.sentinels import without_sentinels
from geoai_qgis.engine.layers.profile import Profile
from geoai_qgis.operations.definition import Catalogue
from geoai_qgis.protocol.answers import Answer, Finding
from geoai_qgis.protocol.plans import Plan
from geoai_qgis.protocol.text import tr

EXAMPLES = 6
#: How much worse than the best fit the model's choice may be before it is sent back. Each word that grounding cannot
#: place widens it: the less that code understands of a request, the more is left to the model.
TRUST, TRUST_PER_UNKNOWN_WORD, WIDEST_TRUST = 0.15, 0.3, 0.75
#: A model that was trained for this chooses better than the fit does. It may not go against the wording, nor leave out
#: a step that a word asks for outright.
TRAINED_TRUST = FIRM - STEP - 0.1


class GuidedForm:
    """It reads the layers' values to build the menu, but sends only the user's own words and the names of layers and
    fields. So it is the same at every privacy level."""

    def __init__(
        self,
        request: str,
        profiles: Sequence[Profile],
        history: Sequence[Answer],
        catalogue: Catalogue,
        trained: bool = False,
    ) -> None:
        reading = Reading(_with_question(request, history), profiles, history, catalogue)
        self._before = reading.answered[-1] if reading.answered else None
        self._request, self._profiles = reading.request, reading.profiles
        self._grounding, self._menu = reading.grounding, reading.menu
        self._close = min(TRUST + TRUST_PER_UNKNOWN_WORD * len(self._grounding.unknown), WIDEST_TRUST)
        users_own = any(catalogue[step.op].code for option in self._menu.options[:1] for step in option.steps)
        self._trained = trained and not users_own  # no lesson has a user's operation
        self._trust = max(self._close, TRAINED_TRUST * self._trained)
        self._chosen: list[Option] = []

    def prompt(self, attempts: Sequence[Attempt]) -> Prompt | None:
        if reason := refusal(self._menu, self._profiles):
            raise Unclear(reason)
        # A model this small cannot act on advice. What did not do is taken off the menu instead.
        options = [o for o in self._menu.options if o not in self._chosen and (not attempts or o.cost <= self._close)]
        if not options:
            return None
        before = self._before.request if self._before else ""
        examples = nearest_examples(self._grounding.masked, self._menu.options, bool(before), EXAMPLES)
        sentences = [option.sentence for option in options]
        schema = {
            "type": "object",
            "properties": {"plan": {"type": "string", "enum": sentences}},
            "required": ["plan"],
            "additionalProperties": False,
        }
        messages = render("guided", examples=examples, request=self._request, before=before)
        return Prompt(messages, schema, max_tokens=32 + max(len(sentence.encode()) for sentence in sentences))

    def read(self, reply: str) -> Draft:
        said = _sentence_in(reply)
        option = next((option for option in self._menu.options if option.sentence == said), None)
        if option is None:
            raise Rejected(tr("The model's reply is none of the plans that it was offered."))
        self._chosen.append(option)
        if option.cost > self._trust:
            raise Rejected(tr("The model chose a plan that does not fit the wording of the request."))
        steps, notes = without_sentinels(option.steps, self._profiles)
        confirmed = self._trained and self._chosen == [self._menu.options[0]] and len(self._menu.options) > 1
        findings = (*self._standing(option), *doubts(option, self._menu, confirmed), *notes)
        return Draft(Plan(steps), option.relation, findings, is_tentative(option, self._menu))

    def _standing(self, option: Option) -> tuple[Finding, ...]:
        """A word that the last answer left out is still left out, unless this request names a layer or a value."""
        if not self._before or option.relation == "new" or self._grounding.subjects:
            return ()
        return tuple(finding for finding in self._before.findings if finding.code == "unused_words")


def _with_question(request: str, history: Sequence[Answer]) -> str:
    """A bare distance in reply to "How near?" completes the request that drew the question."""
    if (
        history
        and history[-1].status == "unclear"
        and (bare := re.fullmatch(r"(?i)(?:within )?(\S+ ?[^\W\d]+)\.?", request))
    ):
        completed = re.sub(
            r"(?i)\b(?:near(?:by)?(?: to)?|close (?:to|by))\b", lambda _: f"within {bare[1]} of", history[-1].request
        )
        return completed if completed != history[-1].request else request
    return request


def _sentence_in(reply: str) -> str:
    try:
        return str(json.loads(reply[reply.index("{") : reply.rindex("}") + 1])["plan"])
    except (ValueError, KeyError, RecursionError):
        return reply.strip()
