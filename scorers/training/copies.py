"""A copy of a training example whose words and phrases can be changed, while its analysis stays right.

Each change looks up the rules that the changed derivation needs. If the grammar lacks one, nothing is changed.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import groupby

import attrs

from hrg.compiled.lexicon import Lexicon
from hrg.compiled.tables import Tables, numbered
from hrg.grammar import Nonterminal, Rule, Word
from hrg.text.tokens import Token, join
from hrg.traversal import pop_last, postorder
from scorers.training.examples import Example, GoldPredicate, GoldRole, GoldStep

_PLACE_NAME = re.compile(r".*\.\d")
"""The label of a word to which no unary rule applies, as `hrg.extraction.trees.condense` makes it."""


class RuleFinder:
    """Finds the grammar's rule that builds the same graph as a given one, over the same labels or word."""

    def __init__(self, tables: Tables) -> None:
        self.rules = tables.grammar.rules
        self.arities = [len(rule.nonterminals) for rule in self.rules]
        self.tokenize = cache(tables.grammar.settings.tokenizer)
        self._lexicon, self._labels = Lexicon.of(tables), numbered(tables.labels)
        self._phrasal: dict[object, list[int]] = defaultdict(list)
        for number, rule in enumerate(self.rules):
            if self.arities[number]:
                self._phrasal[rule.label, *(child.label for child in rule.nonterminals)].append(number)
        self.find, self._graph = cache(self._find), cache(lambda number, text: _bare(self.rules[number], text))

    def _find(self, rule: Rule, text: str = "") -> int | None:
        candidates: Sequence[int] = ()
        if rule.nonterminals:
            candidates = self._phrasal.get((rule.label, *(child.label for child in rule.nonterminals)), ())
        elif rule.label in self._labels:
            entries = self._lexicon.entries(text, len(self.tokenize(text)) == 1)
            candidates = self._lexicon.rules(entries, self._labels[rule.label])
        wanted = _bare(rule, text)
        fitting = (number for number in candidates if len(self.rules[number].edges) == len(rule.edges))
        return next((number for number in fitting if self._graph(number, text) == wanted), None)


def _bare(rule: Rule, text: str) -> Rule:
    """Return what a rule builds over some text, without properties."""
    edges = (edge._replace(properties=()) for edge in rule.edges_for(text))
    return rule.with_edges(edges, rule.nonterminals or [Word("")])


@attrs.define(eq=False)
class CopiedPredicate:
    label: str
    properties: str


@attrs.define(eq=False)
class CopiedStep:
    """A step of the derivation. Only a leaf has tokens."""

    rule: int
    chain: str
    children: list["CopiedStep"]
    tokens: list[Token] = attrs.field(factory=list)
    predicates: list[CopiedPredicate] = attrs.field(factory=list)

    @property
    def text(self) -> str:
        return join(self.tokens)

    @property
    def leaves(self) -> list["CopiedStep"]:
        return [step for step in postorder(self) if not step.children]

    def glue(self, is_glued: bool) -> None:
        """Say whether no space comes before this word or phrase."""
        tokens = self.leaves[0].tokens
        tokens[0] = tokens[0]._replace(glued=is_glued)


class Copy:
    """`steps` are the original's, in its order; `root` leads to those of the copy as it is now."""

    def __init__(self, example: Example, finder: RuleFinder) -> None:
        self._original, self._finder, self._rules = example, finder, finder.rules
        self.steps: list[CopiedStep] = []
        stack: list[CopiedStep] = []
        by_span: dict[tuple[int, int], CopiedStep] = {}
        for rule, start, end, chain in example.steps:
            children = list(pop_last(stack, finder.arities[rule]))
            stack.append(CopiedStep(rule, chain, children, [] if children else list(example.tokens[start:end])))
            self.steps.append(stack[-1])
            by_span.setdefault((start, end), stack[-1])
        [self.root] = stack
        own = [CopiedPredicate(each.label, each.properties) for each in example.predicates]
        for predicate, each in zip(own, example.predicates, strict=True):
            by_span[each.start, each.end].predicates.append(predicate)
        self._predicates = own
        self._roles = [(own[source], label, own[target]) for source, label, target in example.roles]
        self._top, self._index = (own[place] if place >= 0 else None for place in (example.top, example.event))

    def example(self) -> Example:
        """Return the copy as it is now."""
        tokens: list[Token] = []
        steps: list[GoldStep] = []
        predicates: list[GoldPredicate] = []
        starts: dict[CopiedStep, int] = {}
        places: dict[CopiedPredicate | None, int] = {}
        for step in postorder(self.root):
            starts[step] = start = starts[step.children[0]] if step.children else len(tokens)
            for text, _, _, is_glued in step.tokens:
                at = tokens[-1].end + (not is_glued) if tokens else 0
                tokens.append(Token(text, at, at + len(text), is_glued and bool(tokens)))
            steps.append(GoldStep(step.rule, start, len(tokens), step.chain))
            for each in step.predicates:
                places[each] = len(predicates)
                predicates.append(GoldPredicate(each.label, start, len(tokens), each.properties))
        roles = [GoldRole(places[a], label, places[b]) for a, label, b in self._roles if a in places and b in places]
        top, event = places.get(self._top, -1), places.get(self._index, -1)
        return self._original._replace(
            tokens=tuple(tokens), steps=steps, predicates=predicates, roles=roles, top=top, event=event
        )

    def put_word(self, leaf: CopiedStep, text: str, rule: int, labels: Mapping[str, str]) -> None:
        """Give a leaf another text and rule. `labels` has the new label of each predicate that changes."""
        is_glued = leaf.tokens[0].glued
        leaf.rule, leaf.tokens = rule, list(self._finder.tokenize(text))
        leaf.glue(is_glued)
        for each in leaf.predicates:
            each.label = labels.get(each.label, each.label)

    def put_phrase(self, place: int, head: int, donor: "Copy", donor_place: int, donor_head: int) -> None:
        """Replace a step with the donor's. A head is the one predicate of its phrase that the rest refers to."""
        step, other = self.steps[place], donor.steps[donor_place]
        old, new = self._predicates[head], donor._predicates[donor_head]
        other.glue(step.leaves[0].tokens[0].glued)
        step.rule, step.chain, step.children = other.rule, other.chain, other.children
        step.tokens, step.predicates = other.tokens, other.predicates
        self._roles = [(a, label, new if b is old else b) for a, label, b in self._roles] + donor._roles
        self._top, self._index = (new if each is old else each for each in (self._top, self._index))

    def _parent(self, step: CopiedStep) -> CopiedStep | None:
        return next((each for each in postorder(self.root) if step in each.children), None)

    def _marked(self, mark: CopiedStep) -> CopiedStep | None:
        """Return the phrase that consists of a word or phrase and this punctuation mark after it."""
        rule, phrase = self._rules[mark.rule], self._parent(mark)
        is_mark = not (rule.edges or rule.rank or mark.text[0].isalnum())
        return phrase if is_mark and phrase and phrase.children[1:] == [mark] else None

    def drop_mark(self, mark: CopiedStep) -> bool:
        """Take out a punctuation mark. Its phrase and the word before it become one step, as in a condensed tree."""
        if not ((phrase := self._marked(mark)) and (parent := self._parent(phrase))):
            return False
        word, place = phrase.children[0], parent.children.index(phrase)
        upper, lower, above = (self._rules[step.rule] for step in (phrase, word, parent))
        names = [*upper.name.split("+")[:-1], *([] if _PLACE_NAME.fullmatch(lower.name) else lower.name.split("+"))]
        name = "+".join(each for each, _ in groupby(names)) or f"{above.name.rpartition('+')[2]}.{place + 1}"
        text = word.text if word.tokens else ""
        merged = self._finder.find(_composed(name, upper, lower, text), text)
        renamed = self._finder.find(_with_child(above, place, name))
        if merged is None or renamed is None:
            return False
        word.rule, word.chain = merged, " ".join([word.chain, *phrase.chain.split()[1:]]).strip()
        word.predicates += phrase.predicates
        parent.rule, parent.children[place] = renamed, word
        return True

    def repeat_mark(self, mark: CopiedStep) -> CopiedStep | None:
        """Write a punctuation mark twice, and return the second."""
        if not (phrase := self._marked(mark)):
            return None
        rule = self._rules[phrase.rule]
        name = rule.name.rpartition("+")[2]
        inner = self._finder.find(Rule.of(name, rule.nonterminals[0].nodes, rule.symbols, []))
        outer = self._finder.find(_with_child(rule, 0, name))
        if inner is None or outer is None:
            return None
        second = CopiedStep(mark.rule, mark.chain, [], list(mark.tokens))
        phrase.rule = outer
        phrase.children = [CopiedStep(inner, phrase.chain.partition(" ")[0], phrase.children), second]
        return second


def _with_child(rule: Rule, place: int, name: str) -> Rule:
    symbols = list(rule.nonterminals)
    symbols[place] = symbols[place]._replace(name=name)
    return rule.with_edges(rule.edges, symbols)


def _composed(name: str, upper: Rule, lower: Rule, text: str) -> Rule:
    """Return the rule that does the work of `upper`, and of `lower` as its first child, without its second."""
    nodes = [*upper.nonterminals[0].nodes, *range(upper.size, upper.size + lower.size - lower.rank)]
    children = [Nonterminal(each.name, tuple(nodes[node] for node in each.nodes)) for each in lower.nonterminals]
    edges = [*upper.edges, *(edge.moved(nodes) for edge in lower.edges_for(text))]
    return Rule.of(name, range(upper.rank), children or [Word(text)], edges)
