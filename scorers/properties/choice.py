"""Weighing a network's choice of properties by a `PropertyTable`."""

from collections.abc import Sequence

import numpy as np

from hrg.arrays import Bools, Floats, Longs
from hrg.grammar import Settings
from hrg.hypergraph import VARIABLE_TYPE, Properties
from hrg.memo import memoized
from hrg.morphology import STEM
from hrg.scoring import GraphQuery
from hrg.text.tokens import Token, join
from scorers.properties.features import LexicalEntries, SpannedPredicate, Surroundings
from scorers.properties.table import PropertyTable

_SURE = 6.0
"""The table is not asked where the network's choice leads by so many nats, unless an auxiliary may have a say."""
_NEAR, _FARTHER = 3.0, 0.2
"""After an auxiliary, only this share of a lead past so many nats counts. The network all but rules out a set that it
seldom saw, such as that of the future perfect, while the table knows its tense and its aspect from other sets."""
_WEIGHT = 1.5
"""Of the table's scores, beside the network's. At 1, the network can overrule a verb's agreement."""


class PropertyChooser:
    """`choices` are the sets of properties that the network scores."""

    def __init__(self, table: PropertyTable, settings: Settings, choices: Sequence[Properties]) -> None:
        self._table, self._entries, self._choices = table, LexicalEntries(settings), choices
        self._is_predicate = settings.framework.is_predicate
        self._inflections = [each for each in settings.morphology.inflections if each.name != STEM]
        self._columns = np.array(list(map(table.columns, choices))).T.copy()
        sort = (VARIABLE_TYPE, settings.framework.bound_sort)
        self._is_verbal = np.array([len(each) > 1 and sort not in each for each in choices])
        self._constant = memoized(self._usual_constant, 1 << 12)

    def weigh(self, tokens: Sequence[Token], query: GraphQuery, index: int | None, scores: Floats) -> None:
        """Add the table's scores to the network's, which have a row for each of the graph's predicates."""
        best, leads = scores.argmax(axis=1), scores.max(axis=1, keepdims=True) - scores
        edges, spans = query.graph.edges, query.spans.tolist()
        own = [(edge, span) for edge, span in zip(edges, spans, strict=True) if self._is_predicate(edge)]
        has_auxiliary = self._is_verbal[best] & _follow_silent_words(tokens, [span for _, span in own])
        if not len(asked := (has_auxiliary | ((leads < _SURE).sum(axis=1) > 1)).nonzero()[0]):
            return
        scores += (1 - _FARTHER) * np.maximum(leads - _NEAR, 0) * has_auxiliary[:, None] * self._is_verbal
        places = {edge.nodes[0]: place for place, (edge, _) in enumerate(own)}
        pairs = (edge for edge in edges if len(edge.nodes) == 2 and places.keys() >= {*edge.nodes})
        roles = [(places[edge.nodes[0]], edge.label, places[edge.nodes[1]]) for edge in pairs]

        def of_table(rows: list[int], choices: Longs) -> Floats:
            chosen = map(self._choices.__getitem__, choices.tolist())
            predicates = [SpannedPredicate(e.label, i, j, each) for (e, (i, j)), each in zip(own, chosen, strict=True)]
            around = Surroundings(self._entries, tokens, predicates, roles, -1 if index is None else places[index])
            of_values = self._table.scores(list(map(around.features, rows)))
            return np.asarray(_WEIGHT * of_values.take(self._columns, axis=1).sum(axis=1))

        added = np.zeros_like(scores)
        added[asked] = of_table(asked.tolist(), best)
        second = (scores + added).argmax(axis=1)
        changed = {*(has_auxiliary & (second != best)).nonzero()[0].tolist()}
        if again := [source for source, _, target in roles if target in changed and has_auxiliary[source]]:
            added[again] = of_table(again, second)  # *Not* has the tense of its verb.
        scores += added

    def constants(
        self, tokens: Sequence[Token], query: GraphQuery, properties: dict[int, Properties]
    ) -> dict[int, str]:
        """Return, by the places of edges that copy their word, the constants that the treebank gives those words."""
        edges = enumerate(query.graph.edges)
        copies = [
            (n, edge) for n, edge in edges if edge.constant and edge.constant == join(tokens[slice(*query.spans[n])])
        ]
        found = {
            place: self._constant(edge.label, edge.constant or "", properties.get(place, ())) for place, edge in copies
        }
        return {place: constant for place, constant in found.items() if constant}

    def _usual_constant(self, label: str, word: str, properties: Properties) -> str | None:
        """An inflected name that was never seen has the constant of its stem: *Sonys* has `Sony`."""
        if self._table.has_constant(label, word):
            return self._table.constant(label, word)
        fitting = (each for each in self._inflections if properties and each.fits(properties))
        stems = (stem for each in fitting for stem in each.stems_of(word.lower()))
        return next(filter(None, (self._table.constant(label, stem) for stem in stems)), None)


def _follow_silent_words(tokens: Sequence[Token], spans: Sequence[Sequence[int]]) -> Bools:
    """Tell which of a sentence's predicates come just after a word that has none of its own."""
    ends = {end for start, end in spans if end == start + 1}
    return np.array([at > 0 and at not in ends and tokens[at - 1].text[-1].isalpha() for at, _ in spans], bool)
