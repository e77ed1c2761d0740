"""Finding the entries of the templates that match a word."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from hrg.frameworks.semi import SemI
from hrg.grammar import Template, as_stem
from hrg.text import forms, words


class _Ending(NamedTuple):
    """The entries of one shape and ending."""

    guesses: list[int]
    """The one that asks nothing more of a word, if there is one."""
    senses: dict[Template, dict[str, int]]
    """Those that the SEM-I filters: for each way to make a lemma, by what follows that in the predicate."""


class _Pattern(NamedTuple):
    place: int
    """In the order of the grammar."""
    suffix: str
    text: str
    ending: _Ending


class TemplateIndex:
    """`entries` are those of templates for many words, each with the parts of its name.

    An ending of any word must leave `shortest_stem` letters: what *silence* teaches is not for *ice*.
    """

    def __init__(self, entries: Iterable[tuple[int, list[str]]], semi: SemI | None, shortest_stem: int) -> None:
        self._semi, self._shortest_stem = semi, shortest_stem
        self._endings: dict[str, dict[str, _Ending]] = defaultdict(dict)
        self.by_sense: set[int] = set()
        """The entries that match only where the SEM-I has their predicate."""
        for number, (shape, text, *filtered) in entries:
            ending = self._endings[shape].get(text) or self._endings[shape].setdefault(text, _Ending([], {}))
            if filtered:
                ending.senses.setdefault(Template(shape, text, filtered[0]), {})[filtered[-1]] = number
                self.by_sense.add(number)
            else:
                ending.guesses.append(number)
        self._patterns: dict[str, dict[str, list[_Pattern]]] = {}
        """The patterns of forms, by their marks and then their prefixes."""
        for place, (text, ending) in enumerate(self._endings.pop(forms.FORM, {}).items()):
            prefix, suffix = forms.affixes(text)
            by_prefix = self._patterns.setdefault(forms.marks(forms.STEM.sub("", text)), {})
            by_prefix.setdefault(prefix, []).append(_Pattern(place, suffix, text, ending))
        self._ending_lengths = {shape: _lengths(own) for shape, own in self._endings.items()}
        self._prefix_lengths = {marks: _lengths(own) for marks, own in self._patterns.items()}

    def entries(self, text: str, alone: bool, guessing: bool) -> list[int]:
        """Return those that match `text`, which is one token if `alone`. Unless `guessing`, only `by_sense`."""
        found: list[int] = []
        for guesses, senses in self._by_ending(text, alone) + self._by_pattern(text):
            if guessing:
                found += guesses
            for template, numbers in senses.items() if self._semi else ():
                assert self._semi
                found += [numbers[each] for each in self._semi.senses(as_stem(template.lemma(text))) if each in numbers]
        return found

    def _by_ending(self, text: str, alone: bool) -> list[_Ending]:
        shapes = [words.shape(text), words.scripts(text)]
        if alone:
            shapes += [words.ANY, words.WORD] if words.is_word(text) else [words.ANY]
        lower, found = text.lower(), []
        for shape in shapes:
            longest = max(len(lower) - self._shortest_stem, 0) if shape == words.WORD else len(lower)
            for length in self._ending_lengths.get(shape, ()):
                if length <= longest and (ending := self._endings[shape].get(lower[len(lower) - length :])):
                    found.append(ending)
        return found

    def _by_pattern(self, text: str) -> list[_Ending]:
        plain = words.plain(text.lower())
        marks, found = forms.marks(plain), []
        for length in self._prefix_lengths.get(marks, ()):
            for pattern in self._patterns[marks].get(plain[:length], ()) if length < len(plain) else ():
                if plain.endswith(pattern.suffix) and forms.rewrite(plain, pattern.text, "") is not None:
                    found.append(pattern)
        return [pattern.ending for pattern in sorted(found)] if found else []


def _lengths(texts: Iterable[str]) -> list[int]:
    """The longest comes first."""
    return sorted(set(map(len, texts)), reverse=True)
