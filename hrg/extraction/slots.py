"""Templates for a bank whose naming of predicates we do not know: whatever a rule copies from its word is a slot."""

from collections import Counter
from collections.abc import Iterator

from hrg import spelling
from hrg.extraction.templates import SeenWords, Share, WordUse
from hrg.frameworks import Framework
from hrg.grammar import Template, has_placeholder
from hrg.hypergraph import Edge
from hrg.text import words

_LEMMAS_OF_A_CHANGE = 3
_RARE = 2
"""A mark that was seen at most so often stands for those never seen. A new word always adds something."""
_ANY_SHAPE = 0.05
"""The share of its weight that a template keeps for words of another shape."""
_MARKED_SHAPE = 4.0
"""A capitalised word also matches the templates of common words, whose weights ignore that it is."""


def copying_shares(vocabulary: SeenWords) -> Iterator[Share]:
    """Yield what each word gives to the templates that would say the same of other words."""
    found = [(use, *_with_slots(use, vocabulary.framework)) for use in vocabulary.uses]
    pairs = ((symbol, symbol.lemma(use.text)) for use, symbol, _ in found if symbol)
    productive = spelling.productive(pairs, _LEMMAS_OF_A_CHANGE)
    shapes = Counter(shape for _, shape in {(use.text, use.shape) for use in vocabulary.uses})
    matching = {change: vocabulary.matching(change) for change in productive}
    for use, change, edges in found:
        share = use.times / vocabulary.totals[use.text]
        symbols = {}
        if change and words.is_word(use.text) and matching.get(change):
            symbols[change] = share / matching[change]
        elif change in (None, Template()) and " " not in use.text:
            copies = any(map(has_placeholder, edges))
            is_rare_mark = vocabulary.totals[use.text] <= _RARE and not use.text[0].isalnum()
            if copies or (is_rare_mark and not any(len(edge.nodes) == 1 for edge in edges)):
                symbols[Template(use.shape)] = share / shapes[use.shape] * (_MARKED_SHAPE if use.shape != "x" else 1)
            if copies and not use.text.isdigit():  # What a number adds says nothing of words.
                symbols[Template(words.ANY)] = _ANY_SHAPE * share / len(vocabulary.totals)
        for symbol, weight in symbols.items():
            yield Share(use.rule.with_edges(edges, [symbol]), use.text, weight)


def _with_slots(use: WordUse, framework: Framework) -> tuple[Template | None, list[Edge]]:
    """Return the change that makes a lemma of the word, if its rule has one, and the edges with placeholders."""
    edges = list(use.rule.edges)
    lemmas = {}
    for place, edge in enumerate(edges):
        named = framework.naming.split(edge.label) if framework.is_predicate(edge) else None
        if named and not named.lemma.islower() and named.lemma.lower() == use.text != named.lemma:
            edges[place] = edge._replace(label=named.with_lemma("{cased}"))
        elif named and named.lemma == named.lemma.lower():
            lemmas[named.lemma, place] = edge._replace(label=named.with_lemma("{lemma}"))
        elif edge.constant and edge.constant == edge.constant.lower() and not has_placeholder(edge):
            lemmas[edge.constant, place] = edge._replace(constant="{lemma}")
    changes = {pair: Template() if pair[0] == use.text else spelling.change(use.text, pair[0]) for pair in lemmas}
    main = max(
        (lemma for (lemma, _), change in changes.items() if change),
        key=lambda lemma: len(spelling.shared(use.text, lemma)),
        default=None,
    )
    change = None
    for (lemma, place), edge in lemmas.items():
        if lemma == main:
            edges[place], change = edge, changes[lemma, place]
    return change, edges
