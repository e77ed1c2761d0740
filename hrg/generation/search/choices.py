"""The words that a sentence for one graph may have: forms of each node's predicate, and words that say no node."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from hrg.frameworks.clauses import Clauses
from hrg.generation.search.node_words import NodeWords
from hrg.generation.search.portmanteaus import Portmanteaus, predicate_of, saying_more
from hrg.generation.search.rule_index import RuleIndex
from hrg.generation.search.selection import NEEDED, POSSIBLE, RoleFrame, RoleFrames
from hrg.generation.search.syntax import PREDICATIVE, SyntaxTable
from hrg.generation.search.wording import END, NO_NODE, Wording
from hrg.memo import memoized
from hrg.scoring import WordChoice

_COMMON = 0.0005
"""A word that says no node is always a choice if it has this share of all uses of such words."""
_NAMED_WEIGHT, _HIGHEST_COST = 2.0, -4.0
"""The weight of a named word's log-odds in its frame, and their floor. The network sees only that the word is named."""


class SentenceChoices(NamedTuple):
    """What a sentence for one graph may say, and what it must."""

    words: Sequence[WordChoice]
    """`END`, the other words that say no node, and then those of each node."""
    forms: Mapping[int, Sequence[str] | None]
    """By place in `words`: the forms that a node's word may be in a verb group, if they are known."""
    nodes: Sequence[int]
    """Those that need a word, and have one."""
    left_out: tuple[str, ...]
    """The predicates that need a word, and have none."""
    needed: Sequence[str]
    """The words that frames select, each as often as it is needed."""
    most: Mapping[str, int]
    """How often each bound word may stand."""
    costs: Mapping[int, float]
    """By place in `words`: a score for each word that a sense names, and that the sense's frame mostly lacks."""


class Chooser:
    """Offers each node's words, and those that say no node: the common ones, and those that the frames select."""

    def __init__(self, wording: Wording, syntax: SyntaxTable, index: RuleIndex) -> None:
        self._wording, self._syntax = wording, syntax
        self._node_words, self._portmanteaus = NodeWords(wording, syntax, index), Portmanteaus(wording, index)
        self._frames, self._rates = RoleFrames(index.tables.grammar.settings), memoized(self._find_rates, 1 << 15)

    @cached_property
    def _empty_words(self) -> dict[str, str]:
        """By their lower case."""
        return {text.lower(): text for text in self._wording.forms.get("", ())}

    @cached_property
    def _common_words(self) -> list[str]:
        if (syntax := self._syntax).free:
            listed = [*syntax.free, *syntax.auxiliaries, *syntax.pairs, *syntax.pairs.values()]
            return [word for word in listed if word in self._empty_words]
        counts, bound = self._wording.forms.get("", {}), self._wording.selection.bound
        least = _COMMON * sum(counts.values())
        return [text.lower() for text, count in counts.items() if count >= least and text not in bound]

    def choices(self, clauses: Clauses, loose_prefixes: tuple[str, ...] = ()) -> SentenceChoices:
        """A form with a prefix is a choice only if that is among the `loose_prefixes`, which no word is given."""
        graph, wording = clauses.graph, self._wording
        frames = self._frames.of(graph)
        rates = [
            (word, min(rate, 1 / 2) if node in clauses.adverbial else rate)
            for node, frame in frames.items()
            for word, rate in self._rates(frame).items()
        ]
        rates += [(word, 1.0) for word in self._correlatives(clauses)]
        allowed = Counter(word for word, _ in rates)
        common = [w for w in self._common_words if clauses.may_need_support or w not in self._syntax.support_words]
        empty = dict.fromkeys([*common, *sorted(allowed)])
        words = [END, *(WordChoice(NO_NODE, self._empty_words[word]) for word in empty)]
        forms, nodes, left_out = {}, list[int](), list[str]()
        edges = [e.with_properties(()) if e.nodes[0] in clauses.adverbial else e for e, _ in graph.predicates()]
        joint = self._portmanteaus.fitting(edges)
        said_by_others = {other for own in joint for each in own for other in each.others}
        for (edge, texts), own_joint in zip(self._node_words.of(edges, loose_prefixes), joint, strict=True):
            texts = texts | dict.fromkeys(saying_more(own_joint, map(wording.usual, texts)), (PREDICATIVE,))
            unfit = self._syntax.unfit.get(clauses.cases.get(edge.nodes[0], ""), ())
            for text, own in [pair for pair in texts.items() if pair[0].lower() not in unfit] or texts.items():
                forms[len(words)] = own
                words.append(WordChoice(edge.nodes[0], text))
            needs_word = (predicate_of(edge) not in said_by_others) if edge.constant else wording.needs_word(edge)
            if needs_word:
                nodes += edge.nodes if texts else ()
                left_out += () if texts else (edge.label,)
        needed = [word for word, rate in rates if rate >= NEEDED]
        most = {word: allowed[word] for word in allowed if word in wording.selection.bound}
        costs = {}
        for word in {word for frame in frames.values() for word in frame.named if word in empty}:
            if (rate := max([rate for each, rate in rates if each == word], default=0)) < 1 / 2:
                costs[1 + list(empty).index(word)] = max(
                    _NAMED_WEIGHT * math.log(max(rate, POSSIBLE) / (1 - rate)), _HIGHEST_COST
                )
        return SentenceChoices(words, forms, nodes, tuple(sorted(left_out)), needed, most, costs)

    def _correlatives(self, clauses: Clauses) -> list[str]:
        """Return the words that conjunctions call for, as *nor* does for *neither*. One serves a whole list."""
        labels = [edge.label for edge, _ in clauses.graph.predicates() if edge.nodes[0] in clauses.joining]
        words = [] if clauses.negations else [self._syntax.correlatives.get(label, "") for label in labels]
        return [word for word in dict.fromkeys(words) if word in self._empty_words]

    def _find_rates(self, frame: RoleFrame) -> dict[str, float]:
        """Auxiliaries are left to the verb groups."""
        rates = self._wording.selection.rates(frame, self._empty_words)
        return {word: rate for word, rate in rates.items() if word not in self._syntax.auxiliaries}
