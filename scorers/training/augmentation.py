"""Changed copies of gold sentences that keep their analysis: what a treebank of edited prose cannot teach.

A copy begins in one of four ways: as a short sentence; with a rare construction; with another particle verb; or with a
substitution from the table of its language, such as `u` for `you`. Any of them may then be written as people type:
without capitals, commas or a stop.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from random import Random

import regex

from grammar_io.languages import language_with
from hrg.extraction.substitutions import replaced_meaning, substituted
from hrg.text.language import Substitution
from hrg.text.tokens import join
from scorers.training.constructions import PhraseSwapper, Site, draw_short, rare_sites
from scorers.training.copies import CopiedStep, Copy, RuleFinder
from scorers.training.examples import Example
from scorers.training.particles import ParticleSwapper
from scorers.training.targets import TargetBuilder

_LONGEST = 30
"""Tokens, in a sentence that is copied."""
_SHORT, _RARE, _PARTICLES, _SUBSTITUTED = 0.18, 0.3, 0.14, 0.38
"""The share of the copies that begin in each way."""
_TYPED = 0.4
"""The share of the copies that are written as people type, besides all that begin as short sentences."""
_NO_STOP, _NO_COMMAS, _NO_CAPITALS, _NO_FIRST_CAPITAL, _RESPELLED = 0.7, 0.3, 0.5, 0.3, 0.1
"""The chance of each change in such a copy; for the last, of each word."""


def made_examples(builder: TargetBuilder, examples: Sequence[Example], number: int, seed: int) -> list[Example]:
    """Return about `number` changed copies of a treebank's examples, or fewer if it has little to change."""
    usable = [each for each in examples if len(each.tokens) <= _LONGEST]
    return list(_Augmenter(builder, usable, Random(seed)).examples(number)) if usable and number else []


class _Augmenter:
    def __init__(self, builder: TargetBuilder, examples: Sequence[Example], random: Random) -> None:
        self._builder, self._examples, self._random = builder, examples, random
        self._finder = RuleFinder(builder.tables)
        self._phrases = PhraseSwapper(builder, self._finder, examples)
        self._language = language_with(builder.lexicon.weight)
        self._substitutions = cache(self._substitutions_of)
        self._stops: dict[str, Counter[str]] = defaultdict(Counter)
        """By the first word of a sentence, its last tokens."""
        for example in examples:
            self._stops[example.tokens[0].text.lower()][example.tokens[-1].text] += 1
        [(self._usual_stop, _)] = Counter(example.tokens[-1].text for example in examples).most_common(1)

    def examples(self, number: int) -> Iterator[Example]:
        random, whole = self._random, [Site(example, -1) for example in self._examples]
        for site in draw_short(whole, int(_SHORT * number), random):
            yield self._typed(self._phrases.swapped(site, random)).example()
        for copy in self._begun(number):
            yield (self._typed(copy) if random.random() < _TYPED else copy).example()

    def _begun(self, number: int) -> Iterator[Copy]:
        builder, examples, random = self._builder, self._examples, self._random
        for site in rare_sites(builder, examples, int(_RARE * number), random):
            yield self._phrases.swapped(site, random)
        yield from ParticleSwapper(builder, self._finder, examples).copies(int(_PARTICLES * number), random)
        sites = self._substitution_sites()
        scale = _SUBSTITUTED * number / (sum(each.weight for each in self._language.substitutions) or 1)
        for substitution, own in sites.items():
            for site in draw_short(own, int(scale * substitution.weight + random.random()), random):
                copy = self._phrases.swapped(site, random)
                if self._substitute(copy, copy.steps[site.place], substitution):
                    yield copy

    def _substitutions_of(self, number: int) -> list[Substitution]:
        rule, table = self._finder.rules[number], (each for each in self._language.substitutions if not each.properties)
        return [each for each in table if replaced_meaning(rule, each) is not None] if rule.text else []

    def _substitution_sites(self) -> dict[Substitution, list[Site]]:
        sites = defaultdict(list)
        for example in self._examples:
            for place, (rule, start, end, _) in enumerate(example.steps):
                for each in self._substitutions(rule):
                    if _fits(each, example, start, end):
                        sites[each].append(Site(example, place))
        return sites

    def _substitute(self, copy: Copy, leaf: CopiedStep, substitution: Substitution) -> bool:
        random, rule, word = self._random, self._finder.rules[leaf.rule], leaf.text
        form = random.choice(list(substitution.forms))
        text = form.format(word.lower())
        text = text.capitalize() if word.istitle() and text.islower() else text
        number = self._finder.find(substituted(rule, substitution, form), text)
        if number is None:
            return False
        if substitution.is_added:
            if (second := copy.repeat_mark(leaf)) is None:
                return False
            leaf, stop = (second, leaf) if random.random() < 0.9 else (leaf, second)
        meaning, new = replaced_meaning(rule, substitution), substitution.forms[form]
        copy.put_word(leaf, text, number, {meaning: new} if meaning and new else {})
        leaves = copy.root.leaves
        following = leaves[leaves.index(leaf) + 1 :][:1]
        for chance, steps in ((substitution.joins_left, [leaf]), (substitution.joins_right, following)):
            for step in steps if chance is not None else ():
                step.glue(random.random() < (chance or 0))
        if substitution.is_added and random.random() < _NO_STOP:
            self._drop_stop(copy, stop)
        return True

    def _drop_stop(self, copy: Copy, stop: CopiedStep) -> None:
        """A question mark stays unless the sentence's first word mostly has one, since it may be the only sign."""
        stops = self._stops[copy.root.leaves[0].tokens[0].text.lower()]
        if stop.text in (self._usual_stop, "!") or stops[stop.text] > stops[self._usual_stop]:
            copy.drop_mark(stop)

    def _typed(self, copy: Copy) -> Copy:
        random, leaves = self._random, copy.root.leaves
        for leaf in leaves:
            spellings = [each for each in self._substitutions(leaf.rule) if each.is_spelling and not each.after]
            if spellings and random.random() < _RESPELLED:
                self._substitute(copy, leaf, random.choice(spellings))
        if random.random() < _NO_STOP and self._finder.rules[leaves[-1].rule].text:
            self._drop_stop(copy, leaves[-1])
        if random.random() < _NO_COMMAS:
            for leaf in leaves:
                if leaf.text == ",":
                    copy.drop_mark(leaf)
        chance = random.random()
        for leaf in leaves if chance < _NO_CAPITALS else leaves[: int(chance < _NO_CAPITALS + _NO_FIRST_CAPITAL)]:
            leaf.tokens = [
                each._replace(text=each.text.lower()) if each.text.istitle() else each for each in leaf.tokens
            ]
        return copy


def _fits(substitution: Substitution, example: Example, start: int, end: int) -> bool:
    """Whether the text on the two sides of some tokens is what a substitution asks for."""
    if substitution.after and not regex.search(f"(?:{substitution.after})$", join(example.tokens[:start])):
        return False
    following = "".join(each.text if each.glued else f" {each.text}" for each in example.tokens[end : end + 3])
    return not substitution.before or regex.match(substitution.before, following) is not None
