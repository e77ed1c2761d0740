"""Finding the runs of tokens that can be leaves, and their rules."""

from collections.abc import Iterator, Sequence
from typing import ClassVar
from weakref import WeakValueDictionary

from hrg.compiled.tables import UNKNOWN_MARK, UNKNOWN_WORD, Tables, template_entry
from hrg.compiled.template_index import TemplateIndex
from hrg.grammar import as_stem
from hrg.hypergraph import Span
from hrg.memo import memoized
from hrg.spelling import SHORTEST_STEM
from hrg.text import forms, words
from hrg.text.tokens import Token, join

COMMON = 300
"""An extracted grammar offers no template for a word that it has seen this often."""
FAMILIAR = 8
"""Nor for a word and a label that it has seen together this often."""
_FUNCTION_WORD = 20
"""Nor, if it is from a graph bank, for a word that it has seen this often and never with a predicate."""
_MOST_JOINED = 6
"""The most tokens, with no space between, that a template joins."""
_LISTED = template_entry(forms.FORM, "")
"""Begins the entry of a word that a word list gives."""

Leaves = dict[Span, tuple[int, ...]]
"""The entries that each span of tokens matches."""


def _beginnings(phrase: str) -> Iterator[str]:
    while phrase := phrase.rpartition(" ")[0]:
        yield phrase


class Lexicon:
    """Looks words up in a grammar's tables."""

    _in_use: ClassVar[WeakValueDictionary[int, "Lexicon"]] = WeakValueDictionary()
    """By the identity of their tables, which they keep alive."""

    @classmethod
    def of(cls, tables: Tables) -> "Lexicon":
        """Return the lexicon that all users of these tables share, with the words that it remembers."""
        return cls._in_use.get(id(tables)) or cls._in_use.setdefault(id(tables), cls(tables))

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._rationed = tables.grammar.settings.policy.rations_templates
        self._entries = tables.entry_numbers
        self._semi = tables.grammar.settings.semi
        self._taught = tables.listed.entries if tables.listed else {}
        self._beginnings = {beginning for key in self._taught for beginning in _beginnings(key)}
        guesses_lemmas = self._rationed and not self._semi
        self._templates = TemplateIndex(self._index_entries(), self._semi, SHORTEST_STEM if guesses_lemmas else 0)
        self.productions = memoized(self._productions_by_label, 1 << 12)
        self._continues = memoized(self._begins_lemma, 1 << 12)
        self._token = memoized(self._look_up_token, 1 << 14)
        self.entries = memoized(self._look_up, 1 << 14)
        self.rules = memoized(self._rules, 1 << 10)
        self.listed = memoized(self._listed, 1 << 10)

    def _index_entries(self) -> list[tuple[int, list[str]]]:
        """Note how each phrase begins, and return the entries that stand for many words."""
        templates = []
        for entry in [entry for entry in self._tables.entries if entry[0] == "\0" or " " in entry]:
            if entry[0] == "\0" and entry not in (UNKNOWN_WORD, UNKNOWN_MARK):
                _, shape, ending, *filtered = entry.split("\0")
                if shape != forms.FORM or forms.has_stems(ending):
                    templates.append((self._entries[entry], [shape, ending, *filtered]))
                    continue
            self._beginnings.update(_beginnings(entry.rpartition("\0")[2]))
        return templates

    def weight(self, text: str) -> float:
        """Return the weight of the rules for this very word."""
        entry = self._entries.get(words.key(text))
        return 0.0 if entry is None else self._tables.entry_weights.item(entry)

    def _look_up(self, text: str, alone: bool) -> tuple[int, ...]:
        """Return the entries that match `text`, which is one token if `alone`."""
        guessing = not self._rationed or bool(self._semi and not text.islower()) or not self._is_settled(text)
        return (*self._named(words.key(text)), *self._templates.entries(text, alone, guessing))

    def _is_settled(self, text: str) -> bool:
        """Whether a word was seen so often that its own rules will do."""
        tables, weight = self._tables, self.weight(text)
        if not (_FUNCTION_WORD <= weight < COMMON and tables.grammar.settings.framework.is_learned):
            return weight >= COMMON
        rules = map(tables.production_rules.row, self.productions(self._entries[words.key(text)]).values())
        return not any(tables.rule_word(number).lexeme for own in rules for number in own.tolist())

    def _named(self, key: str) -> list[int]:
        """Return the entries for this very word or phrase: as it was seen, and as a word list gives it."""
        own = [self._entries[name] for name in (key, _LISTED + key) if name in self._entries]
        return [*own, *self._taught.get(key, ())]

    def _look_up_token(self, text: str) -> tuple[tuple[int, ...], bool]:
        """Return a token's entries, and whether a phrase begins with it."""
        return self.entries(text, True), words.key(text) in self._beginnings or self._begins_lemma(text)

    def _listed(self, text: str) -> list[int]:
        """Return the entries by which the SEM-I or a word list, and not its shape alone, gives a word a meaning."""
        taught = list(self._taught.get(words.key(text), ()))
        if self._semi is None:
            return taught
        own, by_sense = [self._entries.get(_LISTED + words.key(text)), *taught], self._templates.by_sense
        return [entry for entry in self.entries(text, " " not in text) if entry in own or entry in by_sense]

    def _begins_lemma(self, text: str) -> bool:
        """Whether the SEM-I has a lemma of more words that begins with these."""
        return self._semi is not None and self._semi.has_longer(as_stem(text.replace("-", " ")))

    def leaves(self, tokens: Sequence[Token]) -> Leaves:
        """Return every single token, and each longer span that matches an entry."""
        found: Leaves = {}
        for start, token in enumerate(tokens):
            found[start, start + 1], begins_phrase = self._token(token.text)
            if not (begins_phrase or (start + 1 < len(tokens) and tokens[start + 1].glued)):
                continue
            key, text, joined = words.key(token.text), token.text, token.text[0].isalnum()
            for end in range(start + 2, len(tokens) + 1):
                joined = joined and tokens[end - 1].glued and end - start <= _MOST_JOINED
                listed = self._semi is not None and self._continues(text)
                if not (joined or listed or key in self._beginnings):
                    break
                key, text = f"{key} {words.key(tokens[end - 1].text)}", join(tokens[start:end])
                entries = self.entries(text, False) if joined or listed else tuple(self._named(key))
                if key in self._entries and self._entries[key] not in entries:
                    entries = (self._entries[key], *entries)
                if entries:
                    found[start, end] = entries
        return found

    def with_fallback(self, leaves: Leaves, tokens: Sequence[Token]) -> Leaves:
        """Let each token that matches nothing be an unknown word or mark."""
        return {
            span: entries or (self._entries[UNKNOWN_WORD if tokens[span[0]].text[0].isalnum() else UNKNOWN_MARK],)
            for span, entries in leaves.items()
        }

    def _productions_by_label(self, entry: int) -> dict[int, int]:
        """Return an entry's productions by their labels."""
        return {label: each for label, each in self._tables.entry_steps.row(entry).tolist() if each >= 0}

    def _rules(self, entries: tuple[int, ...], label: int) -> tuple[int, ...]:
        """Return the lexical rules of some entries that have a label."""
        tables, rules = self._tables, []
        for entry in entries:
            if (production := self.productions(entry).get(label)) is not None:
                rules += tables.production_rules.row(production).tolist()
                if self._rationed and not self._semi and tables.production_weights[production] >= FAMILIAR:
                    return tuple(rules)
        if self._rationed and self._semi and len(rules) > 1:
            return self._without_repeats(rules, self._tables.entries[entries[0]])
        return tuple(rules)

    def _without_repeats(self, numbers: list[int], entry: str) -> tuple[int, ...]:
        """Drop each template that says no more than a rule which the word has had several times."""
        if entry[0] == "\0":
            return tuple(numbers)
        said: dict[str, set[str]] = {}
        kept = []
        for number, word in zip(numbers, map(self._tables.rule_word, numbers), strict=True):
            if word.template is None:
                if self._tables.weights.item(number) > 1:
                    said.setdefault(word.frame, set()).add(word.lexeme)
            elif word.frame in said and word.lexeme_for(entry) in said[word.frame]:
                continue
            kept.append(number)
        return tuple(kept)
