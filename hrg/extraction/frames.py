"""The frames that a treebank's words stand in, counted so that one word can lend them to another."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from hrg.extraction.templates import SeenWords, WordUse, has_own_content, named_predicate
from hrg.frameworks import Framework
from hrg.frameworks.naming import SurfacePredicate
from hrg.grammar import Rule, Template, has_placeholder, without_properties

_SLOT = "{lemma}"
Shares = dict[int, float]
"""By the number of a frame."""


class Entry(NamedTuple):
    """A word with one meaning: a predicate, or a constant that differs from the text."""

    text: str
    category: str
    """The predicate's part of speech, or the predicate that holds the constant."""
    predicate: SurfacePredicate | None
    constant: str | None
    change: Template | None

    @property
    def meaning(self) -> str:
        return self.predicate.label if self.predicate else self.constant or ""


class SeenFrames:
    """Here a frame is a lexical rule with a slot in place of its word's whole meaning, sense and all."""

    def __init__(self, vocabulary: SeenWords) -> None:
        self.framework = framework = vocabulary.framework
        numbers: dict[Rule, int] = {}
        self._variants: list[Counter[Rule]] = []
        self._variants_by_change: dict[tuple[int, Template | None], Counter[Rule]] = defaultdict(Counter)
        self.entries: dict[Entry, Counter[int]] = defaultdict(Counter)
        """How often each word stood in each frame."""
        meanings = defaultdict(set)
        for use in vocabulary.uses:
            if found := _split(use, framework):
                entry, variant = found
                number = numbers.setdefault(without_properties(variant), len(numbers))
                if number == len(self._variants):
                    self._variants.append(Counter())
                self._variants[number][variant] += 1
                self._variants_by_change[number, entry.change][variant] += 1
                self.entries[entry][number] += use.times
                meanings[number].add(entry.predicate.lemma if entry.predicate else entry.constant)
        self._general = {
            n for frame, n in numbers.items() if len(meanings[n]) > 1 or not has_own_content(frame, framework)
        }

    def tally(self, keyed: Iterable[tuple[Hashable, Entry]]) -> dict[Hashable, Shares]:
        """Add up the frames of the entries that have each key. An entry counts once, however frequent it is."""
        tallies: dict[Hashable, Shares] = defaultdict(lambda: defaultdict(float))
        for key, entry in keyed:
            counts = self.entries[entry]
            total = counts.total()
            for number in self._general.intersection(counts):
                tallies[key][number] += counts[number] / total
        return dict(tallies)

    def companions(self) -> dict[Hashable, Shares]:
        """For each frame, tally the frames that its words stand in at other times."""
        tallies: dict[Hashable, Shares] = defaultdict(lambda: defaultdict(float))
        for counts in self.entries.values():
            total = counts.total()
            for seen, times in counts.items():
                for other in self._general.intersection(counts):
                    if others := counts[other] - (other == seen):
                        tallies[seen][other] += times / total * others / (total - 1)
        return dict(tallies)

    def rule(self, number: int, symbol: Template, meaning: str, like: Template | None = None) -> Rule:
        """Fill a frame's slot. It gets the properties that it usually has in words that are spelled `like` so."""
        variant = (self._variants_by_change.get((number, like)) or self._variants[number]).most_common(1)[0][0]
        edges = [
            edge._replace(constant=meaning)
            if edge.constant == _SLOT
            else edge._replace(label=meaning)
            if edge.label.startswith(_SLOT)
            else edge
            for edge in variant.edges
        ]
        return variant.with_edges(edges, [symbol])


def _split(use: WordUse, framework: Framework) -> tuple[Entry, Rule] | None:
    """Part a rule into its word's meaning and its frame. Names and words without a predicate have neither."""
    edges = list(use.rule.edges)
    constants = [place for place, edge in enumerate(edges) if edge.constant and not has_placeholder(edge)]
    if use.predicate and (use.change or len(constants) != 1) and (main := named_predicate(use.rule, framework)):
        category = use.predicate.part_of_speech
        edges[main[0]] = edges[main[0]]._replace(label=_SLOT + category)
        entry = Entry(use.text, category, use.predicate, None, use.change)
    elif len(constants) == 1:
        holder = edges[constants[0]]
        edges[constants[0]] = holder._replace(constant=_SLOT)
        entry = Entry(use.text, holder.label, None, holder.constant, None)
    else:
        return None
    return entry, use.rule.with_edges(edges, [Template()])


def mixed(parts: Iterable[tuple[float, Shares | None]]) -> Shares:
    """Return the distribution in which each tally has the given weight. Those that are missing have none."""
    total: Shares = defaultdict(float)
    for weight, tally in parts:
        size = sum((tally or {}).values())
        for number, count in (tally or {}).items():
            total[number] += weight * count / size
    size = sum(total.values())
    return {number: share / size for number, share in total.items()}


def likely(shares: Shares, least: float) -> Iterator[tuple[int, float]]:
    """Yield the frames that have at least this share."""
    return (pair for pair in shares.items() if pair[1] >= least)
