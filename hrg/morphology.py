"""A language's inflections, as data: a stem and its properties give a form, and a form gives its possible stems.

Patterns are those of `hrg.text.forms`. So `{1}y` to `{1}ied` makes *hurried*, and `{1}` to `di{1}` makes *dibaca*.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

import attrs
import regex

from hrg.frameworks.naming import SurfacePredicate
from hrg.hypergraph import Properties
from hrg.spelling import spelled
from hrg.text import forms

STEM = "stem"
"""The name of the inflection that leaves a word as it is."""
RAREST = 0.005
"""A value that a smaller share of an inflection's uses have is one that it cannot have."""
SHORT = "{short}"
"""In a pattern, all but the last letter of a stem of one short syllable. Such a stem may double that letter."""
_SHORT_STEM = regex.compile(r"[^\W\daeiou]*(?:qu)?[aeiou][^\W\daeiou]")
_LAST_WORD = regex.compile(rf"{forms.RUN}$")


def short_pattern(stem: str) -> str | None:
    """Return the pattern for a stem of one short syllable: `{short}m` for *dim*."""
    return SHORT + stem[-1] if _SHORT_STEM.fullmatch(stem) else None


class Rewriter:
    """Rewrites a word by the most specific of some patterns that it matches."""

    def __init__(self, patterns: Mapping[str, str]) -> None:
        self._short = {source: target for source, target in patterns.items() if SHORT in source}
        longest_first = sorted(patterns.items() - self._short.items(), key=lambda pair: (-len(pair[0]), pair))
        self._patterns = [(*forms.affixes(source), source, target) for source, target in longest_first]

    def __call__(self, word: str) -> str | None:
        if self._short and (short := self._short.get(short_pattern(word) or "")):
            return short.replace(SHORT, word[:-1])
        for prefix, suffix, source, target in self._patterns:
            if word.endswith(suffix) and word.startswith(prefix) and (found := forms.rewrite(word, source, target)):
                return found
        return None


@attrs.frozen(slots=False)
class Inflection:
    """One cell of a paradigm, such as the past tense of verbs."""

    part_of_speech: str
    name: str
    """`STEM`, the name that a list of words gives it, or else its usual affix, such as `-ly`."""
    properties: Mapping[str, float] = attrs.field(factory=dict, hash=False)
    """The share of its uses that have each value, such as `TENSE=past`. `TENSE=` is for those that have none."""
    tags: Mapping[str, float] = attrs.field(factory=dict, hash=False)
    """The tags of unknown words that mark it, each with the share of its words that agree."""
    patterns: Mapping[str, str] = attrs.field(factory=dict, hash=False)
    """From a stem to its regular form."""
    stems: Mapping[str, str] = attrs.field(factory=dict, hash=False)
    """From a regular form to its likeliest stem."""
    irregular: Mapping[str, str] = attrs.field(factory=dict, hash=False)
    """By a stem or a whole predicate, the forms that replace the regular one: the usual one first, parted by `|`."""

    @cached_property
    def _rewriters(self) -> tuple[Rewriter, Rewriter]:
        return Rewriter(self.patterns), Rewriter(self.stems)

    @cached_property
    def _reversed_patterns(self) -> list[tuple[str, list[str]]]:
        """The patterns from forms to stems, each after the suffix that a form must have."""
        pairs = ([each.replace(SHORT, "{1}") for each in reversed(pair)] for pair in self.patterns.items())
        return [(forms.affixes(pair[0])[1], pair) for pair in pairs]

    @cached_property
    def _irregular_stems(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for stem, written in self.irregular.items():
            for form in written.split("|") if stem.isalpha() else ():
                found[form].append(stem)
        return dict(found)

    @cached_property
    def _property_names(self) -> list[str]:
        return sorted({pair.partition("=")[0] for pair in self.properties})

    def forms(self, stem: str) -> list[str]:
        """Return a stem's forms, the usual one first. Of several words, the last is inflected."""
        if self.name == STEM:
            return [stem]
        if stem in self.irregular:
            return self.irregular[stem].split("|")
        start, word = _split_last(stem)
        if word in self.irregular:
            return [start + form for form in self.irregular[word].split("|")]
        return [start + form] if (form := self._rewriters[0](word)) else []

    def stems_of(self, form: str) -> list[str]:
        """Return the stems that have this form, the likeliest first."""
        if self.name == STEM:
            return [form]
        start, word = _split_last(form)
        fitting = (pair for suffix, pair in self._reversed_patterns if word.endswith(suffix))
        regular = [self._rewriters[1](word), *(forms.rewrite(word, *pair) for pair in fitting)]
        found = dict.fromkeys(start + stem for stem in (*self._irregular_stems.get(word, ()), *regular) if stem)
        return [stem for stem in found if form in self.forms(stem)]

    def likeliest_stem(self, form: str) -> str:
        """Return the stem of a word that is known to be in this inflection."""
        start, word = _split_last(form)
        return start + (self._irregular_stems.get(word) or [self._rewriters[1](word) or word])[0]

    def fits(self, properties: Properties) -> bool:
        """Whether a word in this inflection may have these values. One that is left open fits any."""
        names = self._property_names
        return all(f"{name}={value}" in self.properties for name, value in properties if name in names)

    def score(self, properties: Properties) -> float:
        """Return the log-probability of these properties, as if they were independent."""
        values = dict(properties)
        pairs = (f"{name}={values.get(name, '')}" for name in self._property_names)
        return sum(math.log(self.properties.get(pair, RAREST / 10)) for pair in pairs)


def _split_last(text: str) -> tuple[str, str]:
    found = None if text.isalnum() else _LAST_WORD.search(text)
    return (text[: found.start()], found[0]) if found else ("", text)


class InflectedStem(NamedTuple):
    """One way to read a form."""

    stem: str
    inflection: Inflection


@attrs.frozen(slots=False)
class Morphology:
    """All the inflections of a grammar's words. Forms and stems are in lower case, with spaces between their words."""

    inflections: tuple[Inflection, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.inflections)

    @cached_property
    def _paradigms(self) -> dict[str, list[Inflection]]:
        found = defaultdict(list)
        for inflection in self.inflections:
            found[inflection.part_of_speech].append(inflection)
        return dict(found)

    def paradigm(self, part_of_speech: str) -> list[Inflection]:
        """Return the inflections of a part of speech, `STEM` first."""
        return self._paradigms.get(part_of_speech) or [Inflection(part_of_speech, STEM)]

    def forms(self, predicate: SurfacePredicate) -> dict[Inflection, list[str]]:
        """Return a predicate's forms in each inflection, the usual one first. An unknown word has all of its stem's."""
        label, known = predicate.label, self.unknown_word(predicate)
        paradigm = self.paradigm(known.inflection.part_of_speech if known else predicate.part_of_speech)
        stems = paradigm[0].irregular.get(label, known.stem if known else spelled(predicate.lemma)).split("|")
        found = {
            each: each.irregular[label].split("|")
            if label in each.irregular
            else [form for stem in stems for form in each.forms(stem)]
            for each in paradigm
        }
        return found | {known.inflection: [spelled(predicate.lemma)]} if known else found

    def inflect(self, predicate: SurfacePredicate, properties: Properties) -> list[str]:
        """Return the forms of a predicate that may have these properties, the likeliest first."""
        fitting = [pair for pair in self.forms(predicate).items() if pair[0].fits(properties)]
        fitting.sort(key=lambda pair: -pair[0].score(properties))
        return list(dict.fromkeys(form for _, own in fitting for form in own))

    def inflections_of(self, form: str, predicate: SurfacePredicate) -> list[Inflection]:
        """Return the inflections in which a predicate has this form."""
        return [inflection for inflection, own in self.forms(predicate).items() if form in own]

    def analyses(self, form: str) -> list[InflectedStem]:
        """Return every stem and inflection that gives this form, whether or not any predicate has the stem."""
        return [InflectedStem(stem, each) for each in self.inflections for stem in each.stems_of(form)]

    def unknown_word(self, predicate: SurfacePredicate) -> InflectedStem | None:
        """Return the stem and the inflection of an unknown word, if its tag tells them: *zorb* for `_zorbs/nns`."""
        tagged = (each for each in self.inflections if predicate.tag.lower() in each.tags) if predicate.tag else ()
        form = spelled(predicate.lemma).lower()
        return next((InflectedStem(each.likeliest_stem(form), each) for each in tagged), None)

    def lemma(self, predicate: SurfacePredicate) -> str:
        """Return a predicate's lemma as words. An unknown word's is its stem."""
        known = self.unknown_word(predicate)
        return known.stem if known else spelled(predicate.lemma)

    def with_inflections(self, inflections: Iterable[Inflection]) -> "Morphology":
        """Return a morphology that has these, in place of any of the same names."""
        named = {(each.part_of_speech, each.name): each for each in (*self.inflections, *inflections)}
        return Morphology(tuple(sorted(named.values(), key=lambda each: (each.part_of_speech, each.name != STEM))))

    def extended(self, later: "Morphology") -> "Morphology":
        """Add another's irregular forms and further parts of speech. It may name the same inflections otherwise."""
        irregular = {(each.part_of_speech, each.name): each.irregular for each in later.inflections}
        own = [
            attrs.evolve(each, irregular={**irregular.get((each.part_of_speech, each.name), {}), **each.irregular})
            for each in self.inflections
        ]
        return Morphology((*own, *(each for each in later.inflections if each.part_of_speech not in self._paradigms)))
