"""Model-made sentences that show rare constructions more often, and with other words around them."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cache
from random import Random
from typing import NamedTuple

from scorers.training.copies import Copy, RuleFinder
from scorers.training.examples import Example
from scorers.training.targets import TargetBuilder

_LEAST_USES = 3
"""A construction that is rarer may be an annotator's slip."""
_FLATTENING = 0.15
"""A construction is drawn in proportion to this power of its count."""
_LONGEST_DONOR, _LONGEST_PHRASE = 14, 6
"""In tokens: a sentence that lends its phrases, and such a phrase."""
_SWAPPED = 0.35
"""The chance that a phrase is replaced."""


class Site(NamedTuple):
    """A step of an example, by its place."""

    example: Example
    place: int


def draw_short(sites: Sequence[Site], number: int, random: Random) -> list[Site]:
    """Draw sites, with a strong preference for short sentences: they are cheap, and show one thing at a time."""
    return random.choices(sites, [(4 + len(each.example.tokens)) ** -3 for each in sites], k=number)


def rare_sites(builder: TargetBuilder, examples: Sequence[Example], number: int, random: Random) -> list[Site]:
    """Draw uses of constructions, so that a rare one comes nearly as often as a common one.

    A construction is a rule of the treebank's own trees, a word's graph less the predicates that are named for words,
    or the pattern of a predicate's roles.
    """
    rules, naming = builder.tables.grammar.rules, builder.naming

    @cache
    def of_step(number: int, chain: str) -> list[Hashable]:
        if builder.arities[number]:
            return [*chain.split()]
        abstract = sorted(edge.label for edge in rules[number].edges if not naming.is_surface(edge.label))
        return [*chain.split()[1:], (*abstract,) if rules[number].edges else (None, rules[number].text)]

    sites = defaultdict(list)
    for example in examples:
        found = {each: at for at, step in enumerate(example.steps) for each in of_step(step.rule, step.chain)}
        places = {(step.start, step.end): at for at, step in enumerate(example.steps[:-1])}
        for (label, start, end, _), pattern in zip(example.predicates, _role_patterns(example), strict=True):
            if named := naming.split(label):
                found[named.part_of_speech, pattern] = places[start, end]
        for construction, place in found.items():
            sites[construction].append(Site(example, place))
    common = [own for own in sites.values() if len(own) >= _LEAST_USES]
    scale = number / (sum(len(own) ** _FLATTENING for own in common) or 1)
    return [
        s for own in common for s in draw_short(own, int(scale * len(own) ** _FLATTENING + random.random()), random)
    ]


def _role_patterns(example: Example) -> Iterator[Hashable]:
    """Yield each predicate's roles, and those of its arguments that one of the others shares, as under control."""
    roles: list[dict[int, str]] = [{} for _ in example.predicates]
    for source, label, target in example.roles:
        roles[source][target] = label.partition("/")[0]
    for own in roles:
        shared = ((own[node], own[other], roles[other][node]) for other in own for node in roles[other] if node in own)
        yield frozenset(own.values()), frozenset(shared)


class PhraseSwapper:
    """Replaces phrases with others of the treebank that have the same label, and the same place in their graphs."""

    def __init__(self, builder: TargetBuilder, finder: RuleFinder, examples: Sequence[Example]) -> None:
        self._builder, self._finder = builder, finder
        self._class, self._is_fixed = cache(self._word_class), cache(self._is_function_word)
        donors: dict[Hashable, dict[Hashable, tuple[Site, int]]] = defaultdict(dict)
        for example in examples:
            for place, head, frame in self._phrases(example) if len(example.tokens) <= _LONGEST_DONOR else ():
                _, start, end, _ = example.steps[place]
                if end - start <= _LONGEST_PHRASE:
                    donors[frame][tuple(token.text for token in example.tokens[start:end])] = Site(example, place), head
        self._donors = {frame: list(own.values()) for frame, own in donors.items()}

    def _word_class(self, label: str) -> str:
        named = self._builder.naming.split(label)
        return named.part_of_speech if named else label

    def _is_function_word(self, number: int) -> bool:
        """Whether a rule is for a word that has neither a constant nor a predicate named for it."""
        rule, is_surface = self._finder.rules[number], self._builder.naming.is_surface
        return rule.is_lexical and not any(edge.constant or is_surface(edge.label) for edge in rule.edges)

    def _phrases(self, example: Example) -> Iterator[tuple[int, int, Hashable]]:
        """Yield the steps that need nothing from outside, as noun phrases and clauses do; each with head and frame.

        The frame holds all that the rest of the sentence depends on: the head's class, properties and users, and the
        function words, marks and spaces at the two ends.
        """
        predicates, tokens = example.predicates, example.tokens
        fixed = {start: tokens[start].text for rule, start, _, _ in example.steps if self._is_fixed(rule)}
        joined = {at for at, token in enumerate(tokens) if token.glued and token.text[0].isalnum()}
        pointers = [(-1, "top", example.top), (-1, "index", example.event)]
        for place, (rule, start, end, chain) in enumerate(example.steps[:-2]):
            if self._finder.rules[rule].rank != 1:
                continue
            inside = [*(start <= each.start and each.end <= end for each in predicates), False]
            crossing = [role for role in (*example.roles, *pointers) if inside[role[0]] != inside[role[2]]]
            heads = {target for _, _, target in crossing}
            if len(heads) == 1 and inside[head := heads.pop()]:
                users = frozenset((at >= 0 and self._class(predicates[at].label), role) for at, role, _ in crossing)
                names = chain.split()[-1:] if self._builder.arities[rule] else chain.split()[1:]
                ends = (start == 0, tokens[start].glued, end in joined, fixed.get(start), fixed.get(end - 1))
                label, _, _, properties = predicates[head]
                yield place, head, (self._builder.labels[rule], self._class(label), properties, users, *ends, *names)

    def swapped(self, site: Site, random: Random) -> Copy:
        """Return a copy in which some phrases are replaced, but none that holds the site."""
        example, copy = site.example, Copy(site.example, self._finder)
        kept, reached = example.steps[site.place], len(example.tokens)
        for place, head, frame in reversed(list(self._phrases(example))):
            _, start, end, _ = example.steps[place]
            holds_site = start <= kept.start and kept.end <= end
            if end <= reached and not holds_site and frame in self._donors and random.random() < _SWAPPED:
                donor, donor_head = random.choice(self._donors[frame])
                copy.put_phrase(place, head, Copy(donor.example, self._finder), donor.place, donor_head)
                reached = start
        return copy
