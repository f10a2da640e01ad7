"""How a request is put to a capable model: it sees the whole catalogue, and answers with a plan or with code."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, get_args

from geoai_qgis.engine.context.brief import Brief
from geoai_qgis.engine.context.descriptors import ADescriptor
from geoai_qgis.engine.context.detail import Detail, details
from geoai_qgis.engine.context.examples import Example, load_examples, nearest
from geoai_qgis.engine.context.privacy import crs_name, without_locations
from geoai_qgis.engine.context.relation import last_result
from geoai_qgis.engine.context.reply import parse_reply
from geoai_qgis.engine.context.templates import render
from geoai_qgis.engine.form import Attempt, Draft, Prompt, Rejected, Unclear
from geoai_qgis.engine.plans import catalogue_text, plan_schema, read_plan, write_plan
from geoai_qgis.operations.definition import Catalogue
from geoai_qgis.protocol.answers import Answer, Relation, ResultType
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.layers import Project
from geoai_qgis.protocol.settings import Mode
from geoai_qgis.protocol.text import tr

EXAMPLES = 4
MOST_HOLDERS = 4
MOST_QUOTED_CHARACTERS = 8000  # of a reply that is shown to the model again


@dataclass(frozen=True)
class Terms:
    """What a model may answer with, and how it is told of the layers."""

    mode: Mode
    catalogue: Catalogue
    libraries: tuple[str, ...]
    result_types: tuple[str, ...]  # empty: any
    project: Project
    descriptor: ADescriptor
    own_examples: bool


class OpenForm:
    def __init__(self, brief: Brief, terms: Terms, fits: Callable[[Prompt], bool]) -> None:
        self._brief, self._terms, self._fits = brief, terms, fits
        self._plans, self._code = terms.mode != "code", terms.mode != "plan"
        self._history = brief.shown_history

    def prompt(self, attempts: Sequence[Attempt]) -> Prompt:
        for detail, examples, history, recent in self._ever_shorter(attempts):
            prompt = Prompt(self._messages(detail, examples, history, recent))
            if self._fits(prompt):
                schema = plan_schema(self._terms.catalogue, code=self._code) if self._plans else None
                return replace(prompt, schema=schema)
        if self._plans and self._code:  # the catalogue is the longest part, and code can do without it
            self._plans = False
            return self.prompt(attempts)
        raise GeoAIError(
            tr(
                "The prompt is too long for this model's context window, even with the layers cut to their names. "
                "Start a new chat, use fewer layers, or give the model a larger window in the options."
            )
        )

    def read(self, reply: str) -> Draft:
        parsed = parse_reply(reply)
        if parsed.question:
            raise Unclear(parsed.question)
        if parsed.steps is not None:
            return Draft(self._brief.veil.uncover(read_plan(parsed.steps)), parsed.relation)
        if not self._code:
            raise Rejected(
                tr("The model answered with code where only a plan is allowed. Allow it to write code, or reword."),
                "Code is not allowed here. Answer with steps, or say in `question` why the operations cannot do it.",
            )
        return Draft(self._brief.veil.uncover(parsed.code), parsed.relation)

    def _ever_shorter(
        self, attempts: Sequence[Attempt]
    ) -> Iterator[tuple[Detail, Sequence[Example], Sequence[Answer], Sequence[Attempt]]]:
        brief, before = self._brief, last_result(self._history)
        usable = [example for example in load_examples() if self._may_show(example)]
        examples = nearest(brief.request, usable, EXAMPLES)
        fields = dict.fromkeys([*((layer, field) for layer, field, _ in brief.named), *brief.grounding.fields])
        holders = {layer for layer, _ in fields}  # a field that many layers have points to none of them
        layers = {*brief.grounding.layers, *(holders if len(holders) <= MOST_HOLDERS else ())}
        if before and before.program:
            layers.update(source.layer for source in before.program.inputs)
            code = before.program.code
            fields |= dict.fromkeys((p.name, f.name) for p in brief.shown for f in p.fields if f.name in code)
        essential = [answer for answer in self._history if answer is before or answer is self._history[-1]]
        for detail in details(brief.shown, self._terms.descriptor, layers, list(fields)):
            yield detail, examples, self._history, attempts
            yield detail, examples[:2], essential, attempts[-1:]
        yield detail, (), essential, [replace(attempt, reply=attempt.reply[:1000]) for attempt in attempts[-1:]]

    def _messages(
        self, detail: Detail, examples: Sequence[Example], history: Sequence[Answer], attempts: Sequence[Attempt]
    ) -> tuple[dict[str, str], ...]:
        terms = self._terms
        return render(
            "answer",
            plans=self._plans,
            code=self._code,
            catalogue=catalogue_text(terms.catalogue),
            libraries=terms.libraries,
            result_types=terms.result_types or get_args(ResultType),
            result_type_is_given=bool(terms.result_types),
            layers=detail.texts,
            project={
                "crs": crs_name(terms.project.crs),
                "map_units": terms.project.map_units,
                "unusable": [without_locations(title) for title in terms.project.unusable],
            },
            examples=[
                {"request": e.request, "layers": e.layers, "reply": self._reply("new", e.steps, e.code)}
                for e in examples
            ],
            history=[{"request": answer.request, "reply": self._earlier_reply(answer)} for answer in history],
            request=self._brief.request,
            attempts=[replace(attempt, reply=attempt.reply[:MOST_QUOTED_CHARACTERS]) for attempt in attempts],
        )

    def _may_show(self, example: Example) -> bool:
        if not (self._plans if example.steps else self._code):
            return False
        text = f"{example.request} {example.layers} {example.code} {json.dumps(example.steps, ensure_ascii=False)}"
        return not example.own or (self._terms.own_examples and not self._brief.veil.hides(text))

    def _earlier_reply(self, answer: Answer) -> str:
        program = answer.program
        if answer.status == "unclear":
            return self._reply(answer.relation, question=answer.message)
        if answer.status == "failed" or not program:
            return "(This request failed and gave no result.)"
        if program.plan and self._plans:
            return self._reply(answer.relation, write_plan(program.plan)["steps"])
        return self._reply(answer.relation, code=program.code)

    def _reply(self, relation: Relation, steps: list[Any] | None = None, code: str = "", question: str = "") -> str:
        """An answer as this mode asks the model to write it."""
        if not self._plans:
            return f"Question: {question}" if question else f"```python\n# relation: {relation}\n{code.strip()}\n```"
        reply = {"relation": relation, "steps": steps or [], "code": code.strip(), "question": question}
        return json.dumps({k: v for k, v in reply.items() if k != "code" or self._code or code}, ensure_ascii=False)
