"""The preference for the words that a user has listed, which no training has seen."""

from collections.abc import Sequence

import numpy as np

from hrg.arrays import Floats
from hrg.compiled.lexicon import Lexicon
from hrg.compiled.tables import Tables
from hrg.memo import memoized
from hrg.scoring import RuleQuery, Sentence
from hrg.text import words
from hrg.text.tokens import join

TERM = 10.0
"""What several tokens gain as one leaf, if they are a listed term."""
_LISTED, _PARTICLE = 2.0, 3.0
"""What a listed word gains by its predicate, or by a label that allows it; and a particle verb or its particle."""
_SENSE = 10.0
"""What a listed predicate gains over the word's other senses. Whether a particle is one is left to the scorer."""
_NEEDLESS = -8.0
"""The score of taking a listed word for a name or an unknown word, or of a predicate whose particle is missing."""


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

    def _particles(self, sentence: Sentence) -> tuple[dict[tuple[int, int], set[str]], set[int]]:
        """Return the listed predicates of each leaf whose particles follow it, and the tokens of those particles."""
        tables, lower = self._tables, [token.text.lower() for token in sentence.tokens]
        complete: dict[tuple[int, int], set[str]] = {}
        particles: set[int] = set()
        for start, end in sentence.leaves.tolist():
            text = join(sentence.tokens[start:end])
            for entry in self._listed.entries.get(words.key(text), ()):
                production = tables.entry_steps.row(entry).item(0, 1)
                [predicate] = self._lexemes(text, (tables.production_rules.row(production).item(0),))
                found = complete.setdefault((start, end), set())
                if (places := _places(self._listed.particles[predicate], lower, end)) is not None:
                    found.add(predicate)
                    particles.update(places)
        return complete, particles

    def leaves(self, sentence: Sentence) -> Floats:
        """`[leaves, labels]`."""
        tables, (complete, particles) = self._tables, self._particles(sentence)
        bonuses = np.zeros((len(sentence.leaves), len(tables.labels)), np.float32)
        for row, (start, end) in enumerate(sentence.leaves.tolist()):
            text = join(sentence.tokens[start:end])
            if complete.get((start, end)):
                for entry in self._listed.entries[words.key(text)]:
                    bonuses[row, list(self._lexicon.productions(entry))] = _LISTED * (end - start) + TERM * (
                        end - start > 1
                    )
            elif start in particles and (entry := tables.entry_numbers.get(words.key(text), -1)) >= 0:
                for label in self._lexicon.productions(entry):
                    bonuses[row, label] = _LISTED * (tables.labels[label].rank == 0)
        return bonuses

    def rules(self, sentence: Sentence, query: RuleQuery) -> Floats:
        """`[2, candidates]`: what to add before the rules of each node are compared, and what to add afterwards."""
        (complete, particles), (offsets, rules) = self._particles(sentence), query.candidates
        bonuses = np.zeros((len(rules), 2), np.float32)
        for node in np.flatnonzero((query.splits < 0) & (np.diff(offsets) > 0)).tolist() if complete else ():
            start, end = query.spans[node].tolist()
            if (start, end) in complete or start in particles:
                own = slice(offsets[node], offsets[node + 1])
                lexemes = self._lexemes(join(sentence.tokens[start:end]), tuple(rules[own].tolist()))
                wanted = complete.get((start, end), set())
                bonuses[own] = [self._bonus(each, wanted, is_particle=start in particles) for each in lexemes]
        return bonuses.T

    def _bonus(self, lexeme: str, wanted: set[str], *, is_particle: bool) -> tuple[float, float]:
        particles = self._listed.particles
        if (lexeme in wanted and particles[lexeme]) or (is_particle and not lexeme):
            return _PARTICLE, _LISTED
        if lexeme in wanted:
            return (0, 0) if any(map(particles.get, wanted)) else (_SENSE, _LISTED)
        is_guess = lexeme.endswith(")") or self._tables.grammar.settings.framework.naming.is_unknown(lexeme)
        return (_NEEDLESS - _SENSE, _NEEDLESS) if particles.get(lexeme) or (wanted and is_guess) else (0, 0)


def _places(wanted: Sequence[str], tokens: list[str], start: int) -> list[int] | None:
    """Return where each of some words next stands, in order, or `None` if one is missing."""
    places = []
    for word in wanted:
        if word not in tokens[start:]:
            return None
        places.append(start := tokens.index(word, start))
    return places
