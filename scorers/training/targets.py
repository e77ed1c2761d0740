"""A sentence's gold analysis as arrays, with the negatives of each gold rule and predicate.

Counts are taken as if the sentence had been left out of the grammar. Otherwise every training word would be a seen
word, and the networks would learn to trust counts too far and templates not at all.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from hrg.arrays import Floats, Ints, ints
from hrg.compiled.lexicon import Lexicon
from hrg.compiled.tables import Tables, numbered
from hrg.hypergraph import Span
from hrg.text.tokens import join
from hrg.traversal import pop_last
from scorers import lexical_counts
from scorers.neural import features
from scorers.neural.inside_outside import LEAF, PHRASE
from scorers.training.examples import Example, GoldStep, left_out
from scorers.training.rule_features import Described

_MOST_NEGATIVES = 40
_MOST_WRONG = 3
"""Of the predicates that a word or a production could wrongly add, the likeliest."""
IGNORED = -100
"""The target that `cross_entropy` skips."""


class Choice(NamedTuple):
    """The `C` rules that fit one node."""

    rules: Ints
    counts: Floats
    """`[C, RULE_COUNT_FEATURES]`."""
    correct: Ints


class Targets(NamedTuple):
    """What the networks should answer for one sentence. Each row of a matrix begins with a span."""

    possible_leaves: Ints
    """Rows of (start, end)."""
    joined_counts: Floats
    """For each of those that has several tokens, how often it is a leaf elsewhere."""
    constituents: Ints
    """Rows of (start, end, `LEAF` or `PHRASE`, the label's row among those of its kind, the fine tag)."""
    seen: Ints
    """Rows of (the leaf's place among the leaves, a label that its word has elsewhere)."""
    seen_counts: Floats
    nodes: Ints
    """Those with a choice of rule: rows of (start, end, split or -1, label, two children's labels, candidates)."""
    choices: Choice
    """Those of all `nodes`, end to end."""
    predicates: Ints
    """Rows of (start, end, predicate, properties)."""
    wrong_predicates: Ints
    """Rows of (start, end, predicate) that a rival derivation could add, and the gold one does not."""
    roles: Ints
    """Rows of (source, target, role)."""
    pointers: tuple[int, int]
    """The top and the index."""


class _Node(NamedTuple):
    """A step of a gold derivation, with its children."""

    step: GoldStep
    children: tuple["_Node", ...]


class TargetBuilder:
    """Makes the targets for one grammar."""

    def __init__(self, tables: Tables, described: Described) -> None:
        self.tables, self.described = tables, described
        self.lexicon = Lexicon.of(tables)
        self.counts = lexical_counts.LexicalCounts(tables)
        vocabulary = described.vocabulary
        self.leaf_rows, self.phrase_rows = (np.full(len(tables.labels), IGNORED, np.int32) for _ in range(2))
        self.leaf_rows[vocabulary.label_numbers(vocabulary.leaf_labels)] = range(len(vocabulary.leaf_labels))
        self.phrase_rows[vocabulary.label_numbers(vocabulary.phrase_labels)] = range(len(vocabulary.phrase_labels))
        productions = np.zeros(len(tables.weights), np.int32)
        productions[tables.production_rules.values] = tables.production_rules.owners()
        self._productions: list[int] = productions.tolist()
        self.labels: list[int] = tables.production_labels[productions].tolist()
        self.arities: list[int] = np.diff(tables.production_children.offsets)[productions].tolist()
        self._roles, self._properties = numbered(vocabulary.roles), numbered(vocabulary.properties)
        self.naming = tables.grammar.settings.framework.naming
        self.predicate_row = partial(vocabulary.predicate_row, naming=self.naming)
        self.phrasal_choice, self.lexical_choice = cache(self._phrasal_choice), cache(self._lexical_choice)
        self.seen, self._likely = cache(self._seen_labels), cache(self._likely_predicates)

    def _phrasal_choice(self, rule: int, is_counted: bool = True) -> Choice | None:
        rules = self.tables.production_rules.row(self._productions[rule])
        if len(rules) == 1 or self.tables.weights[rule] <= is_counted:
            return None
        rules = np.union1d(rules[:_MOST_NEGATIVES], ints([rule]))
        counts = features.phrasal_features(left_out(self.tables, rules, [rule] if is_counted else []))
        return Choice(rules, counts, ints(rules == rule))

    def _lexical_choice(self, rule: int, text: str, alone: bool, is_counted: bool = True) -> Choice | None:
        fitting = list(dict.fromkeys([rule, *self.lexicon.rules(self.lexicon.entries(text, alone), self.labels[rule])]))
        places, lexemes, counts = self.counts.evidence(text, fitting)
        rules = ints(fitting)[places]
        same = np.array([lexeme == lexemes[0] for lexeme in lexemes])
        if (
            is_counted and not counts[0, lexical_counts.IS_TEMPLATE]
        ):  # A made sentence may use a template, and is in no count.
            counts[0, lexical_counts.RULE] -= 1
            counts[:, [lexical_counts.LEXEME, lexical_counts.WORD_LEXEME]] -= same[:, None]
            lemmas = np.array(list(map(self.naming.lemma, lexemes)))
            counts[:, lexical_counts.LEMMA] -= lemmas == lemmas[0]
            counts[:, lexical_counts.WORD] -= 1
        correct = same & (self.described.bodies[rules] == self.described.bodies[rule])
        kept = counts[:, lexical_counts.RULE] > 0
        if correct[kept].all() or not correct[kept].any():
            return None
        return Choice(rules[kept], features.lexical_features(counts[kept]), ints(correct[kept]))

    def _seen_labels(self, text: str, label: int) -> tuple[Ints, Floats]:
        labels, seen, listed = self.counts.labels(text, label)
        return self.leaf_rows[labels], features.label_features(seen, listed)

    def _likely_predicates(self, source: str | int) -> list[int]:
        """Return the predicates that the rules of a word, or of a production, add most often."""
        productions = ints(list(self.counts.word_productions(source).values()) if isinstance(source, str) else [source])
        weights: dict[int, float] = defaultdict(float)
        for number in self.tables.production_rules.take(productions).values[: 4 * _MOST_NEGATIVES].tolist():
            rule = self.tables.grammar.rules[number]
            for edge in rule.edges:
                if self.tables.grammar.settings.framework.is_predicate(edge):
                    weights[self.predicate_row(edge.label)] += rule.weight
        return [row for row, _ in Counter(weights).most_common(_MOST_WRONG)]

    def targets(self, example: Example) -> Targets:
        """Return all that the likelihood needs of one example."""
        tokens, nodes, is_counted = example.tokens, self._nodes(example), example.is_counted
        constituents, with_choice, choices, seen = [], [], [], []
        for (rule, start, end, chain), children in nodes:
            label, tag = self.labels[rule], self.described.tags.get(chain, IGNORED)
            if children:
                choice = self.phrasal_choice(rule, is_counted)
                if len(children) > 1:
                    constituents.append((start, end, PHRASE, self.phrase_rows[label], tag))
            else:
                text = join(tokens[start:end])
                choice = self.lexical_choice(rule, text, end - start == 1, is_counted)
                constituents.append((start, end, LEAF, self.leaf_rows[label], tag))
                seen.append(self.seen(text.lower(), label if is_counted else -1))
            if choice:
                below = [*(self.labels[child.step.rule] for child in children), -1, -1][:2]
                split = children[0].step.end if children else -1
                with_choice.append((start, end, split, label, *below, len(choice.rules)))
                choices.append(choice)
        leaves = {(step.start, step.end) for step, children in nodes if not children}
        possible = sorted(leaves.union(self.lexicon.leaves(tokens)))
        joined = [
            self.lexicon.weight(join(tokens[start:end])) - (is_counted and (start, end) in leaves)
            if end - start > 1
            else 0
            for start, end in possible
        ]
        row_of = self.predicate_row
        predicates = [
            (start, end, row_of(label), self._properties.get(written, IGNORED))
            for label, start, end, written in example.predicates
        ]
        owners = np.repeat(np.arange(len(seen)), [len(labels) for labels, _ in seen])
        return Targets(
            ints(possible, 2),
            np.array(joined, np.float32),
            ints(constituents, 5),
            ints(np.stack([owners, np.concatenate([labels for labels, _ in seen])], 1)),
            np.concatenate([counts for _, counts in seen]),
            ints(with_choice, 7),
            joined_choices(choices),
            ints(predicates, 4),
            ints(sorted(self._near_misses(example, nodes) - {each[:3] for each in predicates}), 3),
            ints([(source, target, self._roles[label]) for source, label, target in example.roles], 3),
            (example.top, example.event),
        )

    def _nodes(self, example: Example) -> list[_Node]:
        nodes: list[_Node] = []
        stack: list[_Node] = []
        for step in example.steps:
            nodes.append(_Node(step, pop_last(stack, self.arities[step.rule])))
            stack.append(nodes[-1])
        return nodes

    def _near_misses(self, example: Example, nodes: Sequence[_Node]) -> set[tuple[int, int, int]]:
        """Return the predicates of other rules at the gold nodes, and of the gold rules where they attach too low."""
        found = set()
        for step, children in nodes:
            source = self._productions[step.rule] if children else join(example.tokens[step.start : step.end]).lower()
            likely = self._likely(source)
            found |= {(step.start, step.end, row) for row in likely}
            if len(children) == 2 and likely:
                found |= {(*span, likely[0]) for span in _rotations(*children)}
        return found


def _rotations(left: _Node, right: _Node) -> list[Span]:
    """Return the spans that join one child to the nearest child of the other."""
    spans = [(left.children[-1].step.start, right.step.end)] if left.children else []
    return spans + ([(left.step.start, right.children[0].step.end)] if right.children else [])


def joined_choices(choices: Sequence[Choice]) -> Choice:
    """Put the candidates of several nodes end to end."""
    nothing = Choice(ints([]), features.phrasal_features(np.zeros(0)), ints([]))
    return Choice(*(np.concatenate(column) for column in zip(nothing, *choices, strict=True)))
