"""The neural scorers: the span model (§4.1), rule embeddings (§4.2.1) and the structured model (§4.2.2)."""

from array import array
from collections.abc import Sequence
from functools import cached_property, lru_cache, partial
from math import inf

import attrs
import numpy as np

from hrg.arrays import Floats, Ragged, ints
from hrg.compiled.lexicon import Lexicon
from hrg.compiled.tables import Tables, numbered
from hrg.frameworks.scopes import split_link
from hrg.hypergraph import VARIABLE_TYPE
from hrg.memo import memoized
from hrg.parsing.confidence import Calibration
from hrg.scoring import Sentence
from scorers.lexical_counts import LexicalCounts, is_known
from scorers.listed_words import TERM, ListedWords
from scorers.neural.absorbed import absorbed
from scorers.neural.features import label_features, lexical_features, word_features
from scorers.neural.manifest import Tuning
from scorers.neural.networks import Encoding, Networks
from scorers.neural.states import EmbeddingState, FactoredState, LexicalPriors, StructuredState, WordLabels
from scorers.neural.stranded import StrandedWords
from scorers.neural.vocabulary import Vocabulary, read_properties
from scorers.neural.wordpieces import Pieces
from scorers.properties.choice import PropertyChooser
from scorers.properties.table import PropertyTable

_ONCE = np.ones(1, np.float32)
_KNOWN_LEMMAS = 0.6
"""An encoder knows a grammar's language if it has this share of the lemmas as single pieces."""


@attrs.frozen(eq=False)
class Bundle:
    """All that a model has for one grammar."""

    tables: Tables
    vocabulary: Vocabulary
    rule_features: Ragged
    pieces: Pieces
    networks: Networks
    tuning: Tuning
    calibration: Calibration | None = None
    properties: PropertyTable | None = None


class NeuralScorer:
    """Answers all four queries, or all but `parts` unless it is `structured`."""

    scores_forests = True

    def __init__(self, bundle: Bundle, *, structured: bool) -> None:
        self.bundle, self.tuning, self._structured = bundle, bundle.tuning, structured
        self.decoder = None if structured else "greedy"
        self.calibration = bundle.calibration if structured else None
        tables, vocabulary = bundle.tables, bundle.vocabulary
        self.leaf_labels = ints(vocabulary.label_numbers(vocabulary.leaf_labels))
        self.phrase_labels = ints(vocabulary.label_numbers(vocabulary.phrase_labels))
        self._leaf_columns = np.zeros(len(tables.labels), np.int32)
        self._leaf_columns[self.leaf_labels] = np.arange(len(self.leaf_labels))
        self.properties = [read_properties(written) for written in vocabulary.properties]
        self.property_rows, self.fixed = numbered(self.properties), frozenset(vocabulary.fixed)
        self.chooser = bundle.properties and PropertyChooser(
            bundle.properties, tables.grammar.settings, self.properties
        )
        shares = np.log(tables.production_weights / tables.label_weights[tables.production_labels])
        is_phrasal = np.diff(tables.production_children.offsets) > 0
        self.productions = (self.tuning.productions * shares * is_phrasal).astype(np.float32)
        self.features, self._rule_counts = bundle.networks.array("features"), bundle.networks.array("rule_counts")
        self.phrasal_priors = (np.log(np.maximum(tables.weights, 1e-9)) * self._rule_counts[0]).astype(np.float32)
        self._word_counts, self._leaf_counts = map(bundle.networks.array, ("word_counts", "leaf_counts"))
        self._counts, self._lexicon = LexicalCounts(tables), Lexicon.of(tables)
        self._naming = naming = tables.grammar.settings.framework.naming
        self.listed = tables.listed and ListedWords(tables)
        penalties = {word: self.tuning.stranded_word * score for word, score in vocabulary.strandings.items()}
        self.stranded = StrandedWords(tables, penalties)
        self._is_word = memoized(bundle.pieces.is_word, 1 << 12)
        self.joined = memoized(self._joined, 1 << 12)
        self.word = memoized(self._word, 1 << 13)
        self.lexical_priors = memoized(self._lexical_priors, 1 << 14)
        self._absorbed = lru_cache(maxsize=1 << 12)(partial(absorbed, absences=vocabulary.absences, naming=naming))
        self.predicate_row = lru_cache(maxsize=1 << 14)(partial(vocabulary.predicate_row, naming=naming))

        framework = tables.grammar.settings.framework
        self.binding_roles = {role for role in tables.roles if framework.role_name(role) == framework.binding_role}
        self.scopal_roles = {role for role in tables.roles if split_link(role).is_scopal} - self.binding_roles
        is_instance = np.array([(VARIABLE_TYPE, framework.bound_sort) in each for each in self.properties])
        self.sort_scores = np.float32(self.tuning.sorts) * np.stack([is_instance, ~is_instance, ~is_instance])
        """Added to each set of properties: of a free predicate, a bound one, and an instance that nothing binds."""

    @cached_property
    def distance_scores(self) -> Floats:
        """`[R, D]`, with the bias of every role."""
        bias = self.tuning.role_bias / self.tuning.roles if self.tuning.roles else 0.0
        return self.bundle.networks.array("role_distances") + np.float32(bias)

    @cached_property
    def _has_word_list(self) -> bool:
        """Whether the encoder's vocabulary can stand in for a SEM-I: it is of the grammar's language."""
        semi = self.bundle.tables.grammar.settings.semi
        return semi is None and self._counts.share_of_lemmas(self._is_word) >= _KNOWN_LEMMAS

    def _word(self, text: str) -> WordLabels:
        """Return what counts say of a word's labels."""
        labels, seen, listed = self._counts.labels(text)
        bonuses = label_features(seen, listed).dot(self._word_counts)
        return WordLabels(self._leaf_columns[labels].tobytes(), bonuses.tobytes())

    def _joined(self, text: str) -> float:
        """Return what counts add to the score of several tokens as one leaf."""
        if self.listed and self.listed.has(text):
            return TERM
        if not (weight := self._lexicon.weight(text)):
            return 0.0
        return float((word_features(np.full(1, weight, np.float32), _ONCE) @ self._leaf_counts)[0])

    def _lexical_priors(self, text: str, rules: bytes) -> LexicalPriors:
        """Return what counts say of a word's `rules`, which are int32."""
        numbers = np.frombuffer(rules, np.int32).tolist()
        places, lexemes, counts = evidence = self._counts.evidence(text, numbers)
        priors, needs = array("f", [-inf]) * len(numbers), []
        scores = lexical_features(counts).dot(self._rule_counts).tolist()
        for place, lexeme, row, score in zip(places, lexemes, counts.tolist(), scores, strict=True):
            priors[place] = score
            if not is_known(row) and self._naming.is_unknown(lexeme):
                priors[place] += self.tuning.needless_guess if self._lexicon.listed(text) else 0
            elif need := self._absorbed(lexeme):
                needs.append((place, need))
        non_words = self._counts.non_words(text, evidence, self._is_word) if self._has_word_list else ()
        for place in {*self._counts.misspelled(text, places, lexemes, counts), *non_words}:
            priors[place] += self.tuning.needless_guess
        return LexicalPriors(priors.tobytes(), tuple(needs))

    def encode(self, sentences: Sequence[Sentence]) -> EmbeddingState:
        networks = self.bundle.networks
        tokens = [self.listed.for_encoder(each) if self.listed else each.tokens for each in sentences]
        return self.state(sentences, networks.encode(self.bundle.pieces, tokens))

    def state(self, sentences: Sequence[Sentence], encoding: Encoding) -> EmbeddingState:
        """Return the state of sentences that the networks have encoded."""
        if not self._structured:
            return EmbeddingState(self, sentences, encoding)
        return (FactoredState if self.bundle.networks.has("factors") else StructuredState)(self, sentences, encoding)
