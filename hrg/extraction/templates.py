"""Lexical rules without their word: what carries over to unseen words and forms."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import attrs
import regex

from hrg import spelling
from hrg.frameworks import Framework
from hrg.frameworks.naming import SurfacePredicate
from hrg.grammar import Rule, Template, as_stem, has_placeholder, main_predicate, without_properties
from hrg.text import forms, words

_SMALL_VOCABULARY = 2000
_LEMMAS_OF_A_CHANGE = 4
"""How many lemmas must show a change of spelling. In a small vocabulary two are enough."""
_RARE_SHAPE = 5
_JOINED_DISCOUNT = 0.01
"""`Smith.` is far more often two leaves than one, but only leaves are counted."""
_RUN_DISCOUNT = 0.03
"""Most runs of one script are several words, or a part of one."""


class LexicalFrame(NamedTuple):
    """A lexical rule with placeholders for all that comes from the spelling of its word."""

    rule: Rule
    by_lemma: bool
    by_text: bool
    ending: str = ""
    replacement: str = ""


def frame(rule: Rule, framework: Framework) -> LexicalFrame:
    """Return the frame of a rule for one word, or of a template."""
    symbol = rule.symbols[0]
    edges = list(rule.edges)
    change = symbol if isinstance(symbol, Template) else Template()
    if (text := rule.text) and (main := named_predicate(rule, framework)):
        place, found = main
        copied = found.is_unknown and found.lemma == as_stem(text)
        edges[place] = edges[place]._replace(label=found.with_lemma("{lower}" if copied else "{lemma}"))
        change = Template() if copied else spelling.change(text, found.lemma) or Template(forms.FORM, text, found.lemma)
    written = "".join(edge.label + (edge.constant or "") for edge in edges)
    by_text = "{text}" in written or "{lower}" in written
    return LexicalFrame(
        rule.with_edges(edges, [Template()]), "{lemma}" in written, by_text, change.ending, change.replacement
    )


@lru_cache(maxsize=1 << 15)
def named_predicate(rule: Rule, framework: Framework) -> tuple[int, SurfacePredicate] | None:
    """Return the place and the parts of the main one among a rule's predicates that are named for words."""
    named = {edge: found for edge in rule.edges if (found := framework.naming.split(edge.label))}
    main = main_predicate(named, rule.text, framework)
    return None if main is None else (rule.edges.index(main), named[main])


def has_own_content(rule: Rule, framework: Framework) -> bool:
    """Whether a template adds a constant, or a predicate named for a word, that does not come from its own word."""
    own = (edge for edge in rule.edges if not has_placeholder(edge))
    return any(edge.constant or framework.naming.is_surface(edge.label) for edge in own)


class WordUse(NamedTuple):
    """A lexical rule of a treebank, with its usual properties, as used for words of one shape."""

    rule: Rule
    shape: str
    times: int
    text: str
    predicate: SurfacePredicate | None
    """The main one, unless it is that of an unknown word."""
    change: Template | None
    """What makes that predicate's lemma of the word."""


class SeenWords:
    """The lexical rules of a treebank, and what they show of its spelling."""

    def __init__(
        self, counts: Mapping[tuple[Rule, str], int], variants: Mapping[Rule, Rule], framework: Framework
    ) -> None:
        """`counts` is by rule and shape of word, and `variants` gives each rule with its usual properties."""
        self.framework = framework
        self.uses: list[WordUse] = []
        self.totals: Counter[str] = Counter()
        for (rule, shape), count in counts.items():
            text, main = rule.text, named_predicate(rule, framework)
            predicate = main[1] if main and not main[1].is_unknown else None
            change = predicate and spelling.change(text, predicate.lemma)
            self.uses.append(WordUse(variants[rule], shape, count, text, predicate, change))
            self.totals[text] += count
        self.is_small = len(self.totals) < _SMALL_VOCABULARY

    @cached_property
    def changes(self) -> set[Template]:
        """The changes of spelling that generalise."""
        return self._productive(self.uses)

    @cached_property
    def _changes_by_category(self) -> dict[str, set[Template]]:
        uses = defaultdict(list)
        for use in self.uses:
            if use.predicate:
                uses[use.predicate.part_of_speech].append(use)
        return {category: self._productive(own) for category, own in uses.items()}

    def _productive(self, uses: Iterable[WordUse]) -> set[Template]:
        pairs = ((use.change, use.predicate.lemma) for use in uses if use.predicate)
        return spelling.productive(pairs, 2 if self.is_small else _LEMMAS_OF_A_CHANGE)

    def matching(self, template: Template) -> int:
        """Count the words that a template matches."""
        own = "" if template.is_one_word else template.ending.lower()
        piece, ending = max(forms.STEM.split(own)[::2], key=len), forms.affixes(own)[1]
        return sum(map(template.matches, [text for text in self.totals if piece in text and text.endswith(ending)]))

    def is_regular(self, change: Template | None, part_of_speech: str) -> bool:
        """Whether a change generalises within a part of speech: *shown* is no reason to take *heron* for a hero."""
        if self.is_small:
            return change in self.changes
        return change in self._changes_by_category.get(part_of_speech, ())


class Share(NamedTuple):
    """What one word gives to the weight of a template."""

    template: Rule
    text: str
    weight: float


def lemma_shares(vocabulary: SeenWords) -> Iterable[Share]:
    """Yield the shares of the templates that guess a lemma from any word with the right affixes."""
    matching = {change: vocabulary.matching(change) for change in vocabulary.changes}
    for use in vocabulary.uses:
        if use.change is not None and matching.get(use.change):
            template = attrs.evolve(frame(use.rule, vocabulary.framework).rule, symbols=(use.change,))
            yield Share(template, use.text, use.times / vocabulary.totals[use.text] / matching[use.change])


def shape_shares(vocabulary: SeenWords) -> Iterable[Share]:
    """Yield the shares of the templates that copy any word of a shape: names, numbers and unknown words."""
    of_shape = defaultdict(set)
    for use in vocabulary.uses:
        of_shape[use.shape].add(use.text)
    for use in vocabulary.uses:
        if use.predicate or not (found := frame(use.rule, vocabulary.framework)).by_text or found.by_lemma:
            continue
        if has_own_content(found.rule, vocabulary.framework) and use.shape.isalpha():
            continue
        matches: dict[str, float] = {}
        joined = not regex.fullmatch(r"[Xxd]+|d[-.,:/ d]*d[Xx]*", use.shape)
        if " x" not in use.shape.lower():
            matches[use.shape] = len(of_shape[use.shape]) / (_JOINED_DISCOUNT if joined else 1)
        if len(of_shape[use.shape]) < _RARE_SHAPE:
            matches[words.ANY] = len(vocabulary.totals)
        for shape, matching in matches.items():
            template = attrs.evolve(found.rule, symbols=(Template(shape),))
            yield Share(template, use.text, use.times / vocabulary.totals[use.text] / matching)


def script_shares(vocabulary: SeenWords) -> Iterable[Share]:
    """Yield the shares of the templates for unknown words in scripts without spaces, if lemmas are transliterated.

    A word that was seen once stands for those never seen. Where its script changes, its last character is an ending.
    """

    def symbol(text: str) -> Template:
        shape = words.scripts(text)
        ending = text[-1] if "+" in shape else ""
        return Template(shape, ending, ending)

    matching = Counter(map(symbol, vocabulary.totals))
    for use in vocabulary.uses:
        if use.change or vocabulary.totals[use.text] > 1 or not (found := symbol(use.text)).shape:
            continue
        edges = [edge._replace(constant="{text}") if edge.constant else edge for edge in use.rule.edges]
        if use.predicate and (main := named_predicate(use.rule, vocabulary.framework)):
            label = vocabulary.framework.naming.unknown.format(word="{lower}", pos=use.predicate.part_of_speech)
            edges[main[0]] = edges[main[0]]._replace(label=label)
        if any(map(has_placeholder, edges)):
            yield Share(use.rule.with_edges(edges, [found]), use.text, _RUN_DISCOUNT / matching[found])


def generalise(shares: Iterable[Share], vocabulary: SeenWords) -> Sequence[Rule]:
    """Return the templates that two words show; in a small vocabulary, also plain ones that one word shows.

    A template's weight is its share of the uses of an average word that it matches, so that it stands on the same
    scale as the counts of other rules.
    """
    weights: dict[Rule, float] = defaultdict(float)
    support = defaultdict(set)
    variants: dict[Rule, Counter[Rule]] = defaultdict(Counter)
    for template, text, weight in shares:
        key = without_properties(template)
        weights[key] += weight
        support[key].add(text)
        variants[key][template] += 1
    return [
        weighted(variants[key].most_common(1)[0][0], weight)
        for key, weight in weights.items()
        if len(support[key]) > 1 or (vocabulary.is_small and not has_own_content(key, vocabulary.framework))
    ]


def weighted(template: Rule, weight: float) -> Rule:
    """Return a template with a weight that is short to write."""
    return attrs.evolve(template, weight=float(f"{weight:.3g}"))
