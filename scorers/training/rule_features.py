"""Describing each rule as a bag of features (§4.2.1), and choosing the vocabulary of a grammar's networks."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from hrg.arrays import Ints, Ragged, ints
from hrg.compiled.tables import Tables, numbered
from hrg.extraction.templates import frame
from hrg.frameworks import Framework
from hrg.grammar import Rule, Template, without_properties
from scorers.neural.absorbed import learn_absences
from scorers.neural.stranded import SentenceWords, learn_strandings
from scorers.neural.vocabulary import Vocabulary, write_properties
from scorers.training.dataset import treebank_size
from scorers.training.examples import Example

_FREQUENT_PREDICATE = 40
_FREQUENT_FEATURE = 6
_FREQUENT_PROPERTIES = 3
_FREQUENT_NAME, _FREQUENT_TAG = 200, 20
_ENOUGH_SENTENCES = 10_000
"""The floors above are for a treebank of this size or more, and shrink with a smaller one."""
_FIXED_USES, _FIXED_SHARE = 200, 0.99


class Described(NamedTuple):
    vocabulary: Vocabulary
    rule_features: Ragged
    bodies: Ints
    """For each rule, a number for its graph without the spelling of its word."""
    tags: dict[str, int]
    """A class for each frequent chain of the treebank's own labels."""


def _body(rule: Rule) -> str:
    edges = (f"{edge.label}{edge.nodes}{edge.constant or ''}" for edge in rule.edges)
    return " ".join([str(rule.rank), *(str(child.nodes) for child in rule.nonterminals), *edges])


def _bag(rule: Rule, frequent: set[str], framework: Framework) -> list[str]:
    """Return the rule's whole graph, then its edge labels, and how its edges and external nodes lie to its children."""
    rule = without_properties(rule)
    bag = [f"edge {edge.label}" for edge in rule.edges if edge.label in frequent]
    if rule.is_lexical:
        framed = frame(rule, framework)
        if isinstance(rule.symbols[0], Template):
            bag.append(f"template {rule.symbols[0].shape}")
        if framed.by_lemma:
            bag.append(f"ending {framed.ending}>{framed.replacement}")
        rule = framed.rule
    bag += [f"edge {edge.label}" for edge in rule.edges if edge.label not in frequent]
    named = [framework.naming.split(edge.label) for edge in rule.edges]
    bag += [f"class {found.part_of_speech}" for found in named if found and found.lemma.startswith("{")]
    names = {edge.nodes[0]: edge.label for edge in rule.edges if len(edge.nodes) == 1}
    for side, child in enumerate(rule.nonterminals):
        names |= {node: f"{side}.{place}/{len(child.nodes)}" for place, node in enumerate(child.nodes)}
    bag += [f"role {e.label} {names.get(e.nodes[0])} {names.get(e.nodes[1])}" for e in rule.edges if len(e.nodes) == 2]
    bag += [f"external {node} {names.get(node)}" for node in range(rule.rank)]
    return [f"graph {_body(rule)}", *bag]


def _at_least(counts: Counter[str], floor: float, kept: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*kept, *(name for name, count in counts.most_common() if count >= floor)]))


def _tags(examples: Sequence[Example], scale: float) -> dict[str, int]:
    """Number the chains. A rare name, such as most lexical entries are, is left out of its chain."""
    chains = Counter(step.chain for example in examples for step in example.steps if step.chain)
    names: Counter[str] = Counter()
    for chain, count in chains.items():
        names.update(dict.fromkeys(chain.split(), count))
    short = {chain: " ".join(n for n in chain.split() if names[n] >= _FREQUENT_NAME * scale) for chain in chains}
    counts: Counter[str] = Counter()
    for chain, count in chains.items():
        counts[short[chain]] += count
    numbers = numbered(_at_least(counts, _FREQUENT_TAG * scale, ()))
    return {chain: numbers[tag] for chain, tag in short.items() if tag in numbers}


def _words_and_predicates(example: Example) -> tuple[set[str], list[str]]:
    return {token.text.lower() for token in example.tokens}, [each.label for each in example.predicates]


def stranded_words(tables: Tables, examples: Sequence[Example]) -> dict[str, float]:
    """Return the `Vocabulary.strandings` that some examples show."""
    empty = {number for number, rule in enumerate(tables.grammar.rules) if rule.is_lexical and not rule.edges}

    def words_of(example: Example) -> SentenceWords:
        words = [token.text.lower() for token in example.tokens]
        own = [words[start] for rule, start, end, _ in example.steps if rule in empty and end - start == 1]
        return SentenceWords(words, own, [each.label for each in example.predicates])

    return learn_strandings(map(words_of, examples), tables.grammar.settings.framework.naming)


def fixed_predicates(tables: Tables, examples: Sequence[Example]) -> tuple[str, ...]:
    """Return the frequent abstract predicates whose rules tell their properties."""
    of_rules = [
        {edge.label: write_properties(edge.properties) for edge in rule.edges if len(edge.nodes) == 1}
        for rule in tables.grammar.rules
    ]
    uses: Counter[str] = Counter()
    agreeing: Counter[str] = Counter()
    for example in examples:
        rules = {
            (step.start, step.end, label): own for step in example.steps for label, own in of_rules[step.rule].items()
        }
        for label, start, end, properties in example.predicates:
            if not tables.grammar.settings.framework.naming.is_surface(label):
                uses[label] += 1
                agreeing[label] += rules.get((start, end, label)) == properties
    return tuple(sorted(label for label, n in uses.items() if n >= _FIXED_USES and agreeing[label] >= _FIXED_SHARE * n))


def describe(tables: Tables, examples: Sequence[Example], earlier: Vocabulary | None) -> Described:
    """Choose what gets a row: whatever is frequent, and whatever had one in an `earlier` model."""
    scale, framework = min(1.0, treebank_size(tables) / _ENOUGH_SENTENCES), tables.grammar.settings.framework
    predicates = Counter(each.label for example in examples for each in example.predicates)
    frequent = set(_at_least(predicates, max(_FREQUENT_PREDICATE * scale, 3), earlier.predicates if earlier else ()))
    classes: Counter[str] = Counter()
    for label, count in predicates.items():
        classes[label if label in frequent else framework.naming.word_class(label)] += count

    bags = [_bag(rule, frequent, framework) for rule in tables.grammar.rules]
    uses: Counter[str] = Counter()
    for bag, rule in zip(bags, tables.grammar.rules, strict=True):
        is_template = isinstance(rule.symbols[0], Template)  # A lexicon makes thousands, few of which are ever used.
        for feature in bag:
            uses[feature] += feature.startswith("template") if is_template else max(int(rule.weight), 1)
    features = numbered(_at_least(uses, _FREQUENT_FEATURE * scale, earlier.features if earlier else ()))

    is_leaf = np.diff(tables.production_children.offsets) == 0
    phrases = np.setdiff1d(tables.production_labels[~is_leaf], tables.start_labels)
    properties = Counter(each.properties for example in examples for each in example.predicates)
    vocabulary = Vocabulary(
        tuple(map(str, tables.labels)),
        tuple(str(tables.labels[label]) for label in np.unique(tables.production_labels[is_leaf])),
        tuple(str(tables.labels[label]) for label in (phrases if len(phrases) else tables.start_labels)),
        tuple(features),
        _at_least(classes, 5 * scale, earlier.predicates if earlier else [""]),
        tables.roles,
        _at_least(properties, _FREQUENT_PROPERTIES * scale, earlier.properties if earlier else [""]),
        (earlier.absences if earlier else {}) | learn_absences(map(_words_and_predicates, examples), framework.naming),
        tuple(sorted({*(earlier.fixed if earlier else ()), *fixed_predicates(tables, examples)})),
        stranded_words(tables, examples) | (earlier.strandings if earlier else {}),
    )
    bodies = numbered(bag[0] for bag in bags)
    return Described(vocabulary, _rows(bags, features), ints([bodies[bag[0]] for bag in bags]), _tags(examples, scale))


def features_under(vocabulary: Vocabulary, tables: Tables) -> Ragged | None:
    """Describe another grammar's rules to trained networks. Return `None` if it has other labels or roles."""
    if vocabulary.labels != tuple(map(str, tables.labels)) or vocabulary.roles != tables.roles:
        return None
    frequent, framework = set(vocabulary.predicates), tables.grammar.settings.framework
    return _rows((_bag(rule, frequent, framework) for rule in tables.grammar.rules), numbered(vocabulary.features))


def _rows(bags: Iterable[list[str]], features: Mapping[str, int]) -> Ragged:
    return Ragged.of([[features[feature] for feature in bag if feature in features] for bag in bags])
