"""Finding the words that point to an operation, and the names that a request gives to new things."""

from __future__ import annotations

from itertools import takewhile

from geoai_qgis.engine.ground.mentions import Cue, Mention, Scan

_SLIGHT = ("bit", "partly", "partial", "overlap", "touching", "sliver", "corner", "that", "still", "it")


def find_cues(scan: Scan) -> list[Cue]:
    found: list[Cue] = []
    reach = 0
    for start in range(len(scan.words)):
        firm_length, firm = scan.lexicon.cues.starting(scan.words, start)
        hint_length, hints = scan.lexicon.hints.starting(scan.words, start)
        at = range(start, start + max(firm_length, hint_length))
        if at and at.stop > reach and scan.free(at) and not _is_no_order(scan, at, firm):
            firm = firm if firm_length == len(at) else ()
            hints = hints if hint_length == len(at) else ()
            found.append(Cue(at, scan.text(at), (*firm, *hints), bool(firm)))
            reach = at.stop
    return [_cut_to_keep(scan, _with_particle(scan, _rolled_up(scan, cue))) for cue in _with_split_verbs(scan, found)]


def _is_no_order(scan: Scan, at: range, intents: tuple[str, ...]) -> bool:
    """Do its neighbours give a cue's words another sense?"""
    said = [word.key for word in scan.words[at.start : at.stop]]
    following = scan.words[at.stop].key if at.stop < len(scan.words) else "."
    if intents == ("unsupported",):
        return scan.plays(at.start - 1, "grouped") or (len(at) == 1 and scan.plays(at.start - 1, "one"))  # "per minute"
    if said in (["in", "all"], ["all", "in"], ["all", "up"]):  # as a total, it takes no object
        return scan.plays(at.stop, "the", "one", "pronoun", "of", "creates") or (
            said[0] == "all" and following.isalnum()
        )
    if said == ["count"] and scan.words[at.start].raw.lower() == "counts":
        return following in ("too", "as") or scan.words[at.start - 1].key in _SLIGHT  # "touching counts too"
    if said == ["mean"] and scan.words[at.start].raw.lower() == "means":
        return not scan.plays(at.start - 1, "the")  # "near means within 50 m"
    if "dissolve" in intents and said[0] == "as":
        return following in ("total", "number", "figure", "sum")  # "as one total"
    if intents == ("describe",):
        return following in ("map", "figure", "sheet", "slide")  # "an overview map"
    if intents == ("label",) and scan.words[at.start - 1].key == "for":
        return True  # "a dot in each, for labelling"
    if intents in (("label",), ("color",)):
        return scan.request[: scan.words[at.start].start].endswith("-") and said[0].endswith("ed")  # "eco-labelled"
    return said == ["repair"] and scan.words[at.start].raw.lower() == "repairs"


def _cut_to_keep(scan: Scan, cue: Cue) -> Cue:
    """ "Cut out just the stretches that flood" keeps them."""
    if not ("erase" in cue.intents and scan.plays(cue.at.start, "splits") and scan.words[cue.at.stop - 1].key == "out"):
        return cue
    parts = any("parts" in scan.lexicon.cues.starting(scan.words, cue.at.stop + gap)[1] for gap in range(3))
    only = any(scan.plays(index, "only") for index in range(cue.at.stop, len(scan.words)))
    return Cue(cue.at, cue.text, ("clip",), True) if parts and only else cue


def _with_particle(scan: Scan, cue: Cue) -> Cue:
    """Whatever the verb of cutting, "chop out" and "trim off" take away."""
    cuts = {"clip", "erase"} <= set(cue.intents) and len(cue.at) == 1
    at = range(cue.at.start, cue.at.stop + 1)
    return Cue(at, scan.text(at), ("erase",), True) if cuts and scan.plays(cue.at.stop, "out") else cue


def _rolled_up(scan: Scan, cue: Cue) -> Cue:
    """ "Roll the parishes up" is as firm as "roll up the parishes"."""
    apart = scan.words[cue.at.start].key == "roll" and any(w.key == "up" for w in scan.words[cue.at.stop :][:5])
    return Cue(cue.at, cue.text, ("dissolve",), True) if apart else cue


def _with_split_verbs(scan: Scan, cues: list[Cue]) -> list[Cue]:
    """In "cut the lakes out of the parishes", the verb and its particle are one cue."""
    for verb in range(len(scan.words)):
        noun = scan.plays(verb - 1, "the", "one") or scan.lexicon.units.ending(scan.words, verb)[0]  # "a 5 m strip"
        if scan.plays(verb, "splits") and not noun and verb + 1 < len(scan.words) and not scan.plays(verb + 1, "out"):
            clause = takewhile(
                lambda index: not scan.plays(index, "break", "comma", "and"), range(verb + 2, len(scan.words))
            )
            particle = next((i for i in clause if scan.plays(i, "out") and i not in scan.taken), None)
            if particle is not None and _takes_away(scan, verb, particle):
                at = range(verb, verb + 1)
                others = [cue for cue in cues if verb not in cue.at and particle not in cue.at]
                cues = sorted([*others, Cue(at, scan.text(at), ("erase",), True)], key=lambda cue: cue.at.start)
    return cues


def _takes_away(scan: Scan, verb: int, particle: int) -> bool:
    """With no "of" or "from" after it, "pull the lakes out" selects them, and "chop the lakes out" does not."""
    off = scan.words[particle].key == "off" and scan.plays(particle + 1, "the")
    ends = particle + 1 == len(scan.words) or scan.plays(particle + 1, "break", "comma", "and")
    cuts = "erase" in scan.lexicon.cues.of(scan.words[verb].key) and scan.words[particle].key != "off"
    return scan.plays(particle + 1, "from") or off or (ends and cuts)


def find_new_names(scan: Scan) -> list[Mention]:
    """Names for what is to be made: "a field called dist", "add a Flooded column", "rename it to ward"."""
    words, found = scan.words, []
    for index, word in enumerate(words):
        if word.kind not in ("word", "quoted") or (word.kind == "word" and scan.lexicon.grammar.of(word.key)):
            continue
        if scan.lexicon.units.of(word.key):
            continue
        renames = any(earlier.key == "rename" for earlier in words[:index])
        made = not renames and any(scan.plays(before, "creates") for before in range(index))
        called = scan.plays(index - 1, "creates") and scan.plays(index - 1, "contains")
        if (
            (called and scan.plays(index - 2, "field", "layer"))
            or (
                made
                and scan.plays(index + 1, "field")
                and (scan.plays(index - 1, "one") or scan.plays(index - 1, "creates"))
            )
            or (
                made
                and scan.plays(index - 1, "field")
                and not scan.plays(index - 2, "the", "by")
                and scan.is_new(index)
            )
            or (renames and words[index - 1].key in ("to", "as"))
        ):
            found.append(Mention(range(index, index + 1), word.raw))
    return found
