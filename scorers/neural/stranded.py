"""Words that add nothing only where a sense absorbs them, as *down* does beside `_jot_v_down`.

The networks take *down* for a particle by its place alone. Where the lexicon has no such verb, as for *tear down*, the
word would be lost, so it must then have a predicate of its own. Where it has one, that sense is preferred.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache, partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from hrg.arrays import Floats, Ints, ints
from hrg.compiled.lexicon import Lexicon
from hrg.compiled.tables import Tables
from hrg.frameworks.naming import Naming
from hrg.memo import memoized
from hrg.scoring import RuleQuery, Sentence
from hrg.text.tokens import join

_LEAST_USES, _OF_EMPTY, _OF_ALL = 3, 0.075, 0.015
"""A word needs a sense if it has so many empty uses, and at most these shares of those and of all uses have none."""
_LETTERS = re.compile(r"[^\W\d_]+")
_ABSORBING = 8.0
"""What a sense gains over the word's others, if the word that it names most likely adds nothing."""
_CLOSE = 3.0
"""The penalty is looked into only if an empty label is within this of the word's best."""


def _named(predicate: str, naming: Naming) -> list[str]:
    """Return the words that a sense may name: *up* and *to* for `_live_v_up+to`."""
    found = naming.split(predicate)
    return _LETTERS.findall(found.sense) if found else []


class SentenceWords(NamedTuple):
    words: Iterable[str]
    empty: Iterable[str]
    """Those that add nothing."""
    predicates: Iterable[str]


def learn_strandings(sentences: Iterable[SentenceWords], naming: Naming) -> dict[str, float]:
    """Find the words that need a sense.

    Each has the log-probability that it adds nothing where no sense names it.
    """
    total, uses, stranded = Counter[str](), Counter[str](), Counter[str]()
    names = cache(partial(_named, naming=naming))
    for words, empty, predicates in sentences:
        total.update(words)
        named = {word for predicate in predicates for word in names(predicate)}
        for word in empty:
            uses[word] += 1
            stranded[word] += word not in named
    bound = (w for w, n in uses.items() if n >= _LEAST_USES and stranded[w] <= min(_OF_EMPTY * n, _OF_ALL * total[w]))
    return {word: round(math.log((stranded[word] + 0.5) / (uses[word] + 1)), 2) for word in sorted(bound)}


class StrandedWords:
    """`penalties` has the score of each word where it adds nothing, and no word of its sentence has a sense for it."""

    def __init__(self, tables: Tables, penalties: Mapping[str, float]) -> None:
        self._tables, self._lexicon = tables, Lexicon.of(tables)
        self._penalties = {word: score for word, score in penalties.items() if score}
        self.words = frozenset(self._penalties)
        """Where one of these most likely has a predicate of its own, no sense can absorb it."""
        self.is_empty = np.array([label.rank == 0 for label in tables.labels])
        self._absorbed, self.bonuses = memoized(self._absorbed_by, 1 << 14), memoized(self._bonuses, 1 << 12)

    def _absorbed_by(self, entry: int) -> tuple[str, ...]:
        tables, naming = self._tables, self._tables.grammar.settings.framework.naming
        rules = (tables.production_rules.row(each).tolist() for each in self._lexicon.productions(entry).values())
        lexemes = {tables.rule_word(number).lexeme for own in rules for number in own}
        return tuple({word for lexeme in lexemes for word in _named(lexeme, naming)} & self._penalties.keys())

    def empty_leaves(self, sentence: Sentence, query: RuleQuery) -> Ints:
        """Return the spans of a query's leaves at which a word that needs a sense adds nothing."""
        spans = query.spans[(query.splits < 0) & self.is_empty[query.labels]]
        own = {(i, j) for i, j in spans.tolist() if j - i == 1 and sentence.tokens[i].text.lower() in self._penalties}
        return ints(sorted(own)).reshape(-1, 2)

    def _bonuses(self, rules: bytes, particles: frozenset[str]) -> Floats:
        """Return what each of a word's `rules`, which are int32, gains if its sense absorbs one of the particles."""
        naming = self._tables.grammar.settings.framework.naming
        lexemes = (self._tables.rule_word(number).lexeme for number in np.frombuffer(rules, np.int32).tolist())
        return np.array([_ABSORBING * (not particles.isdisjoint(_named(each, naming))) for each in lexemes], np.float32)

    def penalise(self, sentence: Sentence, scores: Floats) -> None:
        """Lower some of the `scores` of `[leaves, labels]`."""
        tokens, leaves = sentence.tokens, sentence.leaves.tolist()
        for row, (start, end) in enumerate(leaves):
            if end - start == 1 and (word := tokens[start].text.lower()) in self._penalties:
                if scores[row, self.is_empty].max(initial=-np.inf) <= scores[row].max() - _CLOSE:
                    continue
                nearest_first = chain(range(row - 1, -1, -1), range(row + 1, len(leaves)))
                full = (leaves[other] for other in nearest_first if not self.is_empty[scores[other].argmax()])
                entries = (self._lexicon.entries(join(tokens[i:j]), j - i == 1) for i, j in full)
                if not any(word in self._absorbed(entry) for own in entries for entry in own):
                    scores[row, self.is_empty] += self._penalties[word]
