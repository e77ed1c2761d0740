"""Model-made sentences that tie a predicate's sense to the word that it absorbs.

A treebank has few uses of each particle verb, and none of most. So a gold sentence such as *Ilka took the lid off* is
copied with another verb and its particle from the lexicon, *Ilka put the lid back*, and keeps its tree and its roles.
From these the network learns to read the sense off the absorbed word, however far away that is.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from random import Random
from typing import NamedTuple

from scorers import lexical_counts
from scorers.training.copies import Copy, RuleFinder
from scorers.training.examples import Example
from scorers.training.targets import TargetBuilder

_PRODUCTIVE = 0.25
"""A rule of the treebank is taken for an inflection if it has this share of the forms of its chain's widest rule."""
_APART = 3.0
"""How much more often a sentence is copied if its two words are not neighbours."""


class _Absorption(NamedTuple):
    """A leaf whose predicate's sense names a later leaf that adds nothing. Each is given by its place in the steps."""

    example: Example
    head: int
    absorbed: int
    part_of_speech: str


class _Lexeme(NamedTuple):
    form: str
    rule: int
    predicate: str


class ParticleSwapper:
    def __init__(self, builder: TargetBuilder, finder: RuleFinder, examples: Sequence[Example]) -> None:
        self._builder, self._finder, self._rules = builder, finder, finder.rules
        self._forms: dict[str, set[str]] = defaultdict(set)
        """By each of the treebank's rules that applies to a word."""
        self._absorptions = [each for example in examples for each in self._find(example)]
        self._absorbed: dict[tuple[str, int], dict[str, int]] = defaultdict(dict)
        """By the head's part of speech and the absorbed word's label: the words seen there, with their rules."""
        self._uses: Counter[int] = Counter()
        """Of each of those rules."""
        for each in self._absorptions:
            step = each.example.steps[each.absorbed]
            self._absorbed[self._slot(each)][each.example.tokens[step.start].text.lower()] = step.rule
            self._uses[step.rule] += 1
        self._lexemes = cache(self._find_lexemes)

    def copies(self, number: int, random: Random) -> Iterator[Copy]:
        """Yield at most `number` copies of the examples, each with one head and its absorbed word changed."""
        return filter(None, (self._swapped(each, random) for each in self._draw(number, random)))

    def _slot(self, absorption: _Absorption) -> tuple[str, int]:
        return absorption.part_of_speech, self._builder.labels[absorption.example.steps[absorption.absorbed].rule]

    def _find(self, example: Example) -> list[_Absorption]:
        found = []
        waiting: dict[str, tuple[int, str]] = {}
        for place, (number, start, end, chain) in enumerate(example.steps):
            if end - start == 1 and not self._builder.arities[number]:
                word, edges = example.tokens[start].text.lower(), self._rules[number].edges
                if not edges and word in waiting:
                    head, part_of_speech = waiting.pop(word)
                    found.append(_Absorption(example, head, place, part_of_speech))
                elif len(edges) == 1 and (predicate := self._builder.naming.split(edges[0].label)):
                    waiting[predicate.sense] = (place, predicate.part_of_speech)
                    for name in chain.split()[1:]:
                        self._forms[name].add(word)
        return found

    def _draw(self, number: int, random: Random) -> list[_Absorption]:
        """Favour short sentences, words that are apart, and the rarer kinds of absorption."""
        steps = [(each.example.steps[each.head], each.example.steps[each.absorbed]) for each in self._absorptions]
        kinds = [
            (*self._slot(each), head.end < absorbed.start)
            for each, (head, absorbed) in zip(self._absorptions, steps, strict=True)
        ]
        sizes = Counter(kinds)
        weights = [
            (_APART if kind[-1] else 1) * len(self._absorbed[kind[:2]]) / len(each.example.tokens) / sizes[kind] ** 0.5
            for each, kind in zip(self._absorptions, kinds, strict=True)
        ]
        return random.choices(self._absorptions, weights, k=number) if weights else []

    def _find_lexemes(self, label: int, inflections: frozenset[str], part_of_speech: str) -> dict[str, list[_Lexeme]]:
        """Return, by sense, the known predicates that the lexicon gives the forms with these inflections."""
        lexicon = self._builder.lexicon
        found = defaultdict(list)
        for form in sorted(set.intersection(*(self._forms[name] for name in inflections))):
            rules = [n for n in lexicon.rules(lexicon.entries(form, True), label) if len(self._rules[n].edges) == 1]
            places, lexemes, counts = self._builder.counts.evidence(form, rules)
            known: dict[str, tuple[str, _Lexeme]] = {}
            for place, lexeme, row in zip(places, lexemes, counts.tolist(), strict=True):
                predicate = self._builder.naming.split(lexeme)
                if predicate and predicate.part_of_speech == part_of_speech and lexical_counts.is_known(row):
                    known.setdefault(lexeme, (predicate.sense, _Lexeme(form, rules[place], lexeme)))
            for sense, each in known.values():
                found[sense].append(each)
        return found

    def _swapped(self, absorption: _Absorption, random: Random) -> Copy | None:
        example = absorption.example
        head = example.steps[absorption.head]
        names = head.chain.split()[1:]
        if not names:
            return None
        widest = max(len(self._forms[name]) for name in names)
        inflections = frozenset(name for name in names if len(self._forms[name]) >= _PRODUCTIVE * widest)
        lexemes = self._lexemes(self._builder.labels[head.rule], inflections, absorption.part_of_speech)
        words = self._absorbed[self._slot(absorption)]
        senses = [word for word in words if word in lexemes]
        if not senses:
            return None
        [word] = random.choices(senses, [self._uses[words[each]] ** 0.7 for each in senses])
        lexeme = random.choice(lexemes[word])
        copy = Copy(example, self._finder)
        for place, text, rule in (
            (absorption.head, lexeme.form, lexeme.rule),
            (absorption.absorbed, word, words[word]),
        ):
            leaf = copy.steps[place]
            labels = {each.label: lexeme.predicate for each in leaf.predicates}
            copy.put_word(leaf, text.capitalize() if leaf.text.istitle() else text, rule, labels)
            leaf.chain = ""
        return copy
