"""Learning a morphology from a treebank's lexical rules and a list of irregular forms.

Each affix that many stems of a part of speech show is an inflection. Where a list gives several names to one affix, as
to the past and the participle in *-ed*, each is an inflection. Where a form may belong to several, naive Bayes over
what its rules say gives each of its uses to one.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import attrs

from hrg.extraction.patterns import Alternations, learn_patterns, pattern
from hrg.extraction.templates import named_predicate
from hrg.frameworks import Framework
from hrg.frameworks.naming import SurfacePredicate
from hrg.grammar import Grammar, Rule, Word
from hrg.morphology import RAREST, STEM, Inflection, Morphology
from hrg.spelling import ListedWord, Marker, spelled

_LEAST_SHARE, _LEAST_OF_ALL = 0.01, 0.0005
"""An affix is an inflection if two stems show it, and these shares of its part of speech's and of all words."""
_LEAST_USES = 3
"""A form that neither its spelling nor a list explains is taken for an irregular one if it is seen so often."""
_UNCLEAR = 1e-4
"""What a word counts towards an inflection if it may be in another, or is never seen inflected."""
_DOUBT = 3.0
"""By how many nats a bare stem must fit another inflection better to be its form, as *people* is a plural."""
_USUAL = 0.1
"""A form is kept if it has this share of the uses of its inflection's commonest."""


class _Word(NamedTuple):
    form: str
    predicate: SurfacePredicate

    @property
    def stem(self) -> str:
        return spelled(self.predicate.lemma)


_Uses = Counter[tuple[str, ...]]
"""How often a word had each list of features: its label, `NAME=value` for its properties, and its other predicates."""


def morphology_of(grammar: Grammar) -> Morphology:
    """Return a grammar's morphology. One that carries none has what its rules show."""
    settings = grammar.settings
    return settings.morphology or learn_morphology(((r, r.weight) for r in grammar.rules), (), settings.framework)


def learn_morphology(
    rules: Iterable[tuple[Rule, float]], listed: Sequence[ListedWord], framework: Framework, usual: Collection[str] = ()
) -> Morphology:
    """`rules` come with their counts. Those that differ in their properties alone may be listed apart.

    A form that is among the `usual` goes before its rivals, of which only the listed ones stay.
    """
    by_category: dict[str, dict[_Word, _Uses]] = defaultdict(lambda: defaultdict(Counter))
    by_tag: dict[str, dict[_Word, _Uses]] = defaultdict(lambda: defaultdict(Counter))
    naming = framework.naming
    for rule, count in rules:
        if len(rule.symbols) == 1 and isinstance(rule.symbols[0], Word) and (main := named_predicate(rule, framework)):
            place, predicate = main
            others = [edge.label for n, edge in enumerate(rule.edges) if n != place and len(edge.nodes) == 1]
            if count and rule.text[-1:].isalnum() and not any(map(naming.prefix, others)):
                features = (rule.name.replace("=", " "), *map("=".join, rule.edges[place].properties), *others)
                words = by_tag[predicate.tag] if predicate.is_unknown else by_category[predicate.part_of_speech]
                words[_Word(rule.text.lower(), predicate)][features] += max(round(count), 1)
    names = _names_by_category(listed, by_category, framework)
    least = max(2, _LEAST_OF_ALL * sum(map(len, by_category.values())))
    paradigms = [_Paradigm(category, words, names[category], least) for category, words in sorted(by_category.items())]
    paradigms = [each for each in paradigms if len(each.markers) > 1]
    suffixes = [Alternations(own) for each in paradigms for own in each.examples.values()]
    inflections = {inflection: each for each in paradigms for inflection in each.inflections(suffixes, usual)}
    tags = _tags(by_tag, inflections, naming.tag_class)
    return Morphology(tuple(attrs.evolve(each, tags=tags[each]) for each in inflections))


_Listed = dict[str, dict[str, list[str]]]
"""By an inflection's name and then a stem, its forms."""


def _names_by_category(
    listed: Iterable[ListedWord], by_category: Mapping[str, Mapping[_Word, _Uses]], framework: Framework
) -> dict[str, _Listed]:
    """Give each named inflection to the parts of speech in which its forms are seen."""
    rows: _Listed = defaultdict(lambda: defaultdict(list))
    for form, meaning, name in listed:
        named = framework.naming.split(meaning)
        own = rows[name][spelled(named.lemma if named else meaning).lower()]
        own += [form.lower()] if form.lower() not in own else []
    found: dict[str, _Listed] = defaultdict(dict)
    for name, forms in rows.items():
        uses = {
            category: sum(own.total() for w, own in words.items() if w.stem != w.form in forms.get(w.stem, ()))
            for category, words in by_category.items()
        }
        for category, count in uses.items():
            if name and count > _USUAL * max(uses.values()):
                found[category][name] = dict(forms)
    return found


class _Paradigm:
    """What is learned of one part of speech."""

    def __init__(self, category: str, words: Mapping[_Word, _Uses], listed: _Listed, least: float) -> None:
        self._category, self._words, self._listed = category, words, listed
        self.markers = {STEM: Marker()} | self._find_markers(least)
        """By the name of each inflection."""
        options = {word: self._options(word) for word in words}
        self._profiles: dict[str, dict[str, float]] = {name: defaultdict(float) for name in self.markers}
        """The features of each inflection, where each word counts once. The empty one counts the words."""
        inflected = {word.stem for word in words if word.form != word.stem}
        for word, names in options.items():
            is_clear = len(names) == 1 and word.stem in inflected
            for name in names:
                self._add(self._profiles[name], words[word], 1 if is_clear else _UNCLEAR)
        self._counts: dict[str, dict[str, Counter[_Word]]] = {name: defaultdict(Counter) for name in self.markers}
        """By inflection and stem, how often each word was used for it."""
        for word, names in options.items():
            uses, is_stem = words[word], word.form == word.stem
            counts = self._assigned(uses, names) if names else Counter()
            is_unexplained = not names or (is_stem and word.stem not in inflected)
            if is_unexplained and uses.total() >= _LEAST_USES and word.form.isalnum():
                guesses = self._assigned(uses, list(self.markers), skip=1, doubt=_DOUBT * is_stem)
                [(name, count)] = guesses.most_common(1)
                if 2 * count > guesses.total() and word.stem not in listed.get(name, ()):
                    counts[name] = count
            is_respelled = not word.form.startswith(word.stem[:-1]) and not self.markers[(*names, STEM)[0]].prefix
            for name, count in counts.items() if uses.total() >= _LEAST_USES or not is_respelled else ():
                self._counts[name][word.stem][word] = count
        self.examples = {name: self._usual_forms(name) for name in self.markers if name != STEM}
        """By inflection and stem, the commonest form."""

    def _find_markers(self, least: float) -> dict[str, Marker]:
        named = {(stem, form) for forms in self._listed.values() for stem, own in forms.items() for form in own}
        affixes: dict[Marker, dict[str, str]] = defaultdict(dict)
        for word in self._words:
            if (word.stem, word.form) not in named and (found := pattern(word.stem, word.form)):
                affixes[found[1]][word.stem] = found[0][1]
        least = max(least, _LEAST_SHARE * len({word.stem for word in self._words}))
        regular = {mark: Counter(own.values()) for mark, own in affixes.items() if len(own) >= least}
        markers = {}
        for name, forms in self._listed.items():
            patterns = (pattern(stem, form) for stem, own in forms.items() for form in own)
            marks = Counter(found[1] for found in patterns if found and found[1] in regular)
            if marks.total() >= _USUAL * len(forms):
                markers[name] = marks.most_common(1)[0][0]
        unnamed = {mark: own.most_common(1)[0][0] for mark, own in regular.items() if mark not in markers.values()}
        return markers | {written.replace("{1}", "-"): mark for mark, written in unnamed.items()}

    def _options(self, word: _Word) -> list[str]:
        """Return the inflections that a list or its spelling allows a word."""
        stem, form = word.stem, word.form
        listed = [name for name in self.markers if form in self._listed.get(name, {}).get(stem, ())]
        if form == stem:
            return [STEM, *listed]
        found = pattern(stem, form)
        regular = [name for name, mark in self.markers.items() if found and mark == found[1]]
        return [*listed, *(name for name in regular if stem not in self._listed.get(name, ()))] or regular

    @staticmethod
    def _add(profile: dict[str, float], uses: _Uses, weight: float) -> None:
        total = uses.total()
        for features, count in uses.items():
            for feature in ("", *features):
                profile[feature] += weight * count / total

    def likelihood(self, features: Iterable[str], name: str) -> float:
        """Return the log-probability of a use's features under an inflection."""
        profile = self._profiles[name]
        return sum(math.log(profile.get(each, 0) / (profile.get("") or 1) + RAREST / 10) for each in features)

    def _assigned(self, uses: _Uses, names: Sequence[str], skip: int = 0, doubt: float = 0) -> Counter[str]:
        """Give each of a word's uses to the likeliest of some inflections, of which the first gains `doubt`.

        The first `skip` features are left out.
        """
        counts: Counter[str] = Counter()
        for features, count in uses.items():
            scores = [self.likelihood(features[skip:], name) for name in names] if len(names) > 1 else [0.0]
            scores[0] += doubt
            counts[names[scores.index(max(scores))]] += count
        return counts

    def _ranked(self, name: str, stem: str, regular: Sequence[str] = ()) -> list[str]:
        """Return a stem's usual forms in an inflection, the commonest first. Of unseen ones, the regular is last."""
        listed = sorted(self._listed.get(name, {}).get(stem, ()), key=regular.__contains__)
        counts = Counter(dict.fromkeys(listed, 1))
        for word, count in self._counts[name].get(stem, {}).items():
            counts[word.form] += count
        return [form for form, count in counts.most_common() if form in listed or count >= _USUAL * counts.total()]

    def _stems(self, name: str) -> list[str]:
        return sorted({*self._counts[name], *self._listed.get(name, ())})

    def _usual_forms(self, name: str) -> dict[str, str]:
        return {stem: self._ranked(name, stem)[0] for stem in self._stems(name)}

    def inflections(self, suffixes: Sequence[Alternations], usual: Collection[str]) -> Iterator[Inflection]:
        """`suffixes` has the alternations of all the inflections of the language."""
        yield Inflection(self._category, STEM, self._properties(STEM))
        for name, examples in self.examples.items():
            lent = {stem: form for suffix in suffixes for stem, form in suffix.lent(examples).items()}
            mark, pairs = self.markers[name], (lent | examples).items()
            patterns, stems = learn_patterns(pairs, mark), learn_patterns(pairs, mark, backwards=True)
            regular = Inflection(self._category, name, self._properties(name), patterns=patterns, stems=stems)
            yield attrs.evolve(regular, irregular=dict(self._irregular(regular, lent, usual)))

    def _irregular(
        self, regular: Inflection, lent: Mapping[str, str], usual: Collection[str]
    ) -> Iterator[tuple[str, str]]:
        name = regular.name
        for stem in sorted(lent.keys() & self._counts[STEM].keys() - self.examples[name].keys()):
            expected = regular.forms(stem)
            if lent[stem].startswith(stem) and [lent[stem]] != expected and not any(form in usual for form in expected):
                yield stem, lent[stem]
        for stem in self._stems(name):
            expected = regular.forms(stem)
            forms, counts = self._ranked(name, stem, expected), self._counts[name].get(stem, Counter())
            listed = self._listed.get(name, {}).get(stem, ())
            if first := [form for form in (*forms, *expected) if form in usual]:
                forms, counts = list(dict.fromkeys([*first, *listed])), Counter()
            is_attested = first or listed or counts.total() > 1
            if forms != expected and (is_attested or len(forms[0]) > len("".join(expected))):  # Slips drop letters.
                yield stem, "|".join(forms)
            uses = {word: (count, self._words[word].total()) for word, count in counts.items()}
            for word in sorted(counts, key=uses.__getitem__):  # One sense may differ, as *lied* does from *lay*.
                if word.form in forms[1:] and uses[word] > uses.get(word._replace(form=forms[0]), (0, 0)):
                    yield word.predicate.label, word.form

    def _properties(self, name: str) -> dict[str, float]:
        profile = self._profiles[name]
        shares = {feature: weight / profile[""] for feature, weight in profile.items() if "=" in feature}
        for feature, share in list(shares.items()):
            absent = feature.partition("=")[0] + "="
            shares[absent] = shares.get(absent, 1) - share
        return {feature: round(share, 3) for feature, share in sorted(shares.items()) if share >= RAREST}


def _tags(
    by_tag: Mapping[str, Mapping[_Word, _Uses]], inflections: Mapping[Inflection, _Paradigm], class_size: int
) -> dict[Inflection, dict[str, float]]:
    """Give each tag of unknown words to the inflection that best explains their spelling and their rules.

    The tags that share their first `class_size` letters belong to one part of speech.
    """

    def votes(words: Mapping[_Word, _Uses], among: Sequence[Inflection]) -> Counter[Inflection]:
        found: Counter[Inflection] = Counter()
        for word, uses in words.items():
            [(features, _)] = uses.most_common(1)
            fitting = [each for each in among if each.stems_of(word.form)]
            odds = [
                inflections[each].likelihood(features, each.name) - _DOUBT * (each.name == STEM) for each in fitting
            ]
            found.update([fitting[odds.index(max(odds))]] if fitting else [])
        return found

    categories: dict[str, Counter[str]] = defaultdict(Counter)
    for tag, words in by_tag.items():
        categories[tag[:class_size]].update(each.part_of_speech for each in votes(words, [*inflections]).elements())
    tags: dict[Inflection, dict[str, float]] = defaultdict(dict)
    for tag in sorted(filter(None, by_tag)):
        for category, _ in categories[tag[:class_size]].most_common(1):
            own = votes(by_tag[tag], [each for each in inflections if each.part_of_speech == category])
            [(inflection, count)] = own.most_common(1)
            tags[inflection][tag.lower()] = round(count / own.total(), 2)
    return tags
