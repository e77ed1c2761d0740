"""The results of an evaluation."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

import attrs

from hrg.errors import UsageError, check_choice
from hrg.extraction.derive import Item
from hrg.frameworks import Framework
from hrg.hypergraph import AlignedGraph
from hrg.metrics import edm
from hrg.metrics.bootstrap import paired_interval
from hrg.metrics.dependencies import LABELLED, UNLABELLED, dependencies
from hrg.metrics.edm import Match, Triples
from hrg.metrics.parseval import TREE_KINDS
from hrg.metrics.smatch import smatch

Breakdown = Literal["predicate", "role", "length"]

_LENGTH_STEP, _LONG = 10, 50


class Outcome(NamedTuple):
    """One parser on one sentence."""

    matches: dict[str, Match]
    """By kind of triple."""
    parts: dict[tuple[str, str], Match]
    """By breakdown and row."""
    parsed: bool
    fallback: bool = False
    wholes: Mapping[str, bool] | None = None
    """What holds of its whole MRS, if that was judged."""

    @classmethod
    def of(cls, gold: Triples, found: Triples, text: str, *, fallback: bool = False) -> "Outcome":
        matches = edm.compare(gold, found)
        parts = {
            (breakdown, label): match
            for breakdown, kind in (("predicate", "name"), ("role", "argument"))
            for label, match in edm.by_label(gold, found, kind).items()
        }
        return cls(matches, parts | _by_length(text, matches), bool(found), fallback)

    @classmethod
    def in_bank(
        cls, gold: Item, found: AlignedGraph | None, framework: Framework, *, fallback: bool = False
    ) -> "Outcome":
        """Compare graphs by a graph bank's measure: over words, labelled F1; if anchored, EDM; and else Smatch."""
        if framework.is_bilexical:
            wanted, got = dependencies(gold.graph), dependencies(found) if found else {}
            matches = edm.compare(wanted, got)
            parts = {("role", label): match for label, match in edm.by_label(wanted, got, LABELLED).items()}
        elif any(span and edge.aligned for edge, span in gold.graph.predicates()):
            return cls.of(
                edm.graph_triples(gold.graph), edm.graph_triples(found) if found else {}, gold.text, fallback=fallback
            )
        else:
            matches, parts = {"smatch": smatch(gold.graph, found)}, {}
        return cls(matches, parts | _by_length(gold.text, matches), found is not None, fallback)


def _by_length(text: str, matches: Mapping[str, Match]) -> dict[tuple[str, str], Match]:
    if not (words := len(text.split())):
        return {}
    low = min((words - 1) // _LENGTH_STEP * _LENGTH_STEP, _LONG)
    return {("length", f"{low + 1}-{low + _LENGTH_STEP}" if low < _LONG else f"{low + 1}-"): _headline(matches)}


def _headline(matches: Mapping[str, Match]) -> Match:
    measure = "edm" if "name" in matches else edm.BAG
    return matches.get("smatch") or matches.get(LABELLED) or edm.total(matches[kind] for kind in edm.MEASURES[measure])


@attrs.define
class Evaluation:
    """One parser's results on a treebank. All scores are F1, in percent."""

    name: str
    unparsed: int = 0
    fallbacks: int = 0
    _sentences: list[Match] = attrs.field(factory=list, init=False, repr=False)
    _totals: dict[str, Match] = attrs.field(factory=lambda: defaultdict(Match), init=False, repr=False)
    _parts: dict[tuple[str, str], Match] = attrs.field(factory=lambda: defaultdict(Match), init=False, repr=False)
    _wholes: dict[str, int] = attrs.field(factory=lambda: defaultdict(int), init=False, repr=False)

    @property
    def sentences(self) -> int:
        return len(self._sentences)

    @property
    def scores(self) -> dict[str, float]:
        """`edm` (names and arguments), `edm_all`, each kind of triple and, for DMRS, `scope`.

        AMR has `smatch`, and graphs over words have `labelled` and `unlabelled`; both have `exact`, a percentage.
        Gold graphs without spans give `bag`, `bag_name` and so on instead. The first score is the main one.
        """
        if own := [kind for kind in ("smatch", LABELLED, UNLABELLED) if kind in self._totals]:
            return {kind: round(self._totals[kind].f1, 2) for kind in own} | {"exact": self.whole_scores["exact"]}
        return edm.scores({kind: match for kind, match in self._totals.items() if kind not in TREE_KINDS})

    @property
    def tree_scores(self) -> dict[str, float]:
        """Brackets and preterminals, standard and condensed; empty unless both sides have trees."""
        return {kind: round(self._totals[kind].f1, 2) for kind in TREE_KINDS if kind in self._totals}

    @property
    def whole_scores(self) -> dict[str, float]:
        """Percentages of sentences: `exact`, with a perfect main score; if judged, `mrs_equal` and `mrs_valid`."""
        counts = {"exact": sum(not match.errors for match in self._sentences), **self._wholes}
        return {name: round(100 * count / max(self.sentences, 1), 2) for name, count in counts.items()}

    def breakdown(self, by: Breakdown) -> dict[str, Match]:
        """By `predicate` or `role`, those with the most errors first; or by `length`, in words."""
        check_choice("a breakdown", by, Breakdown)
        rows = [(label, match) for (name, label), match in self._parts.items() if name == by]
        rows.sort(key=lambda row: int(row[0].partition("-")[0]) if by == "length" else -row[1].errors)
        return dict(rows)

    def gain_over(self, other: "Evaluation") -> tuple[float, float, float]:
        """Return the difference in the main score, and the two ends of its 95% paired bootstrap interval."""
        if self.sentences != other.sentences:
            raise UsageError(f"{self.name} and {other.name} were not scored on the same sentences")
        difference = edm.total(self._sentences).f1 - edm.total(other._sentences).f1
        low, high = paired_interval(other._sentences, self._sentences)
        return round(difference, 2), round(low, 2), round(high, 2)


def add_outcomes(evaluation: Evaluation, outcomes: Iterable[Outcome]) -> None:
    for outcome in outcomes:
        evaluation._sentences.append(_headline(outcome.matches))
        evaluation.unparsed += not outcome.parsed
        evaluation.fallbacks += outcome.fallback
        for name, holds in (outcome.wholes or {}).items():
            evaluation._wholes[name] += holds
        sums: list[tuple[Any, Any]] = [(evaluation._totals, outcome.matches), (evaluation._parts, outcome.parts)]
        for totals, additions in sums:
            for key, match in additions.items():
                totals[key] = edm.total([totals[key], match])
