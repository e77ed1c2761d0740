"""The paper's measure of a grammar (sections 4 and 5). All sizes are in nats."""

from collections.abc import Collection, Sequence
from itertools import product
from math import log

import attrs
import numpy as np

from cxg.corpus import BARRIERS, TAGS, Corpus
from cxg.errors import CxgError
from cxg.grammar import Construction, Grammar, Kind, Level, Slot
from cxg.matching import Matcher, Matches
from cxg.tiling import tile


def pointer_cost(choices: int) -> float:
    """Return the cost of choosing between constructions and regret, and then one of `choices` alike."""
    return log(2) + log(max(choices, 1))


def regret_cost(units: int) -> float:
    """Return the cost of undescribed units. For all the units of a text, it is the unencoded baseline."""
    return units * pointer_cost(units)


def marginal_regret(units: int) -> float:
    """Return what one more undescribed unit adds to `regret_cost`."""
    return regret_cost(units + 1) - regret_cost(units)


def slot_cost(units: int, types: int) -> float:
    """Return the cost of naming one of `types` alphabets, and one of its `units`."""
    return log(max(units, 1)) + log(types)


def slot_costs(grammar: Grammar, level: Level) -> dict[Kind, float]:
    """Return the cost of each kind of slot at a level."""
    words = grammar.vocabulary or len({*grammar.words(), *grammar.domains})
    sizes = {Kind.TAG: len(TAGS), Kind.DOMAIN: len(set(grammar.domains.values())), Kind.WORD: words}
    sizes |= {Kind.LEMMA: words, Kind.ANY: 1}
    return {kind: slot_cost(sizes[kind], len(level.kinds)) for kind in Kind}


def grammar_cost(grammar: Grammar, level: Level) -> float:
    """Return L1: the cost of a level's constructions, and of the earlier rules that make its units."""
    total = 0.0
    for each in Level:
        costs = slot_costs(grammar, each)
        constructions = grammar.at(each) if each is level else grammar.rules(each)
        total += sum(costs[slot.kind] for construction in constructions for slot in construction.constraints())
        if each is level:
            break
    return total


def compression(mdl: float, unencoded: float) -> float:
    """Return 1 - MDL(G) / MDL(U)."""
    return 1 - mdl / unencoded


def confidence(one: float, other: float) -> float:
    """Return the degree to which one MDL is better than another."""
    return abs(one - other)


def agreement(one: Collection[Construction], other: Collection[Construction]) -> float:
    """Return the share of two grammars' constructions that both have."""
    return len({*one} & {*other}) / len({*one, *other}) if one or other else 1


def stability(grammars: Sequence[Collection[Construction]], mdls: Sequence[float]) -> float:
    """Return the mean agreement of grammars with the best of them, weighted by how near their MDL is to its."""
    least = min(mdls)
    agreements = [agreement(grammars[mdls.index(least)], other) for other in grammars]
    weighted = (a * (1 - confidence(least, mdl) / least) for a, mdl in zip(agreements, mdls, strict=True))
    return sum(weighted) / len(grammars)


@attrs.frozen
class LevelDescription:
    """A text described by one level of a grammar."""

    constructions: int
    words: int
    uses: int
    undescribed: int
    grammar_cost: float

    @property
    def data_cost(self) -> float:
        """The cost of the pointers to constructions."""
        return self.uses * pointer_cost(self.constructions)

    @property
    def regret(self) -> float:
        """The cost of the undescribed words. With `data_cost`, it is L2."""
        return regret_cost(self.undescribed)

    @property
    def mdl(self) -> float:
        """L1 + L2."""
        return self.grammar_cost + self.data_cost + self.regret

    @property
    def unencoded(self) -> float:
        """The cost of the text without a grammar."""
        return regret_cost(self.words)

    @property
    def confidence(self) -> float:
        """The distance from the unencoded baseline."""
        return confidence(self.mdl, self.unencoded)

    @property
    def compression(self) -> float:
        """The share of the unencoded baseline that the grammar saves, its own cost included."""
        return compression(self.mdl, self.unencoded)


def describe(grammar: Grammar, level: Level, corpus: Corpus) -> LevelDescription:
    """Tile a corpus with one level of a grammar, and measure the result.

    The price of regret depends on how much of it there is, so the text is tiled again at the price that the
    last tiling gave, until that gains nothing.
    """
    if not corpus.size:
        raise CxgError("there are no words to measure the grammar on")
    matches = Matcher(grammar, level).match(corpus)
    best = LevelDescription(len(grammar.at(level)), corpus.size, 0, corpus.size, grammar_cost(grammar, level))
    while True:
        used = tile_evenly(matches, corpus, pointer_cost(best.constructions), marginal_regret(best.undescribed))
        covered = int((used.stop - used.start).sum())
        found = attrs.evolve(best, uses=len(used.start), undescribed=best.words - covered)
        if found.mdl >= best.mdl:
            return best
        best = found


def tile_evenly(matches: Matches, corpus: Corpus, use: float, regret: float) -> Matches:
    """Return the cheapest tiling when every use of a construction has one cost, and every other word another."""
    return matches.take(tile(matches, np.full(len(matches.start), use), np.full(len(corpus.words), regret)))


def tag_bigrams() -> Grammar:
    """Return the baseline that needs no learning: all 225 pairs of tags, as syntactic constructions."""
    slots = [Slot(Kind.TAG, tag) for tag in TAGS if tag not in BARRIERS]
    return Grammar(syntactic=tuple(map(Construction, product(slots, repeat=2))))
