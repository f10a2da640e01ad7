"""Listing the plans that could answer a request: chains of phrases whose types fit and that use what it mentions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, product

from geoai_qgis.engine.guided.clues import ESSENTIAL, FAINT, FIRM, LIKELY, STEP, UNCUED, UNUSUAL, Clues
from geoai_qgis.engine.guided.fit import Fit, fit
from geoai_qgis.engine.guided.moves import Move
from geoai_qgis.engine.guided.operands import Operand, Operands
from geoai_qgis.engine.guided.option import Option
from geoai_qgis.engine.guided.phrases import SHOWING, Phrase
from geoai_qgis.engine.guided.slots import FILLERS, Context
from geoai_qgis.engine.guided.succession import cost_after
from geoai_qgis.engine.guided.turns import skips_an_order
from geoai_qgis.protocol.plans import Step

DEEPEST = 6
BEAM = 30
MOST_MOVES = 4000  # tried at one depth, the most promising chains first: it bounds the time that any request takes
_WHOLE_ANSWERS = ("select {layer}", "copy {layer}")


class Search:
    def __init__(self, clues: Clues, operands: Operands, phrases: Sequence[Phrase], slack: float) -> None:
        self.clues, self.builder, self.phrases, self.slack = clues, operands, phrases, slack
        self.operands = operands.of_request(clues)
        self._implied = {o.name for o in self.operands if not o.subject and o.name not in clues.grounding.context}

    def total(self, option: Option) -> float:
        return option.cost + self.clues.left(option.used) + UNCUED * self._reads_idle_layer(option)

    def _reads_idle_layer(self, option: Option) -> bool:
        """Does it read a layer that only a field brought in, and then not use that field?"""
        read = {step.args.get(key) for step in option.steps if step.op != "join" for key in ("layer", "other")}
        used = {layer for m in self.clues.fields if m.at.start in option.used for layer, _ in m.fields}
        return bool(self.clues.grounding.subjects and (read & self._implied) - used)

    def complete(self, starts: Sequence[Option]) -> list[Option]:
        """Every chain from these starts that is within the slack of the best."""
        found: list[Option] = []
        frontier, best = list(starts), float("inf")
        for _ in range(DEEPEST):
            moves = islice(((option, move) for option in frontier for move in self._moves(option)), MOST_MOVES)
            grown = [longer for pair in moves for longer in self._grown(*pair) if longer.cost <= best + self.slack]
            grown.sort(key=self.total)
            found += grown
            best = min([best, *map(self.total, grown[:1])])
            frontier = self._promising(grown)
        return [option for option in found if self.total(option) <= best + self.slack]

    def _promising(self, options: Sequence[Option]) -> list[Option]:
        """The chains worth growing: the cheapest few for each set of clues used."""
        kept: list[Option] = []
        alike: Counter[frozenset[int]] = Counter()
        for option in sorted(options, key=lambda option: option.cost + 0.2 * self.clues.left(option.used)):
            unfinished = option.result and option.result.shape.kind in ("layer", "table")
            if unfinished and option.phrases[-1] not in _WHOLE_ANSWERS and self.clues.left(option.used) > STEP:
                alike[option.used] += 1
                kept += [option] if alike[option.used] <= 3 else []
        return kept[:BEAM]

    def _grown(self, option: Option, move: Move) -> Iterator[Option]:
        fitted = fit(move.phrase, move.context, move.fills)
        if self._adds_something(option, move, fitted) and (made := move.made(option.steps, self.builder)):
            yield self._longer(option, move, fitted, *made)

    def _moves(self, option: Option) -> Iterator[Move]:
        read = {value for step in option.steps for value in step.args.values() if isinstance(value, str)}
        unused = [o for o in self.operands if not o.uses & option.used and (o.uses or o.name not in read)]
        shown = bool(option.phrases) and self.builder.catalogue[option.steps[-1].op].acts_on_map
        for phrase in SHOWING if shown else self.phrases:
            if (
                (option.uncued or "fields" in phrase.slots or "binned" in phrase.cues)
                and phrase.cues
                and not self.clues.cued(*phrase.cues)
            ):
                continue
            for layer, other in _pairs(option, phrase, unused):
                context = Context(self.clues, self.builder.profiles, option.used, layer, other)
                for fills in product(*(list(FILLERS[slot](context)) for slot in phrase.slots)):
                    move = Move(phrase, context, dict(zip(phrase.slots, fills, strict=True)))
                    yield from [move] if _sensible(move, option) else []

    def _adds_something(self, option: Option, move: Move, fitted: Fit) -> bool:
        """A further step needs a word of its own. One that no word asks for must be all that could be meant."""
        weights, new = self.clues.weights, fitted.uses - option.used
        weighty = any(weights.get(position, 0) > FAINT for position in new)
        if option.sentences and not weighty and not _hinted(move.phrase, self.clues, new):
            return False
        scan = self.clues.grounding.scan
        # A field by itself is no reason to dissolve or to count by it.
        stray = (
            {m.at.start for m in self.clues.fields if not scan.plays(m.at.start - 1, "by")}
            if "by" in move.fills
            else set()
        )
        # Nor is "by" or "each" a reason for any step that can be done to each feature.
        stray |= {cue.at.start for cue in self.clues.cued("each") if option.sentences and not move.context.other}
        needed = any(weights.get(position, 0) >= FIRM for position in new - move.context.layer.uses - stray)
        alone = not option.sentences and not self.clues.missing(option.used | fitted.uses, FIRM) and not stray & new
        return fitted.cued or ((needed or alone) and not option.uncued and "operand" not in move.fills)

    def _longer(self, option: Option, move: Move, fitted: Fit, steps: tuple[Step, ...], result: Operand) -> Option:
        new = fitted.uses - option.used
        own = new.difference(*(operand.uses for operand in move.operands))
        anchor = min(
            (at for at in own if self.clues.weights.get(at, 0) >= LIKELY), default=max(new, default=option.anchor)
        )
        out_of_order = anchor < option.anchor and not move.phrase.frames and option.steps[-1].op != "join"
        drawn_on = {at for at in new if self.clues.weights.get(at, 0) >= ESSENTIAL}
        drawn_on |= set(sorted(at for at in own if self.clues.weights.get(at, 0) >= FIRM)[:1])
        early = skips_an_order(self.clues.turns, self.clues.cues, drawn_on, option.used | fitted.uses)
        return Option(
            (*option.sentences, move.sentence),
            (*option.phrases, move.phrase.says),
            steps,
            result,
            option.used | fitted.uses,
            option.cost
            + fitted.cost
            + STEP * out_of_order
            + UNUSUAL * early
            + cost_after(option, move.phrase, steps, self.clues),
            option.relation,
            (*option.guesses, *(fill.guess for fill in move.fills.values() if fill.guess)),
            option.uncued if fitted.cued else (*option.uncued, move.sentence),
            anchor,
        )


def _pairs(option: Option, phrase: Phrase, unused: Sequence[Operand]) -> list[tuple[Operand, Operand | None]]:
    """What the phrase could act on. After the first step, one of the two is the result so far."""
    result = option.result
    pairs: list[tuple[Operand, Operand | None]]
    if "{other}" not in phrase.says:
        repeats = (
            option.phrases == (phrase.says,) and "distance" in phrase.slots
        )  # "buffer the roads by 20 m and the rivers by 50 m"
        pairs = [(result, None)] if result else []
        pairs += [(replace(o, cost=o.cost + UNUSUAL * repeats), None) for o in unused if repeats or not result]
    elif result:
        pairs = [pair for operand in unused for pair in ((result, operand), (operand, result))]
    else:
        pairs = [(a, b) for a in unused for b in unused if a.name != b.name and not a.uses & b.uses]

    def suits(operand: Operand | None, geometries: tuple[str, ...]) -> bool:
        return not (operand and geometries) or operand.shape.geometry in geometries

    return [(layer, other) for layer, other in pairs if suits(layer, phrase.layer) and suits(other, phrase.other)]


def _sensible(move: Move, option: Option) -> bool:
    layer, fills = move.context.layer, move.fills
    fields = [fill.value for slot, fill in fills.items() if slot in ("field", "by", "name", "whole")]
    claims = [position for fill in fills.values() for position in fill.uses] if "operand" in fills else []
    if len(set(fields)) < len(fields) or len(set(claims)) < len(claims):
        return False
    if move.phrase.ops == ("buffer", "union"):
        return layer.zone
    if "filter" in fills or "unwanted" in fills:
        if "{layer}" not in move.phrase.says:
            return layer is option.result
        later = min(at for fill in fills.values() for at in fill.uses)  # "Find the wells. They must be dry."
        return layer.subject is not None and move.context.clues.grounding.scan.has_break(layer.subject.at.stop, later)
    return bool(move.phrase.steps or (layer.steps and layer is not option.result))


def _hinted(phrase: Phrase, clues: Clues, new: frozenset[int]) -> bool:
    """Is a mere hint reason for this further step? "Area" by itself is too common a word to ask for a measurement."""
    hinted = any(cue.at.start in new and clues.weights.get(cue.at.start) for cue in clues.cued(*phrase.cues))
    return hinted and not phrase.frames and ("size" not in phrase.cues or bool(clues.cued("column")))
