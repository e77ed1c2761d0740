"""Choosing the lexical entries that labels name, for a treebank whose constructions have very general names."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain, islice

import attrs

from grammar_io.treebanks import Record
from grammar_io.treebanks.erg import GoldAnalysis, is_erg_tree
from hrg.extraction.trees import Tree
from hrg.grammar import Recipe

_SAMPLE, _COUNTED = 20, 20_000
"""So many items show whose treebank it is, and so many which entries are frequent."""
_LEAST_SHARE, _LEAST_USES = 0.02, 30
"""A marked entry has this many uses for each sentence, and this many in all."""


def with_marked_entries(recipe: Recipe, records: Iterable[Record]) -> tuple[Recipe, Iterable[Record]]:
    """Return the recipe with the treebank's most frequent entries marked, and the records, still unread.

    Most grammars have one rule for a head and its complement, be the head a case particle or a verb, so their labels
    alone cannot tell a subject from an object. The ERG's say enough, and stay as the paper has them.
    """
    if recipe.marked or recipe.trees == "fuzzy" or recipe.labels == "none":
        return recipe, records
    rest = iter(records)
    first = list(islice(rest, _SAMPLE))
    trees = _trees(first)
    if not trees or any(map(is_erg_tree, trees)):
        return recipe, chain(first, rest)
    first += islice(rest, _COUNTED)
    trees = _trees(first)
    uses = Counter(leaf.label for tree in trees for leaf in tree.leaves())
    least = max(_LEAST_USES, _LEAST_SHARE * len(trees))
    marked = sorted(entry for entry, count in uses.items() if count >= least)
    return attrs.evolve(recipe, marked=marked), chain(first, rest)


def _trees(records: Iterable[Record]) -> list[Tree]:
    """Our own derivations are left out, as their labels are chosen already."""
    return [tree for each in records if isinstance(each, GoldAnalysis) and not each.is_ours and (tree := each.tree())]
