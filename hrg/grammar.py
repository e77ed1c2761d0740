"""Rules and grammars, synchronous or for graphs alone (§2)."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

import attrs
import regex

from hrg.canonical import numbering, sort_edges
from hrg.errors import GrammarError, check_choice
from hrg.frameworks import FRAMEWORKS, Framework, GraphKind
from hrg.frameworks.semi import SemI
from hrg.hypergraph import VARIABLE_TYPE, Edge, Hypergraph, Properties
from hrg.morphology import Morphology
from hrg.policy import EXTRACTED, HAND_WRITTEN, Policy
from hrg.spelling import Template as Template
from hrg.spelling import shared
from hrg.text.tokens import Tokenizer

HEAVIEST = 1e300
"""The highest weight of a rule, so that sums of weights stay finite."""
PLACEHOLDER = re.compile(r"\{(?:cased|lemma|lower|text)\}")
_UNSAFE_IN_PREDICATES = regex.compile(r"""[\s"'<>()\[\]{}:;,|\\~#^]""")


def as_stem(text: str) -> str:
    """Return `text` as it may stand in a predicate: lower case, with `+` for what would end the name."""
    return text.lower() if text.isalnum() else _UNSAFE_IN_PREDICATES.sub("+", text.lower())


def has_placeholder(edge: Edge) -> bool:
    written = edge.label + (edge.constant or "")
    return "{" in written and PLACEHOLDER.search(written) is not None


def fill(pattern: str, text: str, lemma: str) -> str:
    """Fill the placeholders of a label."""
    if "{" not in pattern:
        return pattern
    stem = as_stem(text)
    filled = pattern.replace("{lemma}", as_stem(lemma)).replace("{lower}", stem).replace("{text}", stem)
    return filled.replace("{cased}", text)


def fill_edge(edge: Edge, text: str, lemma: str) -> Edge:
    """Fill the placeholders of an edge. A label keeps the case and punctuation of `{cased}`, but not of `{text}`."""
    label, nodes, constant, *rest = edge
    if constant is not None and "{" in constant:
        values = {"{text}": text, "{cased}": text, "{lower}": text.lower(), "{lemma}": lemma}
        constant = values.get(constant) or PLACEHOLDER.sub(lambda match: values[match[0]], constant)
    elif "{" not in label:
        return edge
    return tuple.__new__(Edge, (fill(label, text, lemma), nodes, constant, *rest))


Labels = Literal["coarse", "fine", "none"]
Style = Literal["construction", "lexicalized"]
Trees = Literal["gold", "learned", "fuzzy"]


class Label(NamedTuple):
    """A nonterminal symbol: its name and its rank."""

    name: str
    rank: int

    def __str__(self) -> str:
        return f"{self.name}/{self.rank}"


class Nonterminal(NamedTuple):
    """A nonterminal on the string side of a rule, with the nodes that its hyperedge attaches to."""

    name: str
    nodes: tuple[int, ...] = ()

    @property
    def label(self) -> Label:
        return Label(self.name, len(self.nodes))


class Word(NamedTuple):
    """Quoted text, matched in any letter case."""

    text: str


Symbol = Nonterminal | Word | Template


STATE_MARK = "⟦"
"""In a grammar whose features are compiled away, what follows the author's name for a nonterminal."""


def written_name(name: str) -> str:
    """Return the author's name for a nonterminal."""
    return name.partition(STATE_MARK)[0]


class Origin(NamedTuple):
    """Where a rule was written, and how. The alternatives of one piece of shorthand share theirs."""

    file: str
    line: int
    text: str
    row: str = ""
    """The file and line of the table's row that filled it."""
    weighted_row: bool = False
    """Whether that row has its own weight."""

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line} with {self.row}" if self.row else f"{self.file}:{self.line}"


@lru_cache(maxsize=1 << 12)
def _canonical_edges(fixed: tuple[int, ...], edges: tuple[Edge, ...]) -> tuple[dict[int, int], tuple[Edge, ...]]:
    """Return each node's number, and the edges on those numbers. Many rules have the same edges."""
    number = numbering([node for edge in edges for node in edge.nodes], edges, fixed)
    return number, sort_edges([edge.moved(number) for edge in edges])


@attrs.frozen(cache_hash=True)
class Rule:
    """`name(0 … rank - 1) -> symbols { edges }`. Make rules with `Rule.of`, so that isomorphic ones are equal."""

    name: str
    rank: int
    symbols: tuple[Symbol, ...]
    edges: tuple[Edge, ...]
    size: int
    """The number of nodes."""
    weight: float = attrs.field(default=1.0, eq=False)
    features: tuple[Properties, ...] = ()
    """Those of the left side, and then of each nonterminal; empty if none has any."""
    origin: Origin | None = attrs.field(default=None, eq=False, repr=False)

    @classmethod
    def of(
        cls,
        name: str,
        external: Sequence[int],
        symbols: Sequence[Symbol],
        edges: Sequence[Edge],
        weight: float = 1.0,
        *,
        features: Sequence[Properties] = (),
        origin: Origin | None = None,
    ) -> "Rule":
        """Return the canonical rule; nodes may be any integers."""
        if len(set(external)) != len(external):
            raise GrammarError(f"{name} lists an external node twice")
        if not 0 <= weight <= HEAVIEST:
            raise GrammarError(f"a weight must be a number from 0 to the limit of {HEAVIEST:g}, not {weight}")
        if len(symbols) > 1 and any(isinstance(symbol, Template) for symbol in symbols):
            raise GrammarError("a template must be the only symbol on the string side of its rule")
        fixed = [*external, *[node for symbol in symbols if type(symbol) is Nonterminal for node in symbol.nodes]]
        number, body = _canonical_edges(tuple(fixed), tuple(edges))
        moved = [
            Nonterminal(symbol.name, tuple(map(number.__getitem__, symbol.nodes)))
            if type(symbol) is Nonterminal
            else symbol
            for symbol in symbols
        ]
        kept = tuple([tuple(sorted(own)) for own in features]) if any(features) else ()
        return cls(name, len(external), tuple(moved), body, len(number), weight, kept, origin)

    @property
    def label(self) -> Label:
        return tuple.__new__(Label, (self.name, self.rank))

    @cached_property
    def nonterminals(self) -> tuple[Nonterminal, ...]:
        return tuple([symbol for symbol in self.symbols if type(symbol) is Nonterminal])

    @cached_property
    def has_placeholders(self) -> bool:
        return any(map(has_placeholder, self.edges))

    @property
    def is_lexical(self) -> bool:
        """Whether the string side has words and nothing else."""
        return bool(self.symbols) and Nonterminal not in map(type, self.symbols)

    @property
    def text(self) -> str:
        """The word of a lexical rule; nothing for a template that matches many."""
        first = self.symbols[0] if self.symbols else None
        if isinstance(first, Template):
            return first.ending if first.is_one_word else ""
        return first.text if isinstance(first, Word) else ""

    @property
    def graph(self) -> Hypergraph:
        """The graph side: the nonterminal hyperedges in order, then the terminal edges."""
        hyperedges = (Edge(name, nodes, nonterminal=True) for name, nodes in self.nonterminals)
        return Hypergraph(self.size, (*hyperedges, *self.edges), tuple(range(self.rank)))

    def with_edges(self, edges: Iterable[Edge], symbols: Sequence[Symbol] | None = None) -> "Rule":
        """Return the canonical rule that has other edges, and perhaps other symbols, on these nodes."""
        kept = self.symbols if symbols is None else symbols
        return Rule.of(self.name, range(self.rank), kept, list(edges), self.weight, features=self.features)

    def edges_for(self, text: str) -> Sequence[Edge]:
        """Return the terminal edges, with their placeholders filled for a use of the rule over `text`."""
        first = self.symbols[0] if self.symbols else None
        lemma = first.lemma(text) if isinstance(first, Template) else text.lower()
        return [fill_edge(edge, text, lemma) for edge in self.edges]


@attrs.frozen
class Recipe:
    """How a grammar is extracted from a treebank."""

    labels: Labels = "coarse"
    style: Style = "construction"
    trees: Trees = "gold"
    seed: int = 0
    marked: tuple[str, ...] = attrs.field(default=(), converter=tuple[str, ...], eq=False, repr=False, kw_only=True)
    """The lexical entries that labels name. If there are none, extraction chooses them."""

    def __attrs_post_init__(self) -> None:
        for name, choices in (("labels", Labels), ("style", Style), ("trees", Trees)):
            check_choice(name, getattr(self, name), choices)


@attrs.frozen
class Settings:
    """All that a grammar says besides its rules."""

    start: str
    start_rank: int | None = None
    """`None` lets the start symbol have any rank."""
    graph: GraphKind | None = None
    fallback: bool = False
    """Whether parsing may go on, with made-up rules, where the grammar has none."""
    recipe: Recipe | None = None
    tokenizer: Tokenizer = attrs.field(factory=Tokenizer)
    semi: SemI | None = None
    """The predicates that exist. A template gives no other, but for those of unknown words."""
    morphology: Morphology = attrs.field(factory=Morphology, repr=False)
    repeatable: tuple[str, ...] = attrs.field(default=(), converter=tuple[str, ...])
    """Roles that one node may have several of, besides those that its kind of graph allows."""
    output: tuple[str, ...] = attrs.field(default=(), converter=tuple[str, ...])
    """The format that graphs are written in, if not the usual one of their kind, and perhaps a dialect of it."""

    @property
    def framework(self) -> Framework:
        return _with_repeatable(self.graph, self.repeatable) if self.repeatable else FRAMEWORKS[self.graph]

    @property
    def policy(self) -> Policy:
        return EXTRACTED if self.recipe else HAND_WRITTEN

    def is_start(self, label: Label) -> bool:
        return label.name == self.start and self.start_rank in (None, label.rank)


@lru_cache(maxsize=16)
def _with_repeatable(kind: GraphKind | None, roles: tuple[str, ...]) -> Framework:
    return attrs.evolve(FRAMEWORKS[kind], repeatable=FRAMEWORKS[kind].repeatable.union(roles))


@attrs.frozen
class Grammar:
    """An SHRG or, if no rule has a word, a plain HRG."""

    rules: Sequence[Rule]
    settings: Settings
    written: "Grammar | None" = attrs.field(default=None, repr=False)
    """The author's grammar, if this is that one with its features compiled away."""
    sources: Sequence[int] = attrs.field(default=(), eq=False, repr=False)
    """For each rule, its number in `written`."""

    @property
    def as_written(self) -> "Grammar":
        return self.written or self

    @cached_property
    def is_synchronous(self) -> bool:
        rules = reversed(self.rules)  # A model's rules are unpacked as they are read, and its words come last.
        return any(not isinstance(symbol, Nonterminal) for rule in rules for symbol in rule.symbols)

    @cached_property
    def label_totals(self) -> dict[Label, float]:
        """The weight of all the rules of each nonterminal that has any. Features do not divide it."""
        if self.written:
            totals, labels = self.written.label_totals, dict.fromkeys(rule.label for rule in self.rules if rule.weight)
            return {label: totals[Label(written_name(label.name), label.rank)] for label in labels}
        rules = list(self.rules)  # Stored rules are decoded at each pass.
        return label_totals([rule.label for rule in rules], [rule.weight for rule in rules])

    @cached_property
    def log_probabilities(self) -> list[float]:
        """Of each rule, given its nonterminal."""
        if self.written:
            return [self.written.log_probabilities[number] for number in self.sources]
        return log_probabilities([rule.label for rule in self.rules], [rule.weight for rule in self.rules])


def main_predicate(edges: Iterable[Edge], text: str, framework: Framework) -> Edge | None:
    """Return the predicate that a word is mainly about, among the edges of its rule.

    That is the one which a template fills; else the one whose lemma is most like `text`; else a constant; else an
    instance, as `pron` is beside its quantifier.
    """

    def rank(edge: Edge) -> tuple[bool, int, bool, bool, bool]:
        named = framework.naming.split(edge.label) if framework.is_predicate(edge) else None
        is_prefix = framework.naming.prefix(edge.label)
        likeness = 0 if named is None else 1 if is_prefix else 2 + len(shared(as_stem(text), named.lemma))
        sort = () if named else edge.properties
        is_instance = (VARIABLE_TYPE, framework.bound_sort) in sort
        return has_placeholder(edge), likeness, edge.constant is not None, is_instance, bool(sort)

    predicates = [edge for edge in edges if len(edge.nodes) == 1]
    if len(predicates) > 1:  # Most often just one is about the word, and ranking is slow.
        wordlike = [e for e in predicates if has_placeholder(e) or framework.naming.is_surface(e.label)]
        predicates = wordlike if len(wordlike) == 1 and framework.is_predicate(wordlike[0]) else predicates
    return max(predicates, key=rank) if len(predicates) > 1 else next(iter(predicates), None)


def lexeme(rule: Rule, framework: Framework) -> str:
    """Return the label of a lexical rule's main predicate, with its constant; a template's has placeholders."""
    return lexeme_of(main_predicate(rule.edges, rule.text, framework), rule.symbols[0])


def lexeme_of(main: Edge | None, symbol: Symbol) -> str:
    """Return what `lexeme` does, from the main predicate and the rule's word."""
    if main is None:
        return ""
    written = main.label if main.constant is None else f"{main.label}({main.constant})"
    return fill(written, symbol.text, symbol.text).lower() if isinstance(symbol, Word) else written


def without_properties(rule: Rule) -> Rule:
    """Return what extraction counts as one rule, whatever its tense or number."""
    if not any(edge.properties for edge in rule.edges):
        return rule
    bare = [edge.with_properties(()) for edge in rule.edges]
    if rule.size > rule.rank + 1 or len({edge.nodes for edge in bare}) < len(bare):  # Else no order can change.
        return rule.with_edges(bare)
    return Rule(rule.name, rule.rank, rule.symbols, tuple(bare), rule.size, rule.weight, rule.features)


def label_totals(labels: Iterable[Label], weights: Iterable[float]) -> dict[Label, float]:
    """Add up the weights of the rules of each nonterminal that has any weight."""
    totals: dict[Label, float] = defaultdict(float)
    for label, weight in zip(labels, weights, strict=True):
        if weight:
            totals[label] += weight
    return dict(totals)


def log_probabilities(labels: Sequence[Label], weights: Sequence[float]) -> list[float]:
    """Normalise the weights of the rules of each nonterminal."""
    totals = label_totals(labels, weights)
    pairs = zip(labels, weights, strict=True)
    return [math.log(weight) - math.log(totals[label]) if weight else -math.inf for label, weight in pairs]
