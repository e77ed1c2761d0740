"""Sequels: slots that name no fillers, but learn which tags follow the slots before them.

After *with him* a verb is far rarer than after other pronouns. A sequel counts each tag that comes, and how often the
baseline expected it, and scales the baseline's probabilities by the ratio of the two.
"""

import numpy as np
from numpy.typing import NDArray

from cxg.arrays import Flags, Floats, Ints
from cxg.code.channels import DISCOUNT, STRENGTH
from cxg.code.expectations import NODE_COST, Members, SlotTree, Text
from cxg.code.words import END
from cxg.corpus import GAP, Corpus
from hrg.jit import kernel

SEQUEL = Members((), (), is_optional=False)
_PRIOR = 1.0
"""Both counts of each tag start here."""
_FEWEST_USES = 8


class Sequel:
    """What has followed some slots so far."""

    def __init__(self) -> None:
        self._observed, self._expected = np.full((2, END + 1), _PRIOR)

    def probabilities(self, baseline: Floats) -> Floats:
        """Return the probability of each tag, given the baseline's."""
        scaled: Floats = baseline * self._observed / self._expected
        return scaled / float(scaled.sum())

    def observe(self, tag: int, baseline: Floats) -> None:
        """Count the tag that came."""
        self._observed[tag] += 1
        self._expected += baseline


def _tags(corpus: Corpus) -> Ints:
    return np.where(corpus.tags == GAP, END, corpus.tags).astype(np.int32)


def with_sequels(tree: SlotTree, is_wanted: Flags, text: Text) -> SlotTree:
    """Return the tree with a sequel under each wanted node where one might pay. The sequels come last."""
    tags, baseline = _tags(text.corpus), tag_probabilities(text.corpus, by_word=text.by_word)
    parents, stops, lifts = [], [tree.stop], [tree.lift]
    for node in np.flatnonzero(is_wanted & (np.diff(tree.first) >= _FEWEST_USES)).tolist():
        places = np.sort(tree.stop[tree.first[node] : tree.first[node + 1]])
        own = _lifts(places, tags, baseline)
        if max(np.log(own).sum(), np.log((1 + own) / 2).sum()) > NODE_COST:
            parents.append(node)
            stops.append(places + np.int32(1))
            lifts.append(own)
    first = np.append(tree.first[:-1], np.cumsum([len(each) for each in stops]))
    parent, cost = np.append(tree.parent, np.array(parents, np.int32)), np.append(tree.cost, [NODE_COST] * len(parents))
    return SlotTree(parent, cost, first, np.concatenate(stops), np.concatenate(lifts))


@kernel
def _lifts(places: Ints, tags: Ints, baseline: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return how many times likelier a `Sequel` finds the tag at each of its places than the baseline does."""
    observed, expected = np.full(END + 1, _PRIOR), np.full(END + 1, _PRIOR)
    lifts = np.empty(len(places), np.float32)
    for number, place in enumerate(places):
        ratio, total = observed[tags[place]] / expected[tags[place]], 0.0
        for tag in range(END + 1):
            total += baseline[place, tag] * observed[tag] / expected[tag]
            expected[tag] += baseline[place, tag]
        observed[tags[place]] += 1
        lifts[number] = ratio / total
    return lifts


def tag_probabilities(corpus: Corpus, *, by_word: bool) -> NDArray[np.float32]:
    """Return what the baseline's tables give every tag at each position: `[positions, END + 1]`."""
    tags = _tags(corpus)
    tagged = np.unique(corpus.words * np.int64(END + 1) + tags, return_inverse=True)[1]
    contexts = np.column_stack([np.zeros_like(tags), 1 + tags, 2 + END + tagged])[:, : 2 + by_word]
    return _backed_off(np.roll(contexts, 1, axis=0).astype(np.int32), tags, int(contexts.max(initial=0)) + 1)


@kernel
def _backed_off(contexts: Ints, tags: Ints, tables: int) -> NDArray[np.float32]:
    """Run a `Table` for each context. A position's contexts go from the widest to the narrowest."""
    counts, found = np.zeros((tables, END + 1), np.int32), np.full((len(tags), END + 1), 1 / (END + 1), np.float32)
    for place in range(len(tags)):
        for context in contexts[place]:
            total = kinds = 0
            for count in counts[context]:
                total, kinds = total + count, kinds + (count > 0)
            for tag in range(END + 1):
                inherited = (STRENGTH + DISCOUNT * kinds) * found[place, tag]
                found[place, tag] = (max(counts[context, tag] - DISCOUNT, 0) + inherited) / (total + STRENGTH)
        for context in contexts[place][::-1]:
            counts[context, tags[place]] += 1
            if counts[context, tags[place]] > 1:
                break
    return found
