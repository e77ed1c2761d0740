"""Prefixes that add a predicate, as *under* adds `_under-_a_1`: any of them may stand before any inflection."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from hrg.extraction.frames import Entry, SeenFrames, likely, mixed
from hrg.frameworks.naming import SurfacePredicate
from hrg.grammar import Rule, Template, without_properties
from hrg.spelling import marker
from hrg.text import forms

_LEAST_LEMMAS = 2


class _Prefix(NamedTuple):
    written: str
    """With its hyphen, if it has one."""
    predicate: str


class PrefixFrames:
    """Lends the frames of all of a treebank's prefixed words to each prefix."""

    def __init__(self, frames: SeenFrames) -> None:
        self._frames, self._prefix_of = frames, frames.framework.naming.prefix
        lemmas: dict[str, set[str]] = defaultdict(set)
        taking: dict[tuple[str, _Prefix], set[str]] = defaultdict(set)
        marked = []
        for entry in frames.entries:
            if entry.predicate:
                lemmas[entry.category].add(entry.predicate.lemma)
                if entry.change and (prefix := self._prefix(entry)):
                    taking[entry.category, prefix].add(entry.predicate.lemma)
                    marked.append(((entry.category, marker(entry.change).last_letter), entry))
        self._shares = {key: mixed([(1, tally)]) for key, tally in frames.tally(marked).items()}
        self._rates: dict[str, dict[_Prefix, float]] = defaultdict(dict)
        """By part of speech, the share of its lemmas that were seen with each prefix."""
        for (category, prefix), own in taking.items():
            if len(own) >= _LEAST_LEMMAS:
                self._rates[category][prefix] = len(own) / len(lemmas[category])

    def _prefix(self, entry: Entry) -> _Prefix | None:
        assert entry.change
        if not (letters := marker(entry.change).prefix):
            return None
        [(number, _)] = self._frames.entries[entry].most_common(1)
        labels = [edge.label for edge in self._frames.rule(number, entry.change, entry.meaning).edges]
        written = forms.affixes(entry.change.ending)[0]
        return next((_Prefix(written, label) for label in labels if self._prefix_of(label) == letters), None)

    def templates(self, change: Template, sense: SurfacePredicate, least: float) -> Iterator[tuple[Rule, float]]:
        """Yield a sense's templates for a change of ending after each prefix, with their shares of that prefix's uses.

        Each is expected to have the `least` share of all uses of the sense with that ending.
        """
        pattern = Template(forms.FORM, "{1}" + change.ending, "{1}" + change.replacement)
        return self._after_prefixes(pattern, marker(change).last_letter, sense, least)

    def words(self, form: str, like: str, predicate: SurfacePredicate, least: float) -> Iterator[tuple[Rule, float]]:
        """Do the same for an irregular form, whose regular fellows end in the letter `like`."""
        return self._after_prefixes(Template(forms.FORM, form), like, predicate, least)

    def _after_prefixes(
        self, pattern: Template, last_letter: str, sense: SurfacePredicate, least: float
    ) -> Iterator[tuple[Rule, float]]:
        shares = self._shares.get((sense.part_of_speech, last_letter), {})
        for prefix, rate in self._rates[sense.part_of_speech].items():
            symbol = pattern._replace(ending=prefix.written + pattern.ending)
            rules: dict[Rule, Rule] = {}
            totals: dict[Rule, float] = defaultdict(float)
            for number, share in likely(shares, least / rate):
                lent = self._frames.rule(number, symbol, sense.label)
                if sum(bool(self._prefix_of(edge.label)) for edge in lent.edges) == 1:
                    edges = [e._replace(label=prefix.predicate) if self._prefix_of(e.label) else e for e in lent.edges]
                    rule = lent.with_edges(edges)
                    totals[rules.setdefault(without_properties(rule), rule)] += share
            yield from totals.items()
