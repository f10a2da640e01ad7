"""Request coverage: does the answer use everything that was asked for, and nothing else? No model is called."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import pyproj

from geoai_qgis.engine.checks.code_usage import code_usage
from geoai_qgis.engine.checks.demands import Demand, demands_of, second_readings, turns_around
from geoai_qgis.engine.checks.usage import RowTest, Usage, plan_usage
from geoai_qgis.engine.ground import Grounding, read_request
from geoai_qgis.engine.ground.words import keys, name_keys
from geoai_qgis.engine.layers.profile import Profile
from geoai_qgis.protocol.answers import Answer, Finding, Program, Relation
from geoai_qgis.protocol.plans import Condition
from geoai_qgis.protocol.text import tr


def check_coverage(
    request: str, profiles: Sequence[Profile], history: Sequence[Answer], program: Program, relation: Relation
) -> tuple[Finding, ...]:
    answered = [answer for answer in history if answer.program and answer.status != "failed"]
    previous = answered[-1].program if answered else None
    context = [source.layer for source in previous.inputs] if previous else []
    now = read_request(request, profiles, context)
    fresh = relation == "new" and not any(source.layer in context for source in program.inputs)
    thread = _thread(answered) if _continues(now, relation, context) and not fresh else []
    earlier = [read_request(answer.request, profiles, context) for answer in thread]
    usage, in_feet = _usage(program), _works_in_feet(program, profiles)

    demands = list(demands_of(now, in_feet, earlier))
    if previous and earlier:
        # What the last answer met still holds, unless this request overrides it.
        before = _usage(previous)
        standing = (demand for grounding in earlier for demand in demands_of(grounding, in_feet))
        demands += [d for d in standing if d.judge(before) == "met" and not _overridden(d, now, relation)]
    findings = [finding for demand in demands for finding in _judge(demand, usage)]
    said = [now, *earlier, *(read_request(a.request, profiles) for a in history[-1:] if a.status == "unclear")]
    carried = _usage(previous) if previous and relation != "new" and answered[-1].status == "ok" else None
    findings += _unasked(usage, said, profiles, carried)
    findings += _other_readings(now, usage)
    return tuple(dict.fromkeys(findings))


def as_asked(findings: Sequence[Finding], grounding: Grounding) -> Iterator[Finding]:
    """ "The people in the tracts that touch the river" asks for whole tracts, so counting them whole is only noted."""
    for finding in findings:
        meant = finding.code == "partly_covered" and grounding.asks_for_those_that_touch
        yield replace(finding, severity="note") if meant else finding


def _usage(program: Program) -> Usage:
    return plan_usage(program, program.plan) if program.plan else code_usage(program)


def _continues(now: Grounding, relation: Relation, context: Sequence[str]) -> bool:
    """A request that names no layer leans on the conversation, whatever the model says."""
    named = any(subject.head or not set(subject.layers) & set(context) for subject in now.subjects)
    return not named or (relation != "new" and bool(now.cue("back", "instead")))


def _thread(answered: Sequence[Answer]) -> Sequence[Answer]:
    starts = [index for index, answer in enumerate(answered) if answer.relation == "new"]
    return answered[starts[-1] if starts else 0 :]


def _overridden(demand: Demand, now: Grounding, relation: Relation) -> bool:
    if (
        now.cue("reverse", "discard", "drop", "undo")
        or any(subject.negated for subject in now.subjects)
        or (demand.kind == "sense" and turns_around(now))
    ):
        return True
    if demand.kind == "statistic":
        return bool(now.cues or now.subjects or now.unknown)
    if demand.kind == "sense":
        return bool(
            now.subjects or now.unknown or now.cue("max", "min") or any(quantity.test for quantity in now.quantities)
        )
    if relation == "extends":
        return False
    if demand.kind == "number":
        return bool(now.unknown or now.cue("double", "triple", "halve")) or bool(now.quantities)
    other_layer = any(subject.head and not set(subject.layers) & set(demand.layers) for subject in now.subjects)
    if demand.kind == "layer":
        return other_layer or bool(now.subjects and now.cue("instead"))
    fields = {field for _, field in now.fields}
    numbers = any(quantity.role in ("number", "threshold") for quantity in now.quantities)
    return (
        other_layer
        or numbers
        or bool(fields & set(demand.fields) or now.cue("all") or (now.cue("instead") and (now.subjects or now.unknown)))
    )


def _works_in_feet(program: Program, profiles: Sequence[Profile]) -> bool:
    """Could a bare number in the code be in feet? The guards see to it that it then is."""
    read = {source.layer for source in program.inputs}
    if program.plan or any(profile.name in read and re.search("f(oo|ee)?t", profile.crs_unit) for profile in profiles):
        return not program.plan
    for code in re.findall(r"(?i)(?:epsg\W{1,3}|to_crs\()(\d{4,5})\b", program.code):
        try:
            if "foot" in pyproj.CRS.from_epsg(code).axis_info[0].unit_name:
                return True
        except pyproj.exceptions.CRSError:
            continue
    return False


def _judge(demand: Demand, usage: Usage) -> Iterator[Finding]:
    verdict = demand.judge(usage)
    if verdict == "reversed":
        message = tr("The answer seems to turn “{words}” around, or to compare in another way.", words=demand.text)
        advice = f'The request says "{demand.text}". The answer has the sense or the comparison wrong: check it.'
        yield Finding("sense_reversed", "doubt", message, advice)
    elif verdict == "unused":
        message = tr("The request says “{words}”, but the answer does not use it.", words=demand.text)
        advice = f'The request says "{demand.text}", but the answer does not use that {demand.kind}. Use it.'
        yield Finding(f"unused_{demand.kind}", "doubt", message, advice)


def _unasked(
    usage: Usage, said: Sequence[Grounding], profiles: Sequence[Profile], carried: Usage | None
) -> Iterator[Finding]:
    """`carried` is what the answer before did, if this one builds on it and nothing was doubted in it."""
    few = any(
        g.unknown
        or g.cue("max", "min", "sort", "nearest", "farthest", "few", "unsupported")
        or any(q.role == "number" for q in g.quantities)
        for g in said
    )
    if usage.kept_ends and not few and not (carried and carried.kept_ends):
        message = tr("The answer keeps only a few of the rows, which the request does not ask for.")
        yield Finding("unasked_filter", "doubt", message, "The answer keeps only a few rows. Return all of them.")
    for profile in (profile for profile in profiles if profile.name in usage.layers):
        for field in profile.fields:
            tests = [test for test in usage.tests if field.name in test.fields and test.selects]
            tests = [test for test in tests if not (carried and test in carried.tests)]
            if any(not _asked(test, field.name, profile, said) for test in tests):
                message = tr("The answer filters on {field}, which the request does not ask for.", field=field.name)
                advice = "The answer filters rows in a way that the request does not ask for. Remove that filter."
                yield Finding("unasked_filter", "doubt", message, advice)


def _asked(test: RowTest, field: str, profile: Profile, said: Sequence[Grounding]) -> bool:
    tidy = all(
        str(value).lower() in ("0", "", "-9999", "-999", "<null>", "null", "none", "n/a") for value in test.values
    )
    if not test.values or (tidy and test.test != "="):
        return True
    words = {*keys(profile.description), *name_keys(profile.title)}
    words |= {key for grounding in said for word in grounding.scan.words for key in (word.key, *keys(word.raw))}
    numbers = any(
        q.role in ("number", "threshold", "size") or q.test
        for grounding in said
        for q in grounding.quantities
        if q.role != "distance"
    )
    if (
        any(field == name for grounding in said for _, name in grounding.fields)
        or set(keys(field)) <= set(keys(profile.description))
        or any(set(keys(str(value))) & words - said[0].scan.lexicon.common for value in test.values)
        or (numbers and not isinstance(test.values[0], str))
    ):
        return True
    # A word that nothing explains may be the filter in other words, or in another language. So may a seeming remark.
    for grounding in said:
        subjects = [subject for subject in grounding.subjects if profile.name in subject.layers]
        beside = any(s.at.start - 2 <= index <= s.at.stop + 3 for s in subjects for index in grounding.unknown)
        if beside or grounding.background or (grounding.unknown and not subjects):
            return True
    return False


def _written(condition: Condition) -> str:
    return f"{condition.field} {condition.test} {condition.value!r}"


def _other_readings(now: Grounding, usage: Usage) -> Iterator[Finding]:
    for found in (found for subject in now.subjects for found in subject.filters):
        if pair := second_readings(found, usage):
            taken, other = (_written(reading.condition) for reading in pair)
            message = tr(
                "“{words}” was read as {taken}. It could also mean {other}.", words=found.text, taken=taken, other=other
            )
            yield Finding("two_readings", "note", message, follow_up=tr("Use {other} instead", other=other))
