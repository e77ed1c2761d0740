"""Words that a user lists, as templates that are added to a compiled grammar."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from hrg.arrays import Ints
from hrg.spelling import Template
from hrg.text import words


class ListedTemplate(Template):
    """Matches the forms of one inflection of some listed words, and looks their lemmas up.

    A list of any length thus adds only a few rules for each of its senses.
    """

    lemmas: Mapping[str, tuple[str, str]]
    """By a form's key, the form and its lemma."""

    @classmethod
    def of(cls, name: str, lemmas: Mapping[str, tuple[str, str]]) -> "ListedTemplate":
        template = cls(name)
        template.lemmas = lemmas
        return template

    @cached_property
    def _forms(self) -> dict[str, str]:
        return {lemma: form for form, lemma in reversed(list(self.lemmas.values()))}

    def matches(self, text: str) -> bool:
        return words.key(text) in self.lemmas

    def lemma(self, text: str) -> str:
        return self.lemmas.get(words.key(text), (text, text.lower()))[1]

    def form(self, lemma: str) -> str | None:
        return self._forms.get(lemma)

    def as_listed(self, text: str) -> str:
        """Return a word that matches, in the letter case that the list has it in."""
        return self.lemmas[words.key(text)][0]

    def example(self) -> str:
        return next(iter(self.lemmas.values()))[0]


class Listed(NamedTuple):
    """What a list of words has added to some tables."""

    entries: Mapping[str, Sequence[int]]
    """By the key of each form."""
    particles: Mapping[str, tuple[str, ...]]
    """Each predicate, with the words that it needs besides its own."""
    models: Ints
    """The added rules come last. For each, the number of the rule that it was made from."""
