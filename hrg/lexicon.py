"""Finding the runs of tokens that can be leaves, and their rules."""

from collections import defaultdict
from collections.abc import Sequence
from typing import ClassVar
from weakref import WeakValueDictionary

from hrg.grammar import Template, as_stem
from hrg.hypergraph import Span
from hrg.memo import memoized
from hrg.tables import UNKNOWN_MARK, UNKNOWN_WORD, Tables, template_entry
from hrg.text import forms, words
from hrg.text.tokens import Token, join

COMMON = 300
"""An extracted grammar offers no template for a word that it has seen this often."""
FAMILIAR = 8
"""Nor for a word and a label that it has seen together this often."""
_MOST_JOINED = 6
"""The most tokens, with no space between, that a template joins."""

Leaves = dict[Span, tuple[int, ...]]
"""The entries that each span of tokens matches."""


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
        self._beginnings: set[str] = set()
        self._changes: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        """By a shape and an ending, the replacements of the templates that the SEM-I filters."""
        self._index_entries()
        self._lengths: dict[str, list[int]] = defaultdict(list)
        """Of the endings of each shape, the longest first."""
        for shape, length in sorted({(shape, len(end)) for shape, end in self._changes}, reverse=True):
            self._lengths[shape].append(length)
        self._patterns: dict[str, list[tuple[str, str, str]]] = defaultdict(list)
        """The patterns of forms with their affixes, by their marks."""
        for pattern in [end for shape, end in self._changes if shape == forms.FORM]:
            self._patterns[forms.marks(forms.STEM.sub("", pattern))].append((pattern, *forms.affixes(pattern)))
        self._entry_rules = memoized(self._rules_by_label, 1 << 11)
        self._continues = memoized(self._begins_lemma, 1 << 12)
        self.entries = memoized(self._look_up, 1 << 13)
        self.rules = memoized(self._rules, 1 << 10)

    def _index_entries(self) -> None:
        for entry in [entry for entry in self._tables.entries if entry[0] == "\0" or " " in entry]:
            if entry[0] == "\0" and entry not in (UNKNOWN_WORD, UNKNOWN_MARK):
                _, shape, ending, *filtered = entry.split("\0")
                if shape != forms.FORM or forms.has_stems(ending):
                    self._changes[shape, ending].update(dict.fromkeys(filtered[:1]))
                    continue
            phrase = entry.rpartition("\0")[2]
            while phrase := phrase.rpartition(" ")[0]:
                self._beginnings.add(phrase)

    def weight(self, text: str) -> float:
        """Return the weight of the rules for this very word."""
        entry = self._entries.get(words.key(text))
        return 0.0 if entry is None else float(self._tables.entry_weights[entry])

    def _look_up(self, text: str, alone: bool) -> tuple[int, ...]:
        """Return the entries that match `text`, which is one token if `alone`."""
        key = words.key(text)
        keys = [key, template_entry(forms.FORM, key)]
        guessing = not self._rationed or self.weight(text) < COMMON or (self._semi and not text.islower())
        for shape, ending in self._matching(text, alone):
            if guessing:
                keys.append(template_entry(shape, ending))
            for replacement in self._changes[shape, ending]:
                if senses := self._senses(Template(shape, ending, replacement).lemma(text)):
                    beginning = template_entry(shape, ending, replacement, "")
                    keys += [beginning + sense for sense in senses]
        return tuple([self._entries[key] for key in keys if key in self._entries])

    def listed(self, text: str) -> list[int]:
        """Return the entries by which the SEM-I or a word list, and not its shape alone, gives a word a meaning."""
        if self._semi is None:
            return []
        names, own = self._tables.entries, template_entry(forms.FORM, words.key(text))
        return [n for n in self.entries(text, " " not in text) if names[n] == own or names[n].count("\0") > 2]

    def _matching(self, text: str, alone: bool) -> list[tuple[str, str]]:
        """Return the shapes and endings of the templates that match a word."""
        shapes = [words.shape(text), words.scripts(text)]
        if alone:
            shapes.append(words.ANY)
        if alone and words.is_word(text):
            shapes.append(words.WORD)
        lower = text.lower()
        size = len(lower)
        endings = [(shape, lower[size - n :]) for shape in shapes for n in self._lengths.get(shape, ()) if n <= size]
        found = [each for each in endings if each in self._changes]
        plain = words.plain(lower)
        for pattern, prefix, suffix in self._patterns.get(forms.marks(plain), ()):
            if plain.startswith(prefix) and plain.endswith(suffix) and forms.rewrite(plain, pattern, "") is not None:
                found.append((forms.FORM, pattern))
        return found

    def _senses(self, lemma: str) -> list[str]:
        """Return what follows the lemma in each of its predicates."""
        beginning = f"_{as_stem(lemma)}_"
        return [name[len(beginning) - 1 :] for name in self._semi.beginning_with(beginning)] if self._semi else []

    def _begins_lemma(self, text: str) -> bool:
        """Whether the SEM-I has a lemma of more words that begins with these."""
        beginning = "_" + as_stem(text.replace("-", " ") + " ")
        return self._semi is not None and bool(self._semi.beginning_with(beginning))

    def leaves(self, tokens: Sequence[Token]) -> Leaves:
        """Return every single token, and each longer span that matches an entry."""
        found: Leaves = {}
        for start, token in enumerate(tokens):
            found[start, start + 1] = self.entries(token.text, True)
            key, text, joined = words.key(token.text), token.text, token.text[0].isalnum()
            for end in range(start + 2, len(tokens) + 1):
                joined = joined and tokens[end - 1].glued and end - start <= _MOST_JOINED
                listed = self._semi is not None and self._continues(text)
                if not (joined or listed or key in self._beginnings):
                    break
                key, text = f"{key} {words.key(tokens[end - 1].text)}", join(tokens[start:end])
                if joined or listed:
                    entries = self.entries(text, False)
                else:
                    names = (key, template_entry(forms.FORM, key))
                    entries = tuple(self._entries[name] for name in names if name in self._entries)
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

    def _rules_by_label(self, entry: int) -> dict[int, tuple[list[int], bool]]:
        """Return an entry's rules for each label, and whether they are familiar enough to need no others."""
        tables, is_enough = self._tables, self._rationed and not self._semi
        return {
            label: (
                tables.production_rules.row(each).tolist(),
                is_enough and tables.production_weights[each] >= FAMILIAR,
            )
            for label, each in tables.entry_steps.row(entry).tolist()
            if each >= 0
        }

    def _rules(self, entries: tuple[int, ...], label: int) -> tuple[int, ...]:
        """Return the lexical rules of some entries that have a label."""
        rules: list[int] = []
        for entry in entries:
            if found := self._entry_rules(entry).get(label):
                rules += found[0]
                if found[1]:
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
        for number in numbers:
            word = self._tables.rule_word(number)
            if not (word.template and word.frame in said and word.lexeme_for(entry) in said[word.frame]):
                kept.append(number)
            if not word.template and self._tables.weights.item(number) > 1:
                said.setdefault(word.frame, set()).add(word.lexeme)
        return tuple(kept)
