"""What is in a grammar."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from hrg import words
from hrg.grammar import Grammar, Rule, Template, Word


def summarize(grammar: Grammar) -> dict[str, Any]:
    """Count rules by kind, and phrasal rules and their uses by rank, as the paper's Table 3 does."""
    kinds: Counter[str] = Counter(phrasal=0, lexical=0, templates=0)
    rules: Counter[int] = Counter()
    weights: dict[int, float] = {}
    labels, productions = set(), set()
    for rule in grammar.rules:
        kind = "phrasal" if not rule.is_lexical else "templates" if isinstance(rule.symbols[0], Template) else "lexical"
        kinds[kind] += 1
        labels.add(rule.label)
        if kind == "phrasal":
            rules[rule.rank] += 1
            weights[rule.rank] = weights.get(rule.rank, 0) + rule.weight
            productions.add((rule.label, *(getattr(symbol, "label", symbol) for symbol in rule.symbols)))
    return {
        "rules": kinds.total(),
        **kinds,
        "nonterminals": len(labels),
        "productions": len(productions),
        "by_rank": {rank: {"rules": rules[rank], "weight": weights[rank]} for rank in sorted(rules)},
    }


def find_rules(grammar: Grammar, query: str) -> Iterator[Rule]:
    """Yield the rules that rewrite the nonterminal `query`, or that have it as a word or an edge's label."""
    key = words.key(query)
    for rule in grammar.rules:
        if (
            query in (rule.name, str(rule.label))
            or any(edge.label == query for edge in rule.edges)
            or any(isinstance(symbol, Word) and words.key(symbol.text) == key for symbol in rule.symbols)
        ):
            yield rule
