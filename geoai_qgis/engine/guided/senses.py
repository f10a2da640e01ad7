"""Cue words that mean something else beside certain neighbours. A rule gives the cue as it is then meant."""

from __future__ import annotations

import re
from dataclasses import replace

from geoai_qgis.engine.ground import Grounding
from geoai_qgis.engine.ground.mentions import Cue, Scan
from geoai_qgis.engine.ground.runs import SMALL

_PASSIVE = re.compile("covered|crossed|touched|hit|affected|served|flooded|burn(t|ed)|occupied|overlapped|intersected")
_MARKS = re.compile("(?i)scor|rating|rated|grade|quality|cond|index|stars|perform|pci")


def in_context(cue: Cue, grounding: Grounding) -> Cue:
    """The first rule that applies decides."""
    rules = (
        _ground, _count, _parts, _drop, _rest, _field_name, _strip, _first, _each, _shade, _buffer, _tag, _single,
        _lengths, _worst, _join, _collapse, _merge, _combined, _nearest, _overlay, _follow_up, _faults,
        _statistic, _inside_a_subject, _cells, _order,
    )  # fmt: skip
    return next(filter(None, (rule(cue, grounding) for rule in rules)), cue)


def _distributes(each: Cue, grounding: Grounding) -> bool:
    """Not in "2 km from every school", nor in "covered by"."""
    scan = grounding.scan
    beyond = any(q.target == each.at.stop and q.test.startswith(">") for q in grounding.quantities)
    passive = scan.words[each.at.start].key == "by" and bool(_PASSIVE.fullmatch(scan.words[each.at.start - 1].key))
    passive |= (
        each.text.lower() == "by"
        and each.at.start - 1 in grounding.unknown
        and scan.words[each.at.start - 1].key.endswith("ed")
    )
    together = each.text.lower() == "for all" and grounding.cue("total", "mean", "median", "count")
    return not (beyond or passive or together)


def _count(cue: Cue, grounding: Grounding) -> Cue | None:
    """ "How many miles" and "how many residents" ask for a total."""
    amounts = (*(quantity for quantity in grounding.quantities if quantity.role == "unit"), *grounding.field_mentions)
    follows = {m.at.start for m in amounts} - {subject.at.start for subject in grounding.subjects}
    heads = {index for subject in grounding.subjects for index in subject.at}
    if cue.text.lower() == "counts" and any(m.at.stop == cue.at.start and m.at.start not in heads for m in amounts):
        return replace(cue, intents=(), firm=False)  # "the table's sheep counts" are a field
    if "count" not in cue.intents or cue.at.stop not in follows:
        return None
    each = any("each" in other.intents and _distributes(other, grounding) for other in grounding.cues)
    return replace(cue, intents=("total",), firm=not (each or grounding.cue("nearest", "mean", "median")))


def _ground(cue: Cue, grounding: Grounding) -> Cue | None:
    """ "The ground within 50 m of a well" is a zone, where no layer is named to take it from."""
    targets = {quantity.target for quantity in grounding.quantities if quantity.test.startswith("<")}
    measured = {quantity.target for quantity in grounding.quantities if quantity.test}
    bare = bool(targets) and not grounding.context and all(s.at.start in measured for s in grounding.subjects)
    ground = grounding.scan.plays(cue.at.stop - 1, "ground") or ("parts" in cue.intents and not cue.firm)
    figure = grounding.cue("mean", "count") or any(c.firm and "total" in c.intents for c in grounding.cues)
    figure = figure or any(quantity.role == "unit" for quantity in grounding.quantities)
    return replace(cue, intents=("buffer", "parts"), firm=False) if bare and ground and not figure else None


def _parts(cue: Cue, grounding: Grounding) -> Cue | None:
    scan = grounding.scan
    if "parts" in cue.intents and scan.plays(cue.at.start, "link") and cue.at.start - 1 in scan.taken:
        return replace(cue, intents=())  # "the parks where" asks for no ground
    nothing_to_cut_by = len(grounding.subjects) < 2 and not grounding.context
    nothing_to_cut_by &= all(quantity.role != "distance" for quantity in grounding.quantities)
    return replace(cue, firm=False) if cue.intents == ("parts",) and nothing_to_cut_by else None


def _drop(cue: Cue, grounding: Grounding) -> Cue | None:
    """ "Drop the dry wells" is about rows, and not about fields."""
    scan = grounding.scan
    objects = (subject for subject in grounding.subjects if scan.only(cue.at.stop, subject.at.start, "the"))
    rows = any(subject.filters or subject.sizes or scan.plays(subject.at.stop, "link") for subject in objects)
    return replace(cue, intents=(*cue.intents, "discard"), firm=True) if "drop" in cue.intents and rows else None


def _rest(cue: Cue, grounding: Grounding) -> Cue | None:
    """In "drop the dry wells and buffer the rest", the rest is simply what is left."""
    verb = grounding.cue("discard", "drop", "erase")
    left = "reverse" in cue.intents and verb and verb.at.start < cue.at.start
    return replace(cue, intents=(), firm=False) if left else None


def _field_name(cue: Cue, grounding: Grounding) -> Cue | None:
    """In "by surface", the word is a field's name."""
    scan = grounding.scan
    a_field = any(m.at == cue.at and m.sure and m.fields[0][0] in grounding.layers for m in grounding.field_mentions)
    grouped = scan.plays(cue.at.start - 1, "by") and not cue.firm and not scan.plays(cue.at.start, "size")
    spelled = not cue.firm and cue.text.isupper()  # "PIN"
    return replace(cue, intents=()) if a_field and (grouped or spelled) else None


def _strip(cue: Cue, grounding: Grounding) -> Cue | None:
    """ "That strip" is a noun."""
    both = "buffer" in cue.intents and {"erase", "discard"} & set(cue.intents)
    noun = grounding.scan.plays(cue.at.start - 1, "the", "one", "pronoun")
    return replace(cue, intents=("buffer",), firm=False) if both and noun else None


def _first(cue: Cue, grounding: Grounding) -> Cue | None:
    """ "Sort ... and keep the first 5" is a ranking."""
    if "few" in cue.intents and grounding.cue("sort") and any(q.at.start == cue.at.stop for q in grounding.quantities):
        return replace(cue, intents=("min" if grounding.cue("ascending") else "max",))
    return None


def _each(cue: Cue, grounding: Grounding) -> Cue | None:
    return replace(cue, intents=()) if "each" in cue.intents and not _distributes(cue, grounding) else None


def _shade(cue: Cue, grounding: Grounding) -> Cue | None:
    """ "Shade everything within 50 m" makes a zone."""
    scan = grounding.scan
    by_field = any(scan.plays(index, "grouped") for index in range(len(scan.words)))
    zone = "color" in cue.intents and grounding.quantities and not by_field
    return replace(cue, intents=("buffer",), firm=False) if zone else None


def _buffer(cue: Cue, grounding: Grounding) -> Cue | None:
    if "buffer" not in cue.intents:
        return None
    stops = {subject.at.start: subject.at.stop for subject in grounding.subjects}
    if len(stops) > 1 and any(q.target == q.at.stop and stops[q.at.stop] == cue.at.start for q in grounding.quantities):
        return replace(cue, firm=False)  # "outside a 50 m lake buffer"
    for distance in (q for q in grounding.quantities if q.role == "distance" and q.at.stop == cue.at.start):
        # "A 50 m strip" is a noun, and "within a 50 m buffer of" needs no buffer.
        firm = cue.firm and cue.intents[0] == "buffer" and not distance.test
        return replace(cue, intents=("buffer", "rings"), firm=firm)
    return None


def _tag(cue: Cue, grounding: Grounding) -> Cue | None:
    """ "The surface tag" is a noun."""
    noun = grounding.scan.plays(cue.at.start, "field") and cue.at.start - 1 in grounding.scan.taken
    noun &= all(quantity.at.stop != cue.at.start for quantity in grounding.quantities)  # "an acreage column" is new
    return replace(cue, intents=(), firm=False) if noun else None


def _single(cue: Cue, grounding: Grounding) -> Cue | None:
    """ "One lake polygon per basin" and "a single 50 m zone" dissolve."""
    scan = grounding.scan
    shapes = (at for at in range(cue.at.stop, cue.at.stop + 4) if scan.plays(at, "shape"))
    noun = next(shapes, None) if scan.plays(cue.at.start, "single") and not cue.firm else None
    if noun is None or any(scan.plays(at, *SMALL) for at in range(cue.at.stop, noun)):
        return None
    return (
        None
        if any(other.firm and "dissolve" in other.intents for other in grounding.cues)
        else replace(cue, intents=("dissolve",), firm=True)
    )


def _lengths(cue: Cue, grounding: Grounding) -> Cue | None:
    """ "The lengths of road within 50 m" are its parts, where no unit or figure is asked for."""
    scan = grounding.scan
    pieces = scan.words[cue.at.start].raw.lower() == "lengths" and scan.plays(cue.at.stop, "of")
    figure = grounding.cue("total", "mean", "median", "column") or any(q.role == "unit" for q in grounding.quantities)
    return (
        replace(cue, intents=("parts",), firm=True) if pieces and len(grounding.subjects) > 1 and not figure else None
    )


def _worst(cue: Cue, grounding: Grounding) -> Cue | None:
    """The worst have the most of something, unless that is a mark."""
    if grounding.scan.words[cue.at.start].key != "worst":
        return None
    named = " ".join([grounding.scan.request, *(m.fields[0][1] for m in grounding.field_mentions)])
    return None if _MARKS.search(named) else replace(cue, intents=("max",))


def _join(cue: Cue, grounding: Grounding) -> Cue | None:
    """With no second layer, "join them into one" dissolves. With a distance, "look up" finds."""
    if cue.intents != ("join",):
        return None
    if len(grounding.layers) == 1 and not grounding.context and grounding.cue("dissolve"):
        return replace(cue, intents=("dissolve",))
    near = any(quantity.role == "distance" and quantity.test for quantity in grounding.quantities)
    return replace(cue, firm=False) if near and grounding.scan.plays(cue.at.start, "filler") else None


def _collapse(cue: Cue, grounding: Grounding) -> Cue | None:
    """ "Collapse each lake to its centre" joins nothing."""
    scan, centre = grounding.scan, grounding.cue("centroid")
    if "dissolve" not in cue.intents or centre is None or centre.at.start < cue.at.start:
        return None
    one_clause = not any(scan.plays(index, "break", "comma", "and") for index in range(cue.at.stop, centre.at.start))
    apart = scan.plays(cue.at.stop, "by") or any(scan.words[i].raw.lower().endswith("s") for i in centre.at)
    return replace(cue, intents=("centroid",)) if one_clause and apart else None


def _merge(cue: Cue, grounding: Grounding) -> Cue | None:
    """ "Merge them" has no second layer."""
    scan = grounding.scan
    alone = scan.plays(cue.at.stop, "pronoun") and not scan.plays(cue.at.stop + 1, "to", "has", "in")
    alone |= scan.plays(cue.at.start - 1, "pronoun") and scan.plays(cue.at.start, "into")  # "... them into one"
    zones = [other.at for other in grounding.cues if other.firm and "buffer" in other.intents]
    alone |= len(grounding.quantities) == 1 and any(  # "merge the buffers"
        at.start == cue.at.stop + 1 and not scan.plays(at.stop, "to", "has", "in") for at in zones
    )
    alone |= any(  # "combine the parishes into regions"
        scan.only(cue.at.stop, subject.at.start, "the")
        and scan.plays(subject.at.stop, "into")
        and scan.only(subject.at.stop + 1, mention.at.start, "the")
        and mention.fields[0][0] in subject.layers
        for subject in grounding.subjects
        for mention in grounding.field_mentions
    )
    return replace(cue, intents=("dissolve",)) if "dissolve" in cue.intents and alone else None


def _combined(cue: Cue, grounding: Grounding) -> Cue | None:
    """ "The combined value" is a total."""
    amount = any(mention.at.start == cue.at.stop for mention in grounding.field_mentions)
    amount &= all(subject.at.start != cue.at.stop for subject in grounding.subjects)
    noun = amount and (grounding.scan.plays(cue.at.start - 1, "the") or cue.at.start == 0)
    ends = cue.at.stop == len(grounding.scan.words) or grounding.scan.plays(cue.at.stop, "break", "comma")
    if {"total", "merge"} <= set(cue.intents) and ends and grounding.cue("mean", "median"):
        return replace(cue, intents=(), firm=False)  # "the mean depth in both parishes combined"
    return replace(cue, intents=("total",)) if "total" in cue.intents and noun else None


def _sets_a_number(cue: Cue, grounding: Grounding) -> bool:
    """As in "change the distance to 80 m"."""
    return any(q.at.start == cue.at.stop and q.role == "distance" for q in grounding.quantities)


def _nearest(cue: Cue, grounding: Grounding) -> Cue | None:
    """ "Over 1 km from the nearest" is just "from any", and so is "the nearest well is over 1 km off"."""
    if "nearest" in cue.intents and grounding.scan.plays(cue.at.stop - 1, "to") and _sets_a_number(cue, grounding):
        return replace(cue, intents=(), firm=False)
    tested = any(quantity.target == cue.at.stop and quantity.test for quantity in grounding.quantities)
    ends = [subject.at.stop for subject in grounding.subjects if subject.at.start == cue.at.stop]
    said = (q for q in grounding.quantities if q.role == "distance" and q.test and q.target is None)
    tested |= any(end < q.at.start and grounding.scan.only(end, q.at.start, "is") for q in said for end in ends)
    return replace(cue, intents=("inside",), firm=False) if "nearest" in cue.intents and tested else None


def _follow_up(cue: Cue, grounding: Grounding) -> Cue | None:
    """With no answer before it and no number, "double" changes nothing."""
    idle = cue.intents == ("double",) and not grounding.context and not grounding.field_mentions
    return replace(cue, intents=(), firm=False) if idle and not grounding.quantities else None


def _overlay(cue: Cue, grounding: Grounding) -> Cue | None:
    """As an order, "intersect" is the overlay and not the test."""
    scan = grounding.scan
    if scan.plays(cue.at.start - 1, "the") and scan.plays(cue.at.start - 2, "as"):
        return replace(cue, intents=(), firm=False)  # "with the lakes as the overlay"
    if {"intersect", "touch"} <= set(cue.intents) and scan.plays(cue.at.start - 1, "relative"):
        parts = any("parts" in other.intents for other in grounding.cues)
        return None if parts else replace(cue, intents=("touch",))
    order = cue.at.start == 0 or grounding.scan.plays(cue.at.start - 1, "break", "comma")
    return replace(cue, intents=("intersect",)) if "intersect" in cue.intents and order else None


def _faults(cue: Cue, grounding: Grounding) -> Cue | None:
    """Duplicates and invalid shapes are picked out, unless the request says to mend them or to do without them."""
    if {"duplicates", "invalid"}.isdisjoint(cue.intents):
        return None
    scan, start = grounding.scan, cue.at.start
    if (
        "copy" in cue.intents
        and scan.words[start].raw.lower() == "duplicate"
        and scan.plays(start + 1, "the", "pronoun")
    ):
        return replace(cue, intents=("copy",))
    mended = grounding.cue("repair", "clean")
    unwanted = grounding.cue("discard", "drop", "dedupe") or denial_of(cue, scan) is not None
    if "duplicates" in cue.intents:
        return replace(cue, intents=("dedupe" if mended or unwanted else "duplicates",), firm=True)
    return replace(cue, intents=("repair" if mended else "valid" if unwanted else "invalid",))


def denial_of(fault: Cue, scan: Scan) -> int | None:
    """Where the "without" of "without duplicates" stands."""
    before = fault.at.start - 1 - scan.plays(fault.at.start - 1, "the", "one")
    return before if scan.plays(before, "no", "not") else None


def _statistic(cue: Cue, grounding: Grounding) -> Cue | None:
    """In "a median weekly wage over 900", the median is what the field MED_WAGE holds already."""
    lexicon = grounding.scan.lexicon
    compared = (f for s in grounding.subjects for f in s.filters if 0 <= f.at.start - cue.at.stop <= 1)
    parts = (part for found in compared for part in lexicon.parts(found.readings[0].condition.field))
    held = {"mean", "median"}.intersection(
        cue.intents, (kind for part in parts for kind in lexicon.properties.of(part))
    )
    return replace(cue, intents=(), firm=False) if held else None


def _inside_a_subject(cue: Cue, grounding: Grounding) -> Cue | None:
    """ "Crashes that hit a deer" relates no two layers."""
    inside = any(subject.at.start < cue.at.start < subject.at.stop for subject in grounding.subjects)
    return replace(cue, intents=(), firm=False) if inside and cue.intents == ("touch",) else None


def _cells(cue: Cue, grounding: Grounding) -> Cue | None:
    """With a count, a grid is what to count in, unless its cells are what is counted."""
    count = grounding.cue("count")
    counts_cells = count and all(not count.at.start < s.at.start < cue.at.start for s in grounding.subjects)
    binned = "grid" in cue.intents and count and not (counts_cells and count.at.start < cue.at.start)
    return replace(cue, intents=(*cue.intents, "binned")) if binned else None


def _order(cue: Cue, grounding: Grounding) -> Cue | None:
    """In "sort by depth, largest first", nothing is measured."""
    sort = grounding.cue("sort")
    by_field = sort and any(
        sort.at.stop <= m.at.start < cue.at.start and grounding.scan.plays(m.at.start - 1, "by")
        for m in grounding.field_mentions
    )
    ranks = "size" in cue.intents and {"max", "min"} & set(cue.intents)
    return replace(cue, intents=cue.intents[:1]) if ranks and by_field else None
