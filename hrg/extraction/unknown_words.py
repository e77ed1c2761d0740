"""Fitting the templates for unknown words to the tags that their predicates carry, as in `_blorping/vbg_u_unknown`.

A treebank shows each tag in only a few frames. Left so, *blorps* would be tagged `vbg` in a frame that has no `vbz`.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

import attrs

from hrg.extraction.templates import SeenWords, named_predicate, weighted
from hrg.frameworks.naming import Naming
from hrg.grammar import Label, Rule, Symbol, Template
from hrg.hypergraph import Edge

_LEAST_WORDS = 5
"""A tag of fewer words teaches nothing."""
_NEARLY_ALL = 0.85
"""A tag requires the last letter that this share of its words have."""
_LENT = 0.05
"""The share of its weight that a frame keeps under another tag."""


def fitted_to_tags(templates: Sequence[Rule], vocabulary: SeenWords) -> list[Rule]:
    """Lend each tag the frames of its word class, and then let it match only words with its usual last letter."""
    endings, naming = _endings(vocabulary), vocabulary.framework.naming
    return [
        _with_ending(rule, endings.get(_tag(rule.edges, naming), ""))
        for rule in (*templates, *_lent(templates, endings, naming))
    ]


def _tag(edges: Iterable[Edge], naming: Naming) -> str:
    return next((named.tag for edge in edges if (named := naming.split(edge.label)) and named.tag), "")


def _endings(vocabulary: SeenWords) -> dict[str, str]:
    """Return the last letter of each tag's words, or nothing where they differ."""
    words = defaultdict(set)
    for use in vocabulary.uses:
        main = use.text.isalpha() and not use.predicate and named_predicate(use.rule, vocabulary.framework)
        if main and main[1].tag:
            words[main[1].tag].add(use.text)
    endings = {}
    for tag, own in words.items():
        if len(own) >= _LEAST_WORDS:
            [(letter, count)] = Counter(word[-1] for word in own).most_common(1)
            endings[tag] = letter if count >= _NEARLY_ALL * len(own) else ""
    return endings


def _lent(templates: Sequence[Rule], tags: Iterable[str], naming: Naming) -> Iterator[Rule]:
    """Yield the frames that a word class has under a label and a shape, for each of its tags that has none there."""
    usual: dict[str, Edge] = {}
    groups: dict[tuple[str, Label, Symbol], list[Rule]] = defaultdict(list)
    for rule in sorted(templates, key=lambda rule: -rule.weight):
        if tag := _tag(rule.edges, naming):
            usual.setdefault(tag, next(edge for edge in rule.edges if _tag([edge], naming)))
            groups[tag[: naming.tag_class], rule.label, rule.symbols[0]].append(rule)
    for (word_class, _, _), rules in groups.items():
        present = [_tag(rule.edges, naming) for rule in rules]
        lenders = [rule for rule, tag in zip(rules, present, strict=True) if tag == present[0]]
        for tag in tags:
            if tag.startswith(word_class) and tag in usual and tag not in present:
                for rule in lenders:
                    edges = [
                        usual[tag]._replace(nodes=edge.nodes) if _tag([edge], naming) else edge for edge in rule.edges
                    ]
                    yield weighted(rule.with_edges(edges), _LENT * rule.weight)


def _with_ending(rule: Rule, ending: str) -> Rule:
    symbol = rule.symbols[0]
    if not ending or not isinstance(symbol, Template) or symbol.ending:
        return rule
    return attrs.evolve(rule, symbols=(Template(symbol.shape, ending, ending),))
