"""Describing a predicate by its lexical entry, its word's inflections and its neighbours."""

import zlib
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from hrg.grammar import Settings
from hrg.hypergraph import Properties
from hrg.memo import memoized
from hrg.text.tokens import Token, join

_LONGEST_WORD = 3
"""A predicate over more tokens belongs to a construction."""
_REACH = 8
"""How many tokens before a word an auxiliary may stand."""
_AUXILIARIES = 4
"""The most that a word has, as in *will have been being read*."""


class SpannedPredicate(NamedTuple):
    """A predicate over some tokens."""

    label: str
    start: int
    end: int
    properties: Properties
    """Gold ones in training. In parsing, the network's first choice."""


class LexicalEntry(NamedTuple):
    """What the lexicon knows of a predicate with one word."""

    category: str
    """A part of speech, or an abstract predicate."""
    form: str
    """The category, with every inflection that the word may be in."""
    features: tuple[str, ...]


class LexicalEntries:
    """Looks predicates up in a grammar's morphology and SEM-I."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.of = memoized(self._of, 1 << 14)

    def _of(self, label: str, word: str) -> LexicalEntry:
        settings = self._settings
        named = settings.framework.naming.split(label)
        category = (named.tag or named.part_of_speech) if named else label
        forms = settings.morphology.forms(named).items() if named else ()
        inflections = [
            each for each, own in forms if word.endswith(tuple(map(str.lower, own)))
        ]  # A prefix may come first.
        form = " ".join([category, *(each.name for each in inflections)])
        fixed = settings.semi.properties(label) if settings.semi else []
        return LexicalEntry(
            category, form, (form, f"{label} {form}", f"{label}:{word}", f"{form} {fixed}", f"word {word}")
        )


class Surroundings:
    """The predicates of one analysis. `roles` has places among them, and so has `index`, unless it is -1."""

    def __init__(
        self,
        entries: LexicalEntries,
        tokens: Sequence[Token],
        predicates: Sequence[SpannedPredicate],
        roles: Sequence[tuple[int, str, int]],
        index: int,
    ) -> None:
        self._entries, self._tokens, self._predicates, self._index = entries, tokens, predicates, index
        self._words = [token.text.lower() for token in tokens]
        self._outgoing: list[list[tuple[str, int]]] = [[] for _ in predicates]
        self._incoming: list[list[tuple[str, int]]] = [[] for _ in predicates]
        for source, label, target in roles:
            self._outgoing[source].append((label, target))
            self._incoming[target].append((label, source))

    @cached_property
    def _meaningful(self) -> set[int]:
        """The tokens that have a predicate of their own."""
        return {each.start for each in self._predicates if each.end - each.start == 1}

    def word(self, place: int) -> str:
        """Return the text of a predicate, or nothing if a construction adds it."""
        _, start, end, _ = self._predicates[place]
        return join(self._tokens[start:end]) if end - start <= _LONGEST_WORD else ""

    def _entry(self, place: int) -> LexicalEntry:
        return self._entries.of(self._predicates[place].label, self.word(place).lower())

    def features(self, place: int) -> list[int]:
        """Return a checksum of each feature of a predicate."""
        (label, start, end, _), words = self._predicates[place], self._words
        category, form, lexical = self._entry(place)
        silent = [words[at] for at in range(max(start - _REACH, 0), start) if at not in self._meaningful]
        chain = [word for word in silent if word[-1].isalpha()][-_AUXILIARIES:]
        auxiliaries = chain[-2:]
        last, rank = auxiliaries[-1:], f"{category} {place == self._index}"
        stop = "" if words[-1].isalnum() else words[-1]
        incoming, outgoing = self._incoming[place], self._outgoing[place]
        roles = f"in {sorted({role for role, _ in incoming})} out {sorted(role for role, _ in outgoing)}"
        found = [
            *lexical,
            f"{form} after {words[start - 1] if start else ''} {bool(last)}",
            f"{category} after {words[max(start - 2, 0) : start] if last else ''}",
            f"{form} before {words[end] if end < len(words) else ''}",
            f"{form} auxiliary {last}",
            f"{category} auxiliary {last}",
            f"{rank} auxiliaries {auxiliaries}",
            f"{category} first auxiliary {chain[:1]}",
            f"{rank} first auxiliary {chain[:1]}",
            *(f"{category} among auxiliaries {word}" for word in chain),
            *(f"{category} auxiliary pair {pair}" for pair in pairwise(chain)),
            f"{form} {rank} {roles}",
            f"{label} {roles}",
            f"{rank} ends {stop}",
            f"{rank} begins {words[0]} ends {stop}",
        ]
        for role, other in incoming:
            found += [f"{form} {role} of {self._predicates[other].label}"]
            found += [f"{form} {role} of {self._entry(other).form} {start < self._predicates[other].start}"]
            found += [f"{form} {role} of {self._entry(other).category} {sorted(r for r, _ in outgoing)}"]
        for role, other in outgoing:
            argument = self._predicates[other]
            is_before = argument.start < start
            found += [f"{category} {role} {is_before} {value}" for value in argument.properties]
            found += [f"{form} {role} {is_before} {last} {argument.properties[:3]}"]
        return list(dict.fromkeys([zlib.crc32(each.encode(errors="replace")) for each in found]))
