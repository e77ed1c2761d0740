"""The count-based scorer: a grammar's weights as probabilities (§4.2.1)."""

from collections.abc import Sequence

import attrs
import numpy as np

from hrg.arrays import Floats
from hrg.compiled.lexicon import Lexicon
from hrg.compiled.tables import Tables
from hrg.hypergraph import AlignedGraph
from hrg.memo import memoized
from hrg.scoring import Annotation, GraphQuery, RuleQuery, Sentence, SyntaxScores, UseQuery
from hrg.text import words
from hrg.text.tokens import join
from scorers import lexical_counts
from scorers.listed_words import ListedWords

_WIDTH = 20
"""Constituents kept for a span under an extracted grammar. A hand-written one is searched exactly."""
_KNOWN_PREDICATE = 4.0
"""What a template gains when it gives a predicate that the grammar has seen."""
_CHARACTER = 5.0
"""The nats that it takes to spell one of an unknown word's characters, in a script without spaces."""
_LONGEST_MEAN = 6
"""Spaces that are further apart than so many tokens, on average, stand between phrases and not between words."""


class CountScorer:
    """Under a hand-written grammar a derivation's score is its log-probability, and the best one is found.

    Under an extracted one, CKY sums over the rules of each production, since many share one tree.
    """

    scores_forests = True
    decoder = "greedy"

    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        policy = tables.grammar.settings.policy
        self.counted = policy.weights_are_counts
        offsets, rules = tables.production_rules
        weights = tables.production_weights if self.counted else tables.weights[rules[offsets[:-1]]]
        with np.errstate(divide="ignore"):  # Logarithms come first: a quotient of weights could underflow.
            self.log_weights, log_totals = np.log(tables.weights), np.log(tables.label_weights)
            productions = (np.log(weights) - log_totals[tables.production_labels]).astype(np.float32)
            outlook = (log_totals - np.log(tables.label_weights.sum())).astype(np.float32)
        outlook[tables.start_labels] = outlook[tables.start_labels].clip(max=-30 if policy.prunes else 0)
        self.syntax = SyntaxScores(productions, outlook=outlook, width=_WIDTH if policy.prunes else None)
        self._counts = lexical_counts.LexicalCounts(tables)
        self._lexicon, self._label_bonuses = Lexicon.of(tables), memoized(self._label_bonus, 1 << 12)
        self.listed = ListedWords(tables) if self.counted and tables.listed else None
        self.bonus = memoized(self._bonus, 1 << 13)

    def _bonus(self, text: str, rules: tuple[int, ...]) -> Floats:
        places, _, counts = self._counts.evidence(text, list(rules))
        bonus = np.zeros(len(rules), np.float32)
        bonus[places] = (
            counts[:, lexical_counts.IS_TEMPLATE] * (counts[:, lexical_counts.LEXEME] > 0) * _KNOWN_PREDICATE
        )
        return bonus

    def _label_bonus(self, text: str, alone: bool) -> dict[int, float]:
        """Return what each label of an unseen word gains because some of its templates give a known predicate."""
        entries, gains = self._lexicon.entries(text, alone), {}
        for label in {label for entry in entries for label in self._lexicon.productions(entry)}:
            rules = self._lexicon.rules(entries, label)
            weights = self.tables.weights[list(rules)]
            if rules and (bonus := self.bonus(text, rules)).any():
                gains[label] = float(np.log(weights @ np.exp(bonus) / weights.sum()))
        return gains

    def _spelling_costs(self, sentence: Sentence) -> Floats:
        """An unknown word pays for its characters where no spaces show that it is a word."""
        tokens, costs = sentence.tokens, np.zeros(len(sentence.leaves), np.float32)
        is_segmented = _LONGEST_MEAN * sum(not token.glued for token in tokens[1:]) >= len(tokens)
        for place, (start, end) in enumerate(sentence.leaves.tolist()):
            text, borders = join(tokens[start:end]), (tokens[start], *tokens[end : end + 1])
            is_apart = is_segmented and not any(token.glued for token in borders)
            if not is_apart and words.scripts(text) and words.key(text) not in self.tables.entry_numbers:
                costs[place] = _CHARACTER * len(text)
        return costs

    def sentence_syntax(self, sentence: Sentence) -> SyntaxScores:
        """Return `syntax`, with what an extracted grammar's weights leave out about the sentence's unseen words."""
        if not self.counted:
            return self.syntax
        leaves = np.repeat(-self._spelling_costs(sentence)[:, None], len(self.tables.labels), 1)
        for row, (start, end) in enumerate([] if self.tables.grammar.settings.semi else sentence.leaves.tolist()):
            if not self._lexicon.weight(text := join(sentence.tokens[start:end])):
                gains = self._label_bonuses(text, end - start == 1)
                leaves[row, list(gains)] += list(gains.values())
        if self.listed:
            leaves += self.listed.leaves(sentence)
        return attrs.evolve(self.syntax, leaves=leaves) if leaves.any() else self.syntax

    def encode(self, sentences: Sequence[Sentence]) -> "_State":
        return _State(self, sentences)

    def encode_graph(self, graph: AlignedGraph) -> "CountScorer":
        return self

    def uses(self, query: UseQuery) -> Floats:
        """Return each rule's log-probability, given its label."""
        labels = [self.tables.label_numbers[rule.label] for rule in query.rules]
        scores: Floats = self.log_weights[query.numbers] - np.log(self.tables.label_weights[labels])
        return scores


@attrs.frozen
class _State:
    scorer: CountScorer
    sentences: Sequence[Sentence]

    def syntax(self) -> list[SyntaxScores]:
        return list(map(self.scorer.sentence_syntax, self.sentences))

    def rules(self, queries: Sequence[RuleQuery]) -> list[Floats]:
        return [self._rules(*pair) for pair in zip(self.sentences, queries, strict=True)]

    def _rules(self, sentence: Sentence, query: RuleQuery) -> Floats:
        """Score each rule against the others at its node: the production's score holds the rest."""
        offsets, rules = query.candidates
        scores = self.scorer.log_weights[rules]
        if self.scorer.counted:
            for node in np.flatnonzero(np.logical_and(query.splits >= 0, query.fallback)).tolist():
                # A borrowed rule's weight speaks of another production, so its place in the list counts instead.
                scores[offsets[node] : offsets[node + 1]] = -np.arange(offsets[node + 1] - offsets[node])
            for node in np.flatnonzero((query.splits < 0) & (np.diff(offsets) > 1)).tolist():
                text = join(sentence.tokens[slice(*query.spans[node])])
                scores[offsets[node] : offsets[node + 1]] += self.scorer.bonus(
                    text, tuple(query.candidates.row(node).tolist())
                )
        before, after = self.scorer.listed.rules(sentence, query) if self.scorer.listed else (0, 0)
        scores += before
        owners = query.candidates.owners()
        totals = np.full(len(query.labels), -np.inf)
        (np.logaddexp if self.scorer.counted else np.maximum).at(totals, owners, scores)
        relative: Floats = (scores - totals[owners] + after).astype(np.float32)
        return relative

    def annotations(self, queries: Sequence[GraphQuery]) -> list[Annotation]:
        framework = self.scorer.tables.grammar.settings.framework
        return [Annotation(index=framework.guess_index(query.graph)) for query in queries]
