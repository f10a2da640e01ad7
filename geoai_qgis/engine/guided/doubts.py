"""What a guided answer guessed or left out."""

from __future__ import annotations

import re
from collections.abc import Iterator

from geoai_qgis.engine.ground import Grounding
from geoai_qgis.engine.ground.mentions import Filter, Scan, Subject
from geoai_qgis.engine.ground.values import is_marked
from geoai_qgis.engine.ground.words import fold, keys
from geoai_qgis.engine.guided.clues import FIRM, UNUSUAL, Clues, position_of
from geoai_qgis.engine.guided.menu import Menu
from geoai_qgis.engine.guided.option import Option
from geoai_qgis.engine.guided.roles import is_yardstick
from geoai_qgis.protocol.answers import Finding
from geoai_qgis.protocol.text import tr

POOR_FIT = 1.5
_TIE, _NEARLY = 0.3, 0.5
_PER = re.compile(
    r"\b(?:(?:for|in|of|inside|within|has|doe) each|for every|per) (?!day|week|month|year|hour|night)[a-z]+"
)
_BY = re.compile(r"(?<!ed)(?<!\bclose)(?<!\brun)(?<!\bhit) by (?!the |an? |area|now|then|itself|default)[a-z]+")
_ADDING = ("add", "calculate", "compute", "calc")
_GROUPING = frozenset(["count_in", "summarize_in", "area_weighted_sum", "nearest", "calculate", "group"])
_KINDS_OF_ROAD = frozenset(["freeway", "motorway", "expressway", "highway", "hwy", "arterial", "artery", "boulevard"])
_FORMATS = {"shapefile": ".shp", "shp": ".shp", "geojson": ".geojson", "kml": ".kml", "csv": ".csv", "excel": ".xlsx",
            "xlsx": ".xlsx", "spreadsheet": ".xlsx"}  # fmt: skip
_SELECTING = frozenset(["copy", "filter", "near", "by_location"])
#: On model-written suites, a plan that fitted this loosely and had a rival this close, or left a word unexplained,
#: was wrong about half the time. So was one with a step that no word asks for.
_LOOSE_FIT, _CLOSE = 0.7, 0.25


def doubts(option: Option, menu: Menu, confirmed: bool = False) -> tuple[Finding, ...]:
    """`confirmed`: it fits best, and was a trained model's first choice too. A loose fit is then no doubt."""
    found = [*_left_out(option, menu.clues), *_guesses(option, menu), *_no_file(option, menu.clues)]
    rivals = [o for o in _rivals(option, menu, _TIE) if not _differs_only_in_joining(o, option)]
    open_choice = bool(option.uncued)
    # Hardly anyone asks for a bare copy: the point of the request may lie in what was set aside.
    open_choice |= option.phrases == ("copy {layer}",) and bool(menu.clues.grounding.background)
    inside = {index for subject in menu.clues.grounding.subjects for index in subject.at}  # "stable-market parishes"
    stray = any(index not in option.used | inside for index in menu.clues.grounding.unknown)
    loose = menu.misfit >= _LOOSE_FIT and not confirmed
    open_choice |= loose and (stray or any(other.cost < _CLOSE for other in rivals))
    if (open_choice or menu.misfit >= POOR_FIT) and not any(finding.severity == "doubt" for finding in found):
        message = tr("The wording leaves open which operation is meant. Check that the steps are the ones you want.")
        found.append(Finding("guessed_operation", "doubt", message))
    return tuple(dict.fromkeys(found))


def is_tentative(option: Option, menu: Menu) -> bool:
    """Is there a word that was not understood, or another plan that fits nearly as well?"""
    return bool(menu.clues.grounding.unknown or _rivals(option, menu, _NEARLY))


def _rivals(option: Option, menu: Menu, margin: float) -> list[Option]:
    """The plans that do something else, and fit at most this much worse."""
    work = work_of(option)
    return [other for other in menu.options if other.cost <= option.cost + margin and work_of(other) != work]


def _differs_only_in_joining(one: Option, other: Option) -> bool:
    """A table gives the same fields whether it is joined early or late."""
    rest = [[phrase for phrase in option.phrases if not phrase.startswith("join")] for option in (one, other)]
    return one.phrases != other.phrases and len(one.phrases) == len(other.phrases) and rest[0] == rest[1]


def work_of(option: Option) -> list[object]:
    """What a plan does, whatever it calls its results. Two sentences may stand for the same steps."""
    places = {step.name: place for place, step in enumerate(option.steps)}
    points = option.result is not None and option.result.shape.geometry == "point"
    work: list[object] = []
    for step in option.steps:
        args = step.args | {
            key: places.get(step.args[key], step.args[key]) for key in {"layer", "other"} & {*step.args}
        }
        selects = step.op == "clip" and points and step is option.steps[-1]
        work.append(("by_location", args | {"relation": "intersects"}) if selects else (step.op, args))
    return work


def _left_out(option: Option, clues: Clues) -> Iterator[Finding]:
    unused = [mention for mention in clues.fields if mention.at.start not in option.used]
    fields = [mention.text for mention in unused if clues.weights.get(mention.at.start, 0) >= UNUSUAL]
    yield from map(_unused, (*clues.missing(option.used, FIRM), *fields))
    for check in (_no_new_field, _no_groups, _no_choice, _no_division):
        yield from map(_unused, check(option, clues))
    for index in clues.grounding.unknown:
        if index not in option.used and (option.phrases == ("copy {layer}",) or _may_matter(index, clues)):
            yield unmatched(clues.grounding.scan.text(range(index, index + 1)))


def unmatched(word: str) -> Finding:
    message = tr("Nothing in the data matches “{word}”, so the answer leaves it out.", word=word)
    return Finding("unused_words", "doubt", message)


def _unused(words: str) -> Finding:
    message = tr("The request says “{words}”, but the answer does not use it.", words=words)
    return Finding("unused_words", "doubt", message)


def _no_file(option: Option, clues: Clues) -> Iterator[Finding]:
    """ "Save it as a shapefile" names no file, and gives a layer like any other request."""
    endings = [_FORMATS[word.key] for word in clues.grounding.scan.words if word.key in _FORMATS]
    if endings and clues.cued("export") and all(step.op != "export" for step in option.steps):
        request = f"Export it to {option.steps[-1].name}{endings[-1]}"  # English, which a small model reads best
        yield Finding("no_file", "note", tr("No file was written. To get one, name it: “{request}”", request=request))


def _no_new_field(option: Option, clues: Clues) -> Iterator[str]:
    """A plan that only selects cannot be what "add a column" asks for."""
    scan = clues.grounding.scan
    verb = next((at for at, word in enumerate(scan.words) if word.key in _ADDING), len(scan.words))
    nouns = [at for at in range(verb, len(scan.words)) if scan.plays(at, "field")]
    if nouns and _SELECTING.issuperset(step.op for step in option.steps):
        yield scan.words[nouns[0]].raw


def _no_division(option: Option, clues: Clues) -> Iterator[str]:
    """Selecting, measuring and ranking cannot be what "divide ... by ..." asks for."""
    said = " ".join(word.key for word in clues.grounding.scan.words)
    plain = all(step.op in (*_SELECTING, "join", "measure", "top") for step in option.steps)
    if plain and (match := re.search(r"\b(divide) [^.?!]+ by\b", said)):
        yield match[1]


def _no_groups(option: Option, clues: Clues) -> Iterator[str]:
    """One figure or one shape cannot be what "for each ...", "per ..." or "by ..." asks for."""
    scan, last, ops = clues.grounding.scan, option.steps[-1], [step.op for step in option.steps]
    dissolves = last.op == "dissolve" and not last.args.get("by") and _SELECTING.issuperset(ops[:-1])
    if (dissolves or last.op == "summarize") and _GROUPING.isdisjoint(ops):
        measures = {quantity.at.start for quantity in clues.grounding.quantities}
        said = " ".join("0" if at in measures else word.key for at, word in enumerate(scan.words))
        if each := _PER.search(said) or _BY.search(said):
            yield each[0].strip()


def _no_choice(option: Option, clues: Clues) -> Iterator[str]:
    """One selection after another cannot be what "in a park or within 50 m of a lake" asks for."""
    scan, ops = clues.grounding.scan, [step.op for step in option.steps]
    if sum(op in ("near", "by_location") for op in ops) < 2 or not {"union", "merge"}.isdisjoint(ops):
        return
    distances = (quantity for quantity in clues.grounding.quantities if quantity.role == "distance")
    for place in (*distances, *clues.cued("inside", "touch", "outside")):
        before = place.at.start - 1 - scan.plays(place.at.start - 1, "is")
        if scan.plays(before, "or") and any(
            subject.at.stop in (before, before - 1) for subject in clues.grounding.subjects
        ):
            yield scan.text(range(before, place.at.stop))


def _may_matter(index: int, clues: Clues) -> bool:
    """Does an unknown word stand where a filter, a layer, a unit or an operation would? Elsewhere it is chatter."""
    scan, subjects = clues.grounding.scan, clues.grounding.subjects
    counts = any(cue.at.stop == index for cue in clues.cued("count")) and scan.plays(index + 1, "from")
    opens = index == 0 or scan.plays(index - 1, "break", "comma", "and", "filler")
    commands = opens and scan.plays(index + 1, "the", "pronoun") and not any(cue.firm for cue in clues.cues)
    groups = bool(clues.cued("dissolve")) and any(scan.plays(index - back, "into") for back in (1, 2, 3))
    # In "no wait, granite", nothing else can be what the request is about.
    all_there_is = not (subjects or clues.fields or clues.grounding.quantities or any(cue.firm for cue in clues.cues))
    ranks = any(
        cue.at.stop == index and {"max", "min"} & set(cue.intents) for cue in clues.cued("size")
    )  # "biggest haul"
    return any(
        (
            _describes(index, clues),
            _names(index, clues),
            _is_a_place(index, clues),
            counts,
            commands,
            groups,
            ranks,
            all_there_is,
        )
    )


def _is_a_place(index: int, clues: Clues) -> bool:
    """As in "inside a sanctuary", "each sanctuary" and "sanctuary areas"."""
    scan = clues.grounding.scan
    article = scan.plays(index - 1, "one") or scan.words[index - 1].key == "any"
    related = any(cue.at.stop == index - 1 for cue in clues.cued("inside", "outside", "touch", "entirely"))
    each = index > 0 and scan.words[index - 1].key in ("each", "per")
    kind = scan.plays(index + 1, "ground") and index + 1 not in scan.taken and not clues.cued("buffer", "dissolve")
    return (article and related and scan.words[index - 2].key not in ("on", "at", "into")) or each or kind


def _is_defined(subject: Subject, scan: Scan) -> bool:
    """In "tiny lakes, say under 2 ha", the number is what the adjective means."""
    bounded = subject.sizes or any(f.readings[0].condition.test[0] in "<>" for f in subject.filters)
    return bool(bounded) and any(scan.words[at].key in ("like", "say", "meaning", "mean") for at in subject.at)


def _describes(index: int, clues: Clues) -> bool:
    scan, subjects = clues.grounding.scan, clues.grounding.subjects
    verb = scan.words[index].key.endswith("ing")  # "those selling fuel"
    before = any(s.at.start == index + 1 and (s.head or not verb) and not _is_defined(s, scan) for s in subjects)
    hyphenated = scan.request[scan.words[index].end :].startswith("-")  # "flood-prone wells"
    before |= hyphenated and any(subject.at.start == index + 2 for subject in subjects)
    before |= any(word.raw.lower() == "ones" for word in scan.words[index + 1 : index + 2])
    having = index - 1 - scan.plays(index - 1, "one", "no")  # "wells with a pump", "wells that are under cover"
    owner = having - scan.plays(having - 1, "is") - scan.plays(having - 1 - scan.plays(having - 1, "is"), "relative")
    had = having > 0 and scan.words[having].key in ("with", "without", "have", "has", "under")
    clauses = (range(s.at.stop, index) for s in subjects if scan.plays(s.at.stop, "relative"))  # "wells that run dry"
    after = any(0 < len(clause) <= 5 and scan.free(clause) for clause in clauses)
    lead = index - 1 - scan.plays(index - 1, "the", "one")  # "evictions for arrears", "crashes in the rain"
    after |= scan.words[lead].key in ("in", "from", "during") and any(s.at.stop == lead for s in subjects)
    after |= scan.words[index - 1].key == "for" and not verb and any(0 <= lead - s.at.stop <= 1 for s in subjects)
    return before or after or (had and not verb and any(subject.at.stop == owner for subject in subjects))


def _names(index: int, clues: Clues) -> bool:
    grounding = clues.grounding
    scan, subjects, word = grounding.scan, grounding.subjects, grounding.scan.words[index]
    a_thing = bool(set(scan.lexicon.things.of(word.key)) - {"facility"}) or is_marked(scan, range(index, index + 1))
    a_thing &= not (
        scan.plays(index + 1, "the", "pronoun") and scan.plays(index - 1, "and", "comma", "filler")
    )  # a verb
    apart = all(index not in (s.at.stop, (s.head or s).at.stop) for s in subjects)
    # In "litter within 50 m of a lake", the word stands for what is to be selected.
    limited = any(scan.only(index + 1, q.at.start, "is", "relative") and q.test for q in grounding.quantities)
    limited &= scan.words[index - 1].key not in ("i", "we", "you", "they")
    wanted = (limited or word.raw.lower() != word.key) and not grounding.context
    listed = scan.plays(index + 1, "and", "or") and any(subject.at.start == index + 2 for subject in subjects)
    listed &= word.raw.lower() != word.key and all(
        subject.at.stop != index for subject in subjects
    )  # "voles and otters"
    return (
        listed
        or (a_thing and apart)
        or (wanted and all(index < s.at.start and is_yardstick(s, clues) for s in subjects))
    )


def is_inferred(found: Filter) -> bool:
    """Do its words stand for values that share no beginning with them, as "footpaths" may for `Walkway`?"""
    said, values = keys(found.text), found.readings[0].named
    spelled = (word[:3] == key[:3] for word in said for value in values for key in keys(value))
    return bool(values) and not any(spelled)


def _is_narrower(subject: Subject, grounding: Grounding) -> bool:
    """ "Freeways" are not all of a layer that is just called `streets`."""
    scan, head = grounding.scan, subject.head
    if head is None or head.sure or subject.filters or subject.again or _KINDS_OF_ROAD.isdisjoint(keys(head.text)):
        return False
    qualifiers = {key for layer in subject.layers for key in scan.lexicon.parts(layer)}
    return not any(scan.lexicon.alike(key, "major") or key in _KINDS_OF_ROAD for key in qualifiers)


def _guesses(option: Option, menu: Menu) -> Iterator[Finding]:
    grounding = menu.clues.grounding
    for words in grounding.background:
        yield Finding("background", "note", tr("“{words}” was read as background, and not used.", words=words))
    for subject in grounding.subjects:
        head = subject.head
        alike = head is None or head.sure or any(fold(head.text)[:5] in fold(layer) for layer in subject.layers)
        if head and not alike and not subject.again and head.at.start in option.used:
            message = tr("“{words}” was read as {layer}.", words=head.text, layer=", ".join(subject.layers))
            yield Finding("read_as", "note", message)
        if head and head.at.start in option.used and _is_narrower(subject, grounding):
            message = tr("“{words}” was read as all of {layer}.", words=head.text, layer=", ".join(subject.layers))
            yield Finding("guessed_word", "doubt", message)
        for found in filter(is_inferred, subject.filters if position_of(subject) in option.used else ()):
            values = ", ".join(found.readings[0].named)
            yield Finding("read_as", "note", tr("“{words}” was read as “{other}”.", words=found.text, other=values))
        read = [layer for layer in subject.layers if any(layer in step.args.values() for step in option.steps)]
        if len(read) == 1 < len(subject.layers) and position_of(subject) in option.used:
            others = ", ".join(layer for layer in subject.layers if layer not in read)
            message = tr(
                "“{words}” was read as {taken}. It could also mean {other}.",
                words=subject.text,
                taken=read[0],
                other=others,
            )
            yield Finding("two_layers", "doubt", message)
    if (
        "select {layer} in {other}" in option.phrases
        and option.result
        and option.result.shape.geometry in ("line", "polygon")
    ):
        message = tr("Features that lie only partly inside are included.")
        yield Finding("two_readings", "note", message, follow_up=tr("Only those entirely inside"))
    rivals = {field for other in menu.options if other.cost <= option.cost + _TIE for field in other.guesses}
    for field in option.guesses:
        message = tr("The request names no field for this, so {field} was taken.", field=field)
        yield Finding("guessed_field", "doubt" if len(rivals) > 1 or grounding.unknown else "note", message)
