"""Rules for the words and senses that a treebank lacks, from a SEM-I and from lists of words.

Within a part of speech, senses, spellings and frames combine freely. The whole product is far too large, so a
combination becomes a template only if some predicate is likely enough to need it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from heapq import nlargest
from itertools import chain
from math import sqrt
from typing import NamedTuple

import attrs

from hrg.extraction.frames import Entry, SeenFrames, Shares, likely, mixed
from hrg.extraction.prefixes import PrefixFrames
from hrg.extraction.templates import SeenWords, weighted
from hrg.frameworks.naming import Naming, SurfacePredicate
from hrg.frameworks.semi import SemI
from hrg.grammar import Rule, Template, as_stem, without_properties
from hrg.morphology import Morphology
from hrg.spelling import ListedWord as ListedWord
from hrg.spelling import Marker, change, marker, spelled
from hrg.text import forms, words

_LEAST_NEED = 0.01
"""A template is kept if the chances that each of its predicates needs it add up to this."""
_LEAST_NEED_OF_A_WORD = 0.05
"""The same, for a template that serves a single word."""
_LEAST_NEED_OF_A_PREFIX = 0.03
"""The same, for a prefix in a frame that is lent by another."""
_WEIGHT = 0.2
"""What the frames of an unseen word or sense weigh together, where one use in the treebank weighs 1."""
_SENSE_DOUBT = 5.0
"""How many words of a sense it takes for their frames to count as much as those of the part of speech."""
_LEAST_SHARE = 0.1
"""A part of speech with less of an inflection's words than this has them by accident."""
_RESPELLED = 0.2
"""The share of a lemma's uses that are taken to have its other spelling."""
_SHORTEST_BEGINNING = 2
"""The fewest letters before a respelled ending, so that *for* and *nor* ask for no templates."""


@attrs.frozen
class Dictionary:
    """What is known of a language's words besides its treebank."""

    semi: SemI | None = None
    words: Sequence[ListedWord] = ()
    spellings: Mapping[str, str] = attrs.field(factory=dict)
    """By the ending of some lemmas, another way to spell it."""

    def with_uses(self, uses: Iterable[tuple[str, frozenset[str]]], naming: Naming) -> "Dictionary":
        """Let the SEM-I, if there is one, allow the listed words' predicates, and these predicates with these roles."""
        if self.semi is None:
            return self
        listed = {row.meaning: () for row in self.words if naming.is_surface(row.meaning)}
        return attrs.evolve(self, semi=SemI.of({**listed, **dict(self.semi.items())}).with_uses(uses))


class _Spelling(NamedTuple):
    """A change that makes a form of a lemma."""

    symbol: Template
    like: Template
    """The change that the treebank shows for the same inflection."""


class LexiconBuilder:
    """Makes templates that lend the treebank's frames to other words and senses."""

    def __init__(self, vocabulary: SeenWords, dictionary: Dictionary, morphology: Morphology) -> None:
        self._frames = frames = SeenFrames(vocabulary)
        self._semi, self._is_regular = dictionary.semi, vocabulary.is_regular
        self._split = vocabulary.framework.naming.split
        self._spellings, self._morphology = dictionary.spellings, morphology
        self._words = [row._replace(form=words.plain(row.form).lower()) for row in dictionary.words]
        self._counts: Counter[SurfacePredicate] = Counter()
        for entry, counts in frames.entries.items():
            if entry.predicate:
                self._counts[entry.predicate] += counts.total()
        listed = filter(None, map(self._split, self._semi.predicates if self._semi else ()))
        self._senses: dict[str, list[SurfacePredicate]] = defaultdict(list)
        for predicate in dict.fromkeys([*self._counts, *listed]):
            self._senses[predicate.lemma].append(predicate)
        self._regular = [entry for entry in frames.entries if self._is_regular(entry.change, entry.category)]
        marked = [(marker(entry.change), entry) for entry in self._regular if entry.change]
        self._by_inflection = frames.tally(((entry.category, mark), entry) for mark, entry in marked)
        self._by_sense = frames.tally(((e.predicate.rest, mark), e) for mark, e in marked if e.predicate)

    def templates(self) -> list[Rule]:
        """Return the templates for one word each and, under a SEM-I, those for all regular forms."""
        found: dict[Rule, Rule] = {}
        for rule in (*self._regular_forms(), *self._listed_forms(), *self._irregular_forms()):
            found.setdefault(without_properties(rule), rule)
        return list(found.values())

    def _frequency(self, predicate: SurfacePredicate) -> float:
        """How much likelier than an unseen predicate this one is to turn up in a new frame."""
        return sqrt(1 + self._counts[predicate])

    def _shares(self, predicate: SurfacePredicate, mark: Marker) -> Shares:
        of_sense = self._by_sense.get((predicate.rest, mark), {})
        of_category = self._by_inflection.get((predicate.part_of_speech, mark))
        return mixed([(sum(of_sense.values()), of_sense), (_SENSE_DOUBT, of_category)])

    def _regular_forms(self) -> Iterator[Rule]:
        """Yield templates for the spellings that each sense may take, and for lemmas that no spelling fits."""
        if self._semi is None:
            return
        rates = _Rates(self._regular)
        needs: dict[tuple[_Spelling, SurfacePredicate], float] = defaultdict(float)
        for lemma, senses in self._senses.items():
            for predicate in senses:
                fitting = rates.of(lemma, predicate.part_of_speech)
                spellings = {_Spelling(found, found): rate for found, rate in fitting.items()}
                spellings |= self._rare_spellings(predicate, fitting)
                for found, rate in (*spellings.items(), *self._respelled(predicate, rates)):
                    needs[found, predicate._replace(lemma="{lemma}")] += rate * self._frequency(predicate)
                if change(spelled(lemma), lemma) not in fitting:
                    yield from self._one_word(spelled(lemma), predicate, self._shares(predicate, Marker()))
        for row in self._words:
            listed = change(row.form, as_stem(row.meaning))
            for predicate in self._meanings(row):
                if listed and self._is_regular(listed, predicate.part_of_speech):
                    need = self._frequency(predicate) / len(self._inflections[row.form, predicate.lemma])
                    needs[_Spelling(listed, listed), predicate._replace(lemma="{lemma}")] += need
        for ((symbol, like), sense), need in needs.items():
            for number, share in likely(self._shares(sense, marker(like)), _LEAST_NEED / need):
                rule = self._frames.rule(number, symbol, sense.label, like)
                yield weighted(rule, _WEIGHT * share)
        for rule, share in self._prefixed(needs):
            yield weighted(rule, _WEIGHT * share)

    def _rare_spellings(self, predicate: SurfacePredicate, usual: Mapping[Template, float]) -> dict[_Spelling, float]:
        """Return the changes that only the morphology gives a lemma, as in *fattest*, at the rate of their affix."""
        lemma = predicate.lemma
        spellings: dict[_Spelling, float] = {}
        for form in chain(*self._morphology.forms(predicate).values()):
            if form.startswith(lemma) and (found := change(form, lemma)) and found not in usual:
                alike = [each for each in usual if marker(each) == marker(found)]
                spellings |= {_Spelling(found, like): usual[like] for like in nlargest(1, alike, usual.__getitem__)}
        return spellings

    def _prefixed(self, needs: Mapping[tuple[_Spelling, SurfacePredicate], float]) -> Iterator[tuple[Rule, float]]:
        """Yield templates, with their shares, for the regular and the listed forms after each prefix."""
        prefixes = PrefixFrames(self._frames)
        for ((symbol, _), sense), need in needs.items():
            if symbol.shape == words.WORD:
                yield from prefixes.templates(symbol, sense, _LEAST_NEED_OF_A_PREFIX / need)
        endings: dict[str, Counter[str]] = defaultdict(Counter)
        for row in self._words:
            endings[row.inflection].update(row.form[-1:])
        for row in self._words:
            for predicate in self._meanings(row) if row.inflection and row.form.isalpha() else ():
                if not self._is_regular(change(row.form, predicate.lemma), predicate.part_of_speech):
                    [(like, _)] = endings[row.inflection].most_common(1)
                    least = _LEAST_NEED_OF_A_PREFIX / self._frequency(predicate)
                    yield from prefixes.words(row.form, like, predicate, least)

    def _respelled(self, predicate: SurfacePredicate, rates: "_Rates") -> Iterator[tuple[_Spelling, float]]:
        """Yield the changes that make forms of a lemma's other spelling, such as *organising*, with their rates."""
        for usual, other in self._spellings.items():
            beginning = predicate.lemma.removesuffix(usual)
            if _SHORTEST_BEGINNING <= len(beginning) < len(predicate.lemma):
                for found, rate in rates.of(beginning + other, predicate.part_of_speech).items():
                    form = found.form(beginning + other) or ""
                    if found.shape == words.WORD and form.startswith(beginning + other[:-1]):
                        yield _Spelling(Template(words.WORD, form[len(beginning) :], usual), found), _RESPELLED * rate

    @cached_property
    def _inflections(self) -> dict[tuple[str, str], list[str]]:
        """The names that the word list gives to each form of each lemma."""
        found = defaultdict(list)
        for row in self._words:
            predicate = self._split(row.meaning)
            found[row.form, predicate.lemma if predicate else as_stem(row.meaning)].append(row.inflection)
        return dict(found)

    def _meanings(self, row: ListedWord) -> list[SurfacePredicate]:
        """Return the predicates of a row. Without a SEM-I, an unseen stem gets the commonest senses."""
        if predicate := self._split(row.meaning):
            return [predicate]
        lemma = as_stem(row.meaning)
        if lemma in self._senses or self._semi:
            return self._senses.get(lemma, [])
        return [sense._replace(lemma=lemma) for sense in self._common_senses]

    @cached_property
    def _common_senses(self) -> list[SurfacePredicate]:
        senses = Counter(predicate._replace(lemma="") for predicate in self._counts)
        return [sense for sense, count in senses.items() if count >= _LEAST_SHARE * senses.total()]

    def _listed_forms(self) -> Iterator[Rule]:
        """Yield templates for the rows of the word list, in the frames of seen words that are listed alike."""
        alike = [
            ((name, entry.category), entry)
            for entry in self._frames.entries
            if entry.predicate and entry.text != entry.predicate.lemma
            for name in self._inflections.get((entry.text, entry.predicate.lemma), ())
            if name
        ]
        by_name = self._frames.tally(alike)
        sizes, totals = Counter(key for key, _ in alike), Counter(name for (name, _), _ in alike)
        by_category = self._frames.tally((entry.category, entry) for entry in self._frames.entries)
        parts = defaultdict(list)
        for row in self._words:
            for predicate in self._meanings(row):
                regular = self._is_regular(change(row.form, predicate.lemma), predicate.part_of_speech)
                if self._semi and regular and not self._split(row.meaning):
                    continue
                key = (row.inflection, predicate.part_of_speech)
                if not totals[row.inflection] and not (row.inflection and totals):
                    parts[row.form, predicate].append((1.0, by_category.get(predicate.part_of_speech)))
                elif sizes[key] and sizes[key] >= _LEAST_SHARE * totals[row.inflection]:
                    parts[row.form, predicate].append((sizes[key], by_name.get(key)))
        for (form, predicate), tallies in parts.items():
            yield from self._one_word(form, predicate, mixed(tallies))

    def _irregular_forms(self) -> Iterator[Rule]:
        """Yield other frames and senses for the treebank's words whose meaning does not follow from their spelling."""
        companions = self._frames.companions()
        for entry, counts in self._frames.entries.items():
            if self._is_regular(entry.change, entry.category):
                continue
            if entry.predicate and (entry.text, entry.predicate.lemma) in self._inflections:
                continue
            shares = mixed((times, companions.get(number)) for number, times in counts.items())
            yield from self._fill(entry.text, entry.meaning, shares, sqrt(counts.total()))
            for other in self._senses[entry.predicate.lemma] if entry.predicate and self._semi else ():
                if other != entry.predicate and other.part_of_speech == entry.category:
                    yield from self._fill(entry.text, other.label, shares, 0.5)

    def _one_word(self, form: str, predicate: SurfacePredicate, shares: Shares) -> Iterator[Rule]:
        return self._fill(form, predicate.label, shares, self._frequency(predicate))

    def _fill(self, form: str, meaning: str, shares: Shares, need: float) -> Iterator[Rule]:
        if words.key(form) and not forms.has_stems(form):
            least = min(_LEAST_NEED_OF_A_WORD / need, max(shares.values(), default=0))
            for number, share in likely(shares, least):
                yield weighted(self._frames.rule(number, Template(forms.FORM, form), meaning), _WEIGHT * share)


class _Rates:
    """How likely a lemma is to be seen in each spelling, by its part of speech and its last letter."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        seen = {(e.category, e.predicate.lemma, e.change): None for e in entries if e.predicate and e.change}
        self._changes: dict[str, dict[Template, None]] = defaultdict(dict)
        self._taken: Counter[tuple[str, Template, str]] = Counter()
        self._possible: Counter[tuple[str, Template, str]] = Counter()
        for category, lemma, found in seen:
            self._changes[category][found] = None
            self._taken.update([(category, found, lemma[-1]), (category, found, "")])
        for category, lemma in {(category, lemma) for category, lemma, _ in seen}:
            for found in self._fitting(lemma, category):
                self._possible.update([(category, found, lemma[-1]), (category, found, "")])

    def _fitting(self, lemma: str, category: str) -> list[Template]:
        return [found for found in self._changes.get(category, ()) if found.form(lemma)]

    def of(self, lemma: str, category: str) -> dict[Template, float]:
        """Return the rate of each change that can make a form of the lemma."""
        rates = {}
        for found in self._fitting(lemma, category):
            overall, near = (category, found, ""), (category, found, lemma[-1])
            prior = self._taken[overall] / (self._possible[overall] + 1)
            if rate := (self._taken[near] + prior) / (self._possible[near] + 1):
                rates[found] = rate
        return rates
