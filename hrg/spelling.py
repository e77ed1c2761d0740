"""How the form of a word differs from its lemma, as a template."""

from collections import Counter
from collections.abc import Iterable
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

import regex

from hrg.text import forms, words

_RUN = regex.compile(f"({forms.RUN})")
_MOST_STEMS = 4
SHORTEST_STEM = 2


class Template(NamedTuple):
    """Any word of a shape and an ending. Its lemma has `replacement` in place of that ending.

    Under the shape `form`, the two are patterns of the whole word and of its lemma, such as `di{1}` and `{1}`.
    """

    shape: str = words.WORD
    ending: str = ""
    replacement: str = ""

    @property
    def is_one_word(self) -> bool:
        """Whether it matches a single word or phrase. Unlike a quoted word, it does not claim that this was seen."""
        return self.shape == forms.FORM and not forms.has_stems(self.ending)

    def matches(self, text: str) -> bool:
        """Whether the template stands for this word."""
        if self.is_one_word:
            return words.key(text) == words.key(self.ending)
        if self.shape == forms.FORM:
            return forms.rewrite(words.plain(text).lower(), self.ending, "") is not None
        if not (text and text.lower().endswith(self.ending.lower())):
            return False
        if self.shape == words.WORD:
            return words.is_word(text)
        return (
            len(text.split()) == 1
            if self.shape == words.ANY
            else self.shape in (words.shape(text), words.scripts(text))
        )

    def lemma(self, text: str) -> str:
        """Return the lemma of a word that the template matches."""
        lower = text.lower()
        if self.shape == forms.FORM:
            return forms.rewrite(words.plain(lower), self.ending, self.replacement) or self.replacement or lower
        return lower[: len(lower) - len(self.ending)] + self.replacement

    def form(self, lemma: str) -> str | None:
        """Return the word, in lower case, that has this lemma, or `None` if the template gives it to no word."""
        if self.shape == forms.FORM:
            return forms.rewrite(lemma, self.replacement or self.ending, self.ending)
        form = lemma[: len(lemma) - len(self.replacement)] + self.ending
        return form if lemma.endswith(self.replacement) and (self.shape != words.WORD or words.is_word(form)) else None


class ListedWord(NamedTuple):
    """A row of a word list."""

    form: str
    meaning: str
    """A stem, or a whole predicate."""
    inflection: str = ""
    """Any name. Forms that share it stand in the same frames."""


class Marker(NamedTuple):
    """What the spellings of one inflection have in common: `ed`, `d`, `ied` and `ped` all end in `d`."""

    prefix: str = ""
    doubled: bool = False
    last_letter: str = ""


def marker(change: Template) -> Marker:
    """Return the part of a change of spelling that is taken to mark its inflection."""
    if change.shape != forms.FORM:
        return Marker(last_letter=change.ending[-1:])
    prefix, suffix = forms.affixes(change.ending)
    return Marker("".join(_RUN.findall(prefix)), change.ending.count("{1}") > 1, suffix[-1:])


def spelled(lemma: str) -> str:
    """Return the words of a lemma, undoing `as_stem`: `ad+hoc` is written `ad hoc`."""
    return lemma.replace("+", " ")


def shared(form: str, lemma: str) -> str:
    """Return the longest stretch that two strings have in common, and of equal ones that which begins both."""
    same = next((at for at, (a, b) in enumerate(zip(form, lemma, strict=False)) if a != b), len(lemma))
    beginning = form[:same]
    if 2 * len(beginning) >= min(len(form), len(lemma)):
        return beginning
    found = SequenceMatcher(None, form, lemma, autojunk=False).find_longest_match()
    return form[found.a : found.a + found.size] if found.size > len(beginning) else beginning


@lru_cache(maxsize=1 << 16)
def change(form: str, lemma: str) -> Template | None:
    """Return the most general template that gives `form` this lemma, or `None` if they share too little."""
    ours, theirs = _RUN.split(form), _RUN.split(lemma)
    count = len(ours) // 2
    if count > _MOST_STEMS or not count or len(theirs) < 3:
        return None
    if len(ours) == len(theirs):
        pairs = enumerate(zip(ours[1::2], theirs[1::2], strict=True), 1)
        stems = [(f"{{{number}}}", _stem(one, other)) for number, (one, other) in pairs]
        if not all(stem for _, stem in stems):
            return None
        source, target = _with_stems(ours, stems), _with_stems(theirs, stems)
    elif len(theirs) > 3:
        return None
    elif lemma.startswith(head := "".join(ours[1:-2:2])) and (last := _stem(ours[-2], lemma[len(head) :])):
        stems = [(f"{{{number}}}", run) for number, run in enumerate([*ours[1:-2:2], last], 1)]
        source = _with_stems(ours, stems)
        target = "".join(name for name, _ in stems[:-1]) + lemma[len(head) :].replace(last, stems[-1][0], 1)
    elif stem := max((_stem(run, theirs[1]) for run in ours[1::2]), key=len):
        source, target = _with_stems(ours, [("{1}", stem)] * count), _with_stems(theirs, [("{1}", stem)])
    else:
        return None
    if form.isalpha() and source.startswith("{1}") and target.startswith("{1}"):
        return Template(words.WORD, source.removeprefix("{1}"), target.removeprefix("{1}"))
    return Template(forms.FORM, source, target)


def _stem(form: str, lemma: str) -> str:
    stem = form if form == lemma else shared(form, lemma)
    return stem if form == lemma or (len(stem) >= SHORTEST_STEM and 2 * len(stem) >= len(lemma)) else ""


def _with_stems(parts: list[str], stems: list[tuple[str, str]]) -> str:
    """`parts` alternates what lies between runs of letters with the runs, each of which has one of `stems`."""
    written = list(parts)
    written[1::2] = [run.replace(stem, name, 1) for run, (name, stem) in zip(parts[1::2], stems, strict=True)]
    return "".join(written)


def _takes_punctuation(found: Template) -> bool:
    prefix, suffix = forms.affixes(found.ending)
    marked = not all(_RUN.match(edge) for edge in (prefix[:1], suffix[-1:]) if edge)
    return found.shape == forms.FORM and marked and found.ending != found.replacement


def productive(pairs: Iterable[tuple[Template | None, str]], least: int) -> set[Template]:
    """Return the changes that generalise, given each change with a lemma that has it.

    With any one lemma held out, `least - 1` others must still teach the change. So a whole word is never an ending.
    Nor is punctuation beside a word, which is nearly always a leaf of its own.
    """
    lemmas = Counter(found for found, _ in set(pairs) if found is not None and not _takes_punctuation(found))
    return {found for found, count in lemmas.items() if count >= least or found == Template()}
