"""The preference for the words that a user has listed, which no training has seen."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hrg.arrays import Floats
from hrg.compiled.lexicon import Lexicon
from hrg.compiled.listed import ListedTemplate
from hrg.compiled.tables import Tables
from hrg.hypergraph import Span
from hrg.memo import memoized
from hrg.scoring import RuleQuery, Sentence
from hrg.spelling import spelled
from hrg.text import words
from hrg.text.tokens import Token, join

TERM = 10.0
"""What several tokens gain as one leaf, if they are a listed term."""
_LISTED, _PARTICLE = 2.0, 3.0
"""What a listed word gains by its predicate, or by a label that allows it; and a particle verb or its particle."""
_SENSE = 10.0
"""What a listed predicate gains over the word's other senses. Whether a particle is one is left to the scorer."""
_NEEDLESS = -8.0
"""The score of taking a listed word for a name or an unknown word, or of a predicate whose particle is missing."""


class _Found(NamedTuple):
    """The listed words of one sentence."""

    predicates: dict[Span, set[str]]
    """Of each leaf that is a listed form: the predicates whose particles, if they have any, follow it."""
    particles: set[int]
    """The tokens of those particles."""
    capitalised: set[Span]
    """The leaves that differ from a known word by the capitals that they are listed with."""


class ListedWords:
    """Bonuses to add to a scorer's own answers."""

    def __init__(self, tables: Tables) -> None:
        assert tables.listed
        self._tables, self._listed, self._lexicon = tables, tables.listed, Lexicon.of(tables)
        self._lexemes = memoized(self._lexemes_of, 1 << 12)

    def has(self, text: str) -> bool:
        return words.key(text) in self._listed.entries

    def _lexemes_of(self, text: str, rules: tuple[int, ...]) -> list[str]:
        return [self._tables.rule_word(number).lexeme_for(text) for number in rules]

    def _find(self, sentence: Sentence) -> _Found:
        tables, lower = self._tables, [token.text.lower() for token in sentence.tokens]
        found = _Found({}, set(), set())
        for start, end in sentence.leaves.tolist():
            text = join(sentence.tokens[start:end])
            for entry in self._listed.entries.get(words.key(text), ()):
                word = tables.rule_word(tables.production_rules.row(tables.entry_steps.row(entry).item(0, 1)).item(0))
                assert isinstance(word.template, ListedTemplate)
                listed, predicate = word.template.as_listed(text), word.lexeme_for(text)
                if listed != listed.lower() and self._lexicon.weight(text):  # Capitals alone tell *IT* from *it*.
                    if text != listed:
                        continue
                    found.capitalised.add((start, end))
                own = found.predicates.setdefault((start, end), set())
                if (places := _places(self._listed.particles[predicate], lower, end)) is not None:
                    own.add(predicate)
                    found.particles.update(places)
        return found

    def for_encoder(self, sentence: Sentence) -> Sequence[Token]:
        """Return the tokens, with its lemma in place of a word that only its capitals tell from a known one."""
        found, tokens = self._find(sentence), list(sentence.tokens)
        for start, end in found.capitalised:
            names = map(self._tables.grammar.settings.framework.naming.split, sorted(found.predicates[start, end]))
            if end - start == 1 and (name := next(names, None)):
                tokens[start] = tokens[start]._replace(text=spelled(name.lemma))
        return tokens

    def leaves(self, sentence: Sentence) -> Floats:
        """`[leaves, labels]`."""
        tables, found = self._tables, self._find(sentence)
        bonuses = np.zeros((len(sentence.leaves), len(tables.labels)), np.float32)
        for row, (start, end) in enumerate(sentence.leaves.tolist()):
            key = words.key(join(sentence.tokens[start:end]))
            if found.predicates.get((start, end)):
                bonus = _LISTED * (end - start) + TERM * (end - start > 1 or (start, end) in found.capitalised)
                for entry in self._listed.entries[key]:
                    bonuses[row, list(self._lexicon.productions(entry))] = bonus
            elif start in found.particles and key in tables.entry_numbers:
                for label in self._lexicon.productions(tables.entry_numbers[key]):
                    bonuses[row, label] = _LISTED * (tables.labels[label].rank == 0)
        return bonuses

    def rules(self, sentence: Sentence, query: RuleQuery) -> Floats:
        """`[2, candidates]`: what to add before the rules of each node are compared, and what to add afterwards."""
        found, (offsets, rules) = self._find(sentence), query.candidates
        bonuses = np.zeros((len(rules), 2), np.float32)
        for node in np.flatnonzero((query.splits < 0) & (np.diff(offsets) > 0)).tolist() if found.predicates else ():
            start, end = query.spans[node].tolist()
            if (start, end) in found.predicates or start in found.particles:
                own = slice(offsets[node], offsets[node + 1])
                lexemes = self._lexemes(join(sentence.tokens[start:end]), tuple(rules[own].tolist()))
                bonuses[own] = [self._bonus(lexeme, (start, end), found) for lexeme in lexemes]
        return bonuses.T

    def _bonus(self, lexeme: str, span: Span, found: _Found) -> tuple[float, float]:
        particles, wanted = self._listed.particles, found.predicates.get(span, set())
        if (lexeme in wanted and particles[lexeme]) or (span[0] in found.particles and not lexeme):
            return _PARTICLE, _LISTED
        if lexeme in wanted:
            return (0, 0) if any(map(particles.get, wanted)) else (_SENSE, _LISTED)
        is_guess = lexeme.endswith(")") or self._tables.grammar.settings.framework.naming.is_unknown(lexeme)
        is_needless = particles.get(lexeme) or (wanted and (is_guess or span in found.capitalised))
        return (_NEEDLESS - _SENSE, _NEEDLESS) if is_needless else (0, 0)


def _places(wanted: Sequence[str], tokens: list[str], start: int) -> list[int] | None:
    """Return where each of some words next stands, in order, or `None` if one is missing."""
    places = []
    for word in wanted:
        if word not in tokens[start:]:
            return None
        places.append(start := tokens.index(word, start))
    return places
