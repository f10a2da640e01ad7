"""Slots for fields, and for the formulas and join keys made of them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from geoai_qgis.engine.ground.comparisons import is_date, is_numeric
from geoai_qgis.engine.ground.likeness import likeness
from geoai_qgis.engine.ground.mentions import Scan
from geoai_qgis.engine.ground.words import name_keys
from geoai_qgis.engine.guided.clues import UNUSUAL, is_id, position_of
from geoai_qgis.engine.guided.field_cues import contests, repeats
from geoai_qgis.engine.guided.formulas import conversions, formulas, quoted
from geoai_qgis.engine.guided.operands import Operand, key_between
from geoai_qgis.engine.guided.slots.fill import GUESS, Context, Fill, numbers_its_features
from geoai_qgis.engine.guided.slots.quantities import numbers
from geoai_qgis.operations.definition import NUMERIC


def mentioned(context: Context, operand: Operand, fits: Callable[[str], bool]) -> Iterator[Fill]:
    seen = set()
    for mention in context.clues.fields:
        name = next((name for layer, name in mention.fields if layer in operand.layers and fits(name)), None)
        if (
            name
            and is_id(name)
            and not mention.sure
            and not context.clues.grounding.scan.plays(mention.at.start - 1, "by")
            and not repeats(mention, context.clues.grounding.scan)
        ):
            continue
        if name and name not in seen and mention.at.start < context.clues.grounding.replaced_from:
            same = [m for m in context.clues.fields if m is mention or m.fields[0][1] == name]
            is_subject = any(position_of(subject) == mention.at.start for subject in context.clues.grounding.subjects)
            is_subject &= not repeats(mention, context.clues.grounding.scan)
            if mention.at.start not in operand.uses:
                seen.add(name)
                yield Fill(
                    mention.text,
                    name,
                    frozenset(m.at.start for m in same),
                    0.6 * is_subject + 0.5 * (mention.at.start in context.used),
                )


def numeric(context: Context, operand: Operand | None) -> Iterator[Fill]:
    if operand is None:
        return
    known = {f.name: f for f in context.known_fields(operand)}
    names = [
        name for name, kind in operand.shape.fields if kind in NUMERIC or (name in known and is_numeric(known[name]))
    ]
    names = [name for name in names if not (name in known and numbers_its_features(known[name], context))]
    named = list(mentioned(context, operand, names.__contains__))
    named = [fill for fill in named if not (is_id(fill.value) and fill.uses <= context.used)]  # the key of a join
    yield from (replace(fill, cost=fill.cost + UNUSUAL * is_id(fill.value)) for fill in named)
    if operand.added:
        scan = context.clues.grounding.scan
        waiting = (at for fill in named for at in fill.uses - context.used)
        divisors = all(scan.plays(at - 2, "grouped") and scan.words[at - 1].kind == "number" for at in waiting)
        yield Fill(name_keys(operand.added)[0], operand.added, cost=0.5 * (not divisors))  # "per 100 residents"
    elif not named and (context.clues.grounding.unknown or _ranks_points(context, operand)):
        yield from (Fill(name, name, cost=GUESS, guess=name) for name in names if not is_id(name))


def _ranks_points(context: Context, operand: Operand) -> bool:
    """ "The largest" of points or rows can only be by some field."""
    ranked = context.clues.cued("max", "min") and not context.clues.counted and not context.clues.cued("nearest")
    return bool(ranked) and operand.shape.geometry in ("point", "none")


def category(context: Context, text_only: bool = False) -> Iterator[Fill]:
    known = {f.name: f for f in context.known_fields(context.layer)}
    named = list(
        mentioned(
            context,
            context.layer,
            lambda name: (
                name in known and not (text_only and is_numeric(known[name]) and (known[name].distinct or 0) > 8)
            ),
        )
    )
    scan = context.clues.grounding.scan

    def follows_by(at: int) -> bool:  # not in "per 1,000 residents"
        return scan.plays(at - 1, "by") or (scan.plays(at - 2, "by") and scan.words[at - 1].kind != "number")

    marked = [fill for fill in named if any(map(follows_by, fill.uses))]
    for fill in named:
        amount = is_numeric(known[fill.value])
        unlikely = bool(marked or amount) + (amount and (known[fill.value].distinct or 0) > 12)
        yield replace(fill, cost=fill.cost + UNUSUAL * unlikely * (fill not in marked))


def name_field(context: Context) -> Iterator[Fill]:
    """A field to label or to group by: one that the request names, or else the one that names the features."""
    names = dict(context.layer.shape.fields)
    yield from mentioned(context, context.layer, names.__contains__)
    texts = [
        f for f in context.known_fields(context.layer) if f.type == "text" and not is_numeric(f) and not is_date(f)
    ]
    if texts:
        best = max(texts, key=lambda f: ("name" in f.name.lower(), not is_id(f.name), f.distinct or 0))
        scan = context.clues.grounding.scan
        said = [index for index in context.clues.grounding.unknown if scan.lexicon.alike(scan.words[index].key, "name")]
        yield Fill(best.name, best.name, frozenset(said), 0.3)


def all_fields(context: Context) -> Iterator[Fill]:
    named = [
        fill
        for fill in mentioned(context, context.layer, dict(context.layer.shape.fields).__contains__)
        if not fill.cost
    ]
    if named:
        yield Fill(
            ", ".join(f.text for f in named), [f.value for f in named], frozenset().union(*(f.uses for f in named))
        )


def coordinate(context: Context, *names: str) -> Iterator[Fill]:
    for known in context.known_fields(context.layer):
        if is_numeric(known) and not set(names).isdisjoint(name_keys(known.name)):
            named = [m.at.start for m in context.clues.fields if any(name == known.name for _, name in m.fields)]
            yield Fill(known.name, known.name, frozenset(named))


def _divides(scan: Scan, at: int) -> bool:
    """As "homes" does in "per 1,000 homes", "9 percent of the homes" and "the percent of homes that flood"."""
    if scan.plays(at - 2, "grouped") and scan.words[at - 1].kind == "number":
        return True
    of = next((index for index in range(at - 1, max(at - 4, 0), -1) if scan.words[index].key == "of"), 0)
    narrowed = scan.words[of - 2].kind == "number" or scan.plays(at + 1, "link", "no", "in", "is") if of > 1 else False
    share = scan.plays(of - 1, "percent") or scan.words[of - 1].key in ("percentage", "share", "proportion", "fraction")
    return narrowed and share and not any(scan.plays(i, "in", "link") for i in range(of, at))


def operand_of_formula(context: Context) -> Iterator[Fill]:
    signs = [cue.at.start for cue in context.clues.cued("per", "exceeds")]
    signs += [
        cue.at.start
        for cue in context.clues.cued("percent")
        if context.clues.grounding.scan.plays(cue.at.start - 2, "as")
    ]
    divisors = {m.at.start for m in context.clues.fields if _divides(context.clues.grounding.scan, m.at.start)}
    divisors -= context.used
    for fill in numeric(context, context.layer):
        if divisors and fill.uses:
            yield Fill(fill.text, quoted(fill.value), fill.uses, UNUSUAL * divisors.isdisjoint(fill.uses))
        elif fill.uses:
            first = all(m.at.start >= min(fill.uses) for m in context.clues.fields if m.at.start not in context.used)
            yield Fill(
                fill.text, quoted(fill.value), fill.uses, 0.5 * (max(fill.uses) < min(signs) if signs else first)
            )
    counting = {mention.at.start - 1 for mention in context.clues.fields}  # "per 1,000 residents"
    scan = context.clues.grounding.scan
    for fill in numbers(context, None):
        at = min(fill.uses)
        counts = scan.plays(at - 1, "grouped") and scan.words[at - 1].key != "by" and at + 1 < len(scan.words)
        if (
            counting.isdisjoint(fill.uses)
            and fill.value
            and not counts
            and not (scan.plays(at - 1, "comma", "break", "than") or scan.plays(at + 1, "percent"))
        ):
            yield Fill(fill.text, str(fill.value), fill.uses)


def contest(context: Context) -> Iterator[Fill]:
    """It is said with the larger field first."""
    for found in contests(context.clues.grounding):
        amounts = [fill for fill in numeric(context, context.layer) if fill.uses]
        pair = [next((f for f in amounts if m.at.start in f.uses), None) for m in (found.first, found.second)]
        larger, smaller = pair if found.test.startswith(">") else pair[::-1]
        if larger and smaller and larger is not smaller:
            test = found.test.replace("<", ">")
            text = f"{larger.text} {'exceeds' if test == '>' else 'is at least'} {smaller.text}"
            excess = f"{quoted(larger.value)} - {quoted(smaller.value)}"
            yield Fill(text, excess, larger.uses | smaller.uses, parts={"test": test})


def whole(context: Context) -> Iterator[Fill]:
    """The field that the only one named is a part of, as POP_65UP is of TOT_POP."""
    lexicon = context.clues.grounding.scan.lexicon
    parts = [fill.value for fill in numeric(context, context.layer) if fill.uses and not is_id(fill.value)]
    for field in filter(is_numeric, context.known_fields(context.layer) if len(parts) == 1 else ()):
        counted = [key for key in lexicon.parts(field.name) if "total" not in lexicon.properties.of(key)]
        own = lexicon.parts(parts[0])
        if field.name != parts[0] and len(counted) == 1 and any(likeness(key, counted[0], lexicon) for key in own):
            yield Fill(field.name, field.name, cost=0.2, guess=field.name)


def formula(context: Context) -> Iterator[Fill]:
    clues = context.clues
    for found in (*formulas(clues, context.layer), *conversions(clues, context.layer)):
        name = found.name or next((name.text for name in clues.grounding.new_names), "result")
        yield Fill(clues.grounding.scan.text(found.at), found.expression, frozenset(found.at), parts={"name": name})


def key(context: Context) -> Iterator[Fill]:
    wanted = {name for mention in context.clues.fields if mention.sure for _, name in mention.fields}
    for ours in sorted(context.layer.layers):
        for theirs in sorted(context.other.layers if context.other else ()):
            pair = key_between(context.profiles[ours], context.profiles[theirs], wanted) if ours != theirs else None
            if pair and pair[0] in dict(context.layer.shape.fields):
                named = [m.at.start for m in context.clues.fields if any(name in pair for _, name in m.fields[:2])]
                table_first = context.layer.shape.geometry == "none" != context.profiles[theirs].geometry
                yield Fill(pair[0], pair[0], frozenset(named), 2.0 * table_first, {"other": pair[1]})
                return
