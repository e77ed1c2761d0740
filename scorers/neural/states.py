"""The neural scorers' answers about an encoded batch. Each query is one call of its head."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import attrs
import numpy as np
from numpy.typing import NDArray

from hrg.arrays import Bools, Floats, Ints, Ragged, ints
from hrg.hypergraph import VARIABLE_TYPE
from hrg.scoring import Annotation, FactorScores, GraphQuery, PartQuery, PartScores, RuleQuery, Sentence, SyntaxScores
from hrg.text.tokens import join
from scorers.neural import kernels
from scorers.neural.absorbed import Absorbed
from scorers.neural.features import distances
from scorers.neural.inside_outside import LikelySpans, likely_spans
from scorers.neural.networks import Encoding

if TYPE_CHECKING:
    from scorers.neural.scorer import NeuralScorer

_WIDTH = 16
_MOST_PHRASAL = 40
"""Of a production's rules, how many of the heaviest are scored."""
_CLOSED = np.float32(-1000)
"""The bracket score of a span that constraints rule out."""
_FIXED = 12.0
"""The bonus of a rule's own properties, for a predicate that hardly ever has others."""
_OUTSCOPED = 12.0
"""What a predicate loses as the top if another takes it as a scopal argument, as *not* does its verb."""
_GAPS = ints(distances(ints([(0, 1), *((gap + 1, gap + 2) for gap in range(64))]))[0, 1:])


class WordLabels(NamedTuple):
    """What counts say of a word. Thousands are remembered, and as arrays they would fragment the heap."""

    columns: bytes
    """The leaf labels that it was seen with, as int32."""
    bonuses: bytes
    """For each of those, as float32."""


class LexicalPriors(NamedTuple):
    """What counts say of a word's candidate rules."""

    scores: bytes
    """As float32."""
    needs: tuple[tuple[int, Absorbed], ...]
    """The place of each rule that needs another word in the sentence, with that word."""


def _slices(sizes: Sequence[int]) -> list[slice]:
    return [slice(*pair) for pair in pairwise(accumulate(sizes, initial=0))]


@attrs.frozen(eq=False)
class EmbeddingState:
    """Answers `syntax`, `rules` and `annotations`."""

    scorer: "NeuralScorer"
    sentences: Sequence[Sentence]
    encoding: Encoding
    breadth: float = 1
    closed: Sequence[Bools] | None = None
    """How much wider its margins are, and the spans that constraints rule out: see `PruningState`."""

    def widened(self, breadth: float, closed: Sequence[Bools] | None) -> Self:
        return attrs.evolve(self, breadth=breadth, closed=closed)

    def _run(self, head: str, *arrays: NDArray[Any]) -> Sequence[Floats]:
        return self.scorer.bundle.networks.run(head, self.encoding.posts, *(a.astype(np.int64) for a in arrays))

    def _in_batch(self, spans: Sequence[Ints]) -> Ints:
        """Join each sentence's spans, counted in the fenceposts of the whole batch."""
        joined: Ints = np.concatenate(spans) + np.repeat(self.encoding.first, list(map(len, spans)))[:, None]
        return joined

    def _likely_spans(self, sentence: Sentence, brackets: Floats) -> LikelySpans:
        tokens, joined = sentence.tokens, self.scorer.joined
        bonuses = [joined(join(tokens[start:end])) if end - start > 1 else 0 for start, end in sentence.leaves.tolist()]
        least = float(self.scorer.tuning.least_span**self.breadth)
        return likely_spans(np.ascontiguousarray(brackets), sentence.leaves, np.array(bonuses, np.float32), least)

    def _label_scores(self, likely: Sequence[LikelySpans]) -> tuple[Floats, Floats]:
        """Return those of all the likely leaves, with what counts say of their words, and those of the phrases."""
        leaves = [sentence.leaves[spans.leaves] for sentence, spans in zip(self.sentences, likely, strict=True)]
        of_leaves, of_phrases = self._run("labels", self._in_batch(leaves), self._in_batch([s.phrases for s in likely]))
        words = [
            self.scorer.word(join(sentence.tokens[start:end]).lower())
            for sentence, own in zip(self.sentences, leaves, strict=True)
            for start, end in own.tolist()
        ]
        columns, bonuses = zip(*words, strict=True)
        owners = np.repeat(np.arange(len(columns)), [len(own) // 4 for own in columns])
        of_leaves[owners, np.frombuffer(b"".join(columns), np.int32)] += np.frombuffer(b"".join(bonuses), np.float32)
        return of_leaves, of_phrases

    def syntax(self) -> list[SyntaxScores]:
        if not self.sentences:
            return []
        scorer, tuning, tables = self.scorer, self.scorer.tuning, self.scorer.bundle.tables
        scores = self.encoding.brackets
        if self.closed:
            scores = [
                np.where(closed[..., None], _CLOSED, own) for own, closed in zip(scores, self.closed, strict=True)
            ]
        likely = list(map(self._likely_spans, self.sentences, scores))
        of_leaves, of_phrases = self._label_scores(likely)
        leaf_rows, phrase_rows = _slices([len(s.leaves) for s in likely]), _slices([len(s.phrases) for s in likely])
        brackets, normalised, count = float(tuning.brackets), bool(tuning.normalised), len(tables.labels)
        leaf_weights = kernels.LabelWeights(float(tuning.leaves), brackets, np.inf, normalised)
        margin, width = float(tuning.label_margin * self.breadth), round(_WIDTH * self.breadth**0.5)
        phrase_weights = kernels.LabelWeights(float(tuning.labels), brackets, margin, normalised)
        answers = []
        for sentence, spans, leaves, phrases in zip(self.sentences, likely, leaf_rows, phrase_rows, strict=True):
            own = (of_leaves[leaves], spans.leaf_scores, spans.leaves, scorer.leaf_labels)
            leaf_table = kernels.spread_labels(*own, leaf_weights, (len(sentence.leaves), count))
            scorer.stranded.penalise(sentence, leaf_table)
            if scorer.listed:
                leaf_table += scorer.listed.leaves(sentence)
            rows = np.arange(len(spans.phrases), dtype=np.int32)
            own = (of_phrases[phrases], spans.phrase_scores, rows, scorer.phrase_labels)
            table = kernels.spread_labels(*own, phrase_weights, (len(spans.phrases), count))
            table[spans.phrases[:, 1].argmax(), tables.start_labels] = 0  # The first to reach the end is the whole.
            answers.append(
                SyntaxScores(scorer.productions, leaf_table, spans.phrases, table, None, width, tuning.fallback)
            )
        return answers

    def rules(self, queries: Sequence[RuleQuery]) -> list[Floats]:
        scorer, tuning = self.scorer, self.scorer.tuning
        sizes = [query.candidates.offsets[1:] - query.candidates.offsets[:-1] for query in queries]
        choices = [ints((own > 1).nonzero()[0]) for own in sizes]
        if not any(map(len, choices)):
            return [np.zeros(len(query.candidates.values), np.float32) for query in queries]
        pairs = list(zip(queries, choices, strict=True))
        splits = np.concatenate([query.splits[nodes] for query, nodes in pairs])
        splits = np.where(splits < 0, -1, splits + np.repeat(self.encoding.first, list(map(len, choices))))
        labels = np.concatenate([query.labels[nodes] for query, nodes in pairs])
        labels = np.column_stack([labels, np.concatenate([query.children[nodes] for query, nodes in pairs])])
        [vectors] = self._run("nodes", self._in_batch([query.spans[nodes] for query, nodes in pairs]), splits, labels)
        answers, rows = [], _slices(list(map(len, choices)))
        for sentence, (query, nodes), own, particles in zip(
            self.sentences, pairs, rows, self._particles(queries), strict=True
        ):
            scores = np.zeros(0, np.float32)
            if len(query.labels):
                rules = Ragged(*map(ints, query.candidates))
                scores, bags = self._priors(sentence, query, nodes, particles), scorer.bundle.rule_features
                kernels.add_bags(vectors[own], nodes, rules, bags, scorer.features, scores)
                weighing = (float(tuning.rules), float(tuning.rule_margin * self.breadth), bool(tuning.normalised))
                before, after = scorer.listed.rules(sentence, query) if scorer.listed else (0, 0)
                scores += before
                kernels.compare_rules(rules.offsets, scores, *weighing)
                scores += after
            answers.append(scores)
        return answers

    def _particles(self, queries: Sequence[RuleQuery]) -> list[frozenset[str]]:
        """Return each sentence's words that need a sense to absorb them, and that most likely add nothing."""
        stranded = self.scorer.stranded
        spans = [stranded.empty_leaves(*pair) for pair in zip(self.sentences, queries, strict=True)]
        if not any(map(len, spans)):
            return [frozenset()] * len(queries)
        joined = self._in_batch(spans)
        is_empty = stranded.is_empty[self.scorer.leaf_labels[self._run("labels", joined, joined[:1])[0].argmax(axis=1)]]
        return [
            frozenset(sentence.tokens[start].text.lower() for start in own[is_empty[rows], 0].tolist())
            for sentence, own, rows in zip(self.sentences, spans, _slices(list(map(len, spans))), strict=True)
        ]

    def _priors(self, sentence: Sentence, query: RuleQuery, nodes: Ints, particles: frozenset[str]) -> Floats:
        """Return what counts say of each candidate. `nodes` are those with a choice."""
        offsets, rules = query.candidates
        scores: Floats = self.scorer.phrasal_priors[rules]
        bounds = offsets.tolist()
        present = {token.text.lower() for token in sentence.tokens} - (self.scorer.stranded.words - particles)
        listed, written = ints(rules).tobytes(), scores.data.cast("B") if len(scores) else bytearray()
        splits, spans = query.splits.tolist(), query.spans.tolist()
        for node in nodes.tolist():
            if splits[node] >= 0:
                if bounds[node + 1] - bounds[node] > _MOST_PHRASAL:
                    scores[bounds[node] + _MOST_PHRASAL : bounds[node + 1]] = -np.inf
                continue
            own, (start, end) = slice(4 * bounds[node], 4 * bounds[node + 1]), spans[node]
            written[own], needs = self.scorer.lexical_priors(join(sentence.tokens[start:end]).lower(), listed[own])
            if particles:
                scores[bounds[node] : bounds[node + 1]] += self.scorer.stranded.bonuses(listed[own], particles)
            for place, (word, absence) in needs:
                if word not in present:
                    scores[bounds[node] + place] += self.scorer.tuning.absent_word * absence
        return scores

    def _predicate_rows(self, labels: Sequence[str]) -> Ints:
        return ints(list(map(self.scorer.predicate_row, labels)))

    def annotations(self, queries: Sequence[GraphQuery]) -> list[Annotation]:
        is_predicate = self.scorer.bundle.tables.grammar.settings.framework.is_predicate
        places = [[place for place, edge in enumerate(query.graph.edges) if is_predicate(edge)] for query in queries]
        pairs = list(zip(queries, places, strict=True))
        edges = [query.graph.edges[place] for query, own in pairs for place in own]
        if not edges:
            return [Annotation()] * len(queries)
        spans = self._in_batch([query.spans[own] for query, own in pairs])
        pointers, properties = self._run("annotations", spans, self._predicate_rows([edge.label for edge in edges]))
        usual = ints([self.scorer.property_rows.get(edge.properties, -1) for edge in edges])
        fixed, bonus = self.scorer.fixed, self.scorer.tuning.own_properties
        bonuses = np.array([_FIXED if edge.label in fixed else bonus for edge in edges], np.float32)
        properties[usual >= 0, usual[usual >= 0]] += bonuses[usual >= 0]
        if self.scorer.tuning.sorts:
            wanted = ints([sort for query, own in pairs for sort in self._sorts(query, own)])
            properties += self.scorer.sort_scores[wanted]
        answers, chooser = [], self.scorer.chooser
        for sentence, (query, own), rows in zip(self.sentences, pairs, _slices(list(map(len, places))), strict=True):
            nodes = [query.graph.edges[place].nodes[0] for place in own]
            if query.graph.external and query.graph.external[0] in nodes:
                pointers[rows.start + nodes.index(query.graph.external[0]), 0] += self.scorer.tuning.own_top
            outscoped = {edge.nodes[-1] for edge in query.graph.edges if edge.label in self.scorer.scopal_roles}
            for place in (place for place, node in enumerate(nodes, rows.start) if node in outscoped):
                pointers[place, 0] -= _OUTSCOPED
            top, index = [nodes[best] for best in pointers[rows].argmax(axis=0).tolist()] if own else (None, None)
            if chooser:
                chooser.weigh(sentence.tokens, query, index, properties[rows])
            best = properties[rows].argmax(axis=1).tolist()
            chosen = dict(zip(own, map(self.scorer.properties.__getitem__, best), strict=True))
            answers.append(
                Annotation(top, index, chosen, chooser.constants(sentence.tokens, query, chosen) if chooser else {})
            )
        return answers

    def _sorts(self, query: GraphQuery, places: list[int]) -> list[int]:
        """For each predicate, 1 if a quantifier binds it, and else 0, or 2 if it is an instance all the same."""
        tables, edges = self.scorer.bundle.tables, query.graph.edges
        framework, roles = tables.grammar.settings.framework, self.scorer.binding_roles
        bound = {edge.nodes[1] for edge in edges if len(edge.nodes) == 2 and edge.label in roles}
        sort = (VARIABLE_TYPE, framework.bound_sort)
        return [
            1 if edge.nodes[0] in bound else 2 if tables.is_instance(edge.label, sort in edge.properties) else 0
            for edge in map(edges.__getitem__, places)
        ]


@attrs.frozen(eq=False)
class StructuredState(EmbeddingState):
    """Answers `parts` too."""

    def parts(self, queries: Sequence[PartQuery]) -> list[PartScores]:
        """Each sentence takes a call of its own, as its answer grows with the square of its predicates."""
        tuning, roles = self.scorer.tuning, len(self.scorer.bundle.tables.roles)
        answers = []
        for first, query in zip(self.encoding.first.tolist(), queries, strict=True):
            own, table = np.zeros(0, np.float32), np.zeros((0, 0, roles), np.float32)
            if query.predicates:
                rows = self._predicate_rows(query.predicates)
                own, table = self._run("parts", query.spans + first, rows, distances(query.spans))
            own, table = tuning.predicates * own + tuning.predicate_bias, tuning.roles * table + tuning.role_bias
            answers.append(PartScores(own, table, tuning.repeated_role, tuning.flaw, tuning.invalid))
        return answers


@attrs.frozen(eq=False)
class FactoredState(StructuredState):
    """Answers `factors` too."""

    def factors(self, queries: Sequence[PartQuery]) -> list[FactorScores]:
        tuning = self.scorer.tuning
        rows = self._predicate_rows([label for query in queries for label in query.predicates])
        own, *vectors = self._run("factors", self._in_batch([query.spans for query in queries]), rows)
        own = tuning.predicates * own + tuning.predicate_bias
        answers = []
        for query, rows_of_query in zip(queries, _slices([len(query.spans) for query in queries]), strict=True):
            heads, dependents, sources, targets = (each[rows_of_query] for each in vectors)
            classes = np.empty((len(heads), len(heads)), np.int32)
            kernels.fill_distances(query.spans, _GAPS, classes)
            factors = (heads, dependents, sources, targets, classes, self.scorer.distance_scores)
            weights = (tuning.roles, tuning.repeated_role, tuning.flaw, tuning.invalid)
            answers.append(FactorScores(own[rows_of_query], *factors, *weights))
        return answers
