"""Keeps withheld values out of the text that goes back to a model: errors, advice and earlier answers."""

from __future__ import annotations

import ast
import builtins
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import Any

from geoai_qgis.engine.context.privacy import without_locations
from geoai_qgis.engine.layers.profile import Profile
from geoai_qgis.protocol.answers import Answer
from geoai_qgis.protocol.home import resource_folder
from geoai_qgis.protocol.plans import Plan

GAP = "…"
MOST_ERROR_CHARACTERS = 1000

_WORD = re.compile(r"\w+(?:\.\d+)*")
_STAND_IN = re.compile(r"<withheld \d+>")


class Veil:
    """The difference between the layers as they are and as the model may see them, given what the user `typed`."""

    def __init__(self, profiles: Sequence[Profile], shown: Sequence[Profile], typed: Iterable[str]) -> None:
        self._profiles, self._shown = profiles, shown
        self._typed = "\n".join(typed).casefold()
        self._stand_ins: dict[str, str] = {}

    def error(self, message: str, code: str) -> str:
        """An exception's message can hold any row of the data, so only words known to be harmless stay."""
        known = {*_words(code), *_words(self._typed)}
        for profile in self._shown:
            known.update(_words(" ".join([profile.name, profile.crs, *_texts(profile)])))
        message = self._replace(without_locations(message[:MOST_ERROR_CHARACTERS]), lambda value: GAP)

        def keep(word: re.Match[str]) -> str:
            folded = word[0].casefold()
            return word[0] if folded in known or folded in _error_words() else GAP

        return re.sub(rf"{GAP}(?:[\s,.:/@-]*{GAP})+", GAP, _WORD.sub(keep, message))

    def exception(self, name: str, code: str) -> str:
        """The name of an exception's type, which code can make up from the data."""
        return name if re.fullmatch(r"(?:[A-Z]+[a-z]*){1,5}(Error|Exception)", name) else self.error(name, code)

    def advice(self, text: str) -> str:
        """Our own advice is written to hold no value. This catches a hidden field in a list of fields, say."""
        return self._replace(without_locations(text), lambda value: GAP, shortest=3)

    def hides(self, text: str) -> bool:
        return self._replace(text, lambda value: GAP, shortest=3) != text

    def cover(self, answer: Answer) -> Answer:
        """An earlier answer with no results, and with stand-ins for values that it may have got at another level."""
        program = answer.program
        if program:
            program = replace(
                program,
                code=_change_code(program.code, self._cover),
                plan=program.plan and _change_plan(program.plan, self._cover, self._hidden_fields),
                constants=(),
                step_texts=tuple(self.advice(text) for text in program.step_texts),
            )
        return Answer(
            answer.request,
            answer.status,
            self.advice(answer.message) if answer.status == "unclear" else "",
            program,
            relation=answer.relation,
            result_type=answer.result_type,
        )

    def uncover(self, answer: Plan | str) -> Plan | str:
        """A new answer, with the real values in place of the stand-ins that it repeats."""
        real = {stand_in: value for value, stand_in in self._stand_ins.items()}

        def restore(text: str) -> str:
            return _STAND_IN.sub(lambda match: real.get(match[0], match[0]), text)

        if not real:
            return answer
        return _change_code(answer, restore) if isinstance(answer, str) else _change_plan(answer, restore, set(real))

    def _cover(self, text: str) -> str:
        def stand_in(value: str) -> str:
            return self._stand_ins.setdefault(value, f"<withheld {len(self._stand_ins) + 1}>")

        if without_locations(text) != text and text.casefold() not in self._typed:
            return stand_in(text)
        return stand_in(text) if text in self._withheld else self._replace(text, stand_in, shortest=3)

    def _replace(self, text: str, by: Callable[[str], str], shortest: int = 1) -> str:
        found = [value for value in self._withheld if len(value) >= shortest and value in text]
        if not found:
            return text
        pattern = "|".join(re.escape(value) for value in sorted(found, key=len, reverse=True))
        return re.sub(rf"(?<![^\W_])(?:{pattern})(?![^\W_])", lambda match: by(match[0]), text)

    @cached_property
    def _hidden_fields(self) -> set[str]:
        return {field.name for profile in self._profiles for field in profile.fields if field.hidden}

    @cached_property
    def _withheld(self) -> set[str]:
        allowed = {text for profile in self._shown for text in (profile.name, *_texts(profile))}
        typed = f" {' '.join(_words(self._typed))} "
        return {
            text
            for text in {text for profile in self._profiles for text in _texts(profile, numbers=False)} - allowed
            if (words := _words(text)) and f" {' '.join(words)} " not in typed
        }


def _texts(profile: Profile, numbers: bool = True) -> Iterator[str]:
    """The names of a layer's fields and every value that its profile holds."""
    for field in profile.fields:
        yield field.name
        for value in (*field.values, field.minimum, field.maximum, *(row.get(field.name) for row in profile.rows)):
            if isinstance(value, str) or (numbers and value is not None):
                yield str(value)


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


@cache
def _error_words() -> frozenset[str]:
    """The language of Python's and GeoPandas's error messages."""
    import geopandas
    import shapely

    prose = (resource_folder("templates") / "error_words.txt").read_text(encoding="utf-8")
    names = (builtins, geopandas, geopandas.GeoDataFrame, geopandas.GeoSeries, shapely)
    return frozenset(_words(" ".join([prose, *(name for owner in names for name in dir(owner))])))


def _change_code(code: str, change: Callable[[str], str]) -> str:
    """`code` with `change` applied to its string literals. It is rewritten only if that, or a comment, calls for it."""
    try:
        tree = ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return change(code)
    changed = any(change(line.partition("#")[2]) != line.partition("#")[2] for line in code.splitlines())
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and (new := change(node.value)) != node.value:
            node.value, changed = new, True
    return ast.unparse(tree) + "\n" if changed else code


def _change_plan(plan: Plan, change: Callable[[str], str], fields: set[str]) -> Plan:
    """`plan` with `change` applied to its values, its expressions and the names in `fields`, but not to keywords."""

    def visit(item: Any, is_value: bool) -> Any:
        if isinstance(item, dict):
            return {key: visit(part, key in ("value", "expression")) for key, part in item.items()}
        if isinstance(item, list | tuple):
            return [visit(part, is_value) for part in item]
        return change(item) if isinstance(item, str) and (is_value or item in fields) else item

    return Plan(tuple(replace(step, args=visit(step.args, False)) for step in plan.steps))
