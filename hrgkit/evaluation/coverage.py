"""How much of a treebank a grammar covers."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from grammar_io.treebanks import Treebanks, gold_items
from grammar_io.treebanks.preparation import conventions_for, records_for
from hrg.derivation import Derivation
from hrg.errors import ExtractionError, FormatError, HrgError, LimitError, NoParseError
from hrg.extraction import derive
from hrg.extraction.derive import Item
from hrg.frameworks import DEFAULT_KIND
from hrg.grammar import Grammar, Recipe, Rule, without_properties
from hrg.text.tokens import Token, join
from hrg.traversal import postorder
from hrgkit.progress import SILENT, Progress
from hrgkit.workbench.forests import Forests

_MOST_WORDS = 20


def coverage(grammar: Grammar, treebanks: Treebanks, progress: Progress = SILENT) -> dict[str, Any]:
    """Count the sentences, and those that the grammar has the `words` for and has `derived` with their gold graphs.

    An extracted grammar must have the rules of the gold derivation. Under a hand-written one any derivation will do,
    and the counts add the sentences `parsed` to any graph, the `graphs` derived with any words, and the searches
    that `stopped` at a limit.
    """
    evaluator = _Evaluator(grammar)
    kind = grammar.settings.graph or DEFAULT_KIND
    progress.stage("Measuring coverage")
    for record in records_for(grammar, treebanks, progress.note):
        for item in gold_items([record], kind, progress.note):
            evaluator.add(item)
        progress.advance()
    if not evaluator.counts["sentences"]:
        raise FormatError("the treebank has no readable gold graph")
    return {**evaluator.counts, "unknown": dict(evaluator.unknown.most_common(_MOST_WORDS))}


class _Evaluator:
    def __init__(self, grammar: Grammar) -> None:
        self._grammar, self._forests, self._has_words = grammar, Forests(grammar), grammar.is_synchronous
        names = ("words", "derived") if grammar.settings.recipe else ("words", "parsed", "graphs", "derived", "stopped")
        self.counts = dict.fromkeys(("sentences", *(names if self._has_words else ("graphs", "stopped"))), 0)
        self.unknown: Counter[str] = Counter()
        self._rules = set(map(without_properties, grammar.rules)) if grammar.settings.recipe else set()

    def add(self, item: Item) -> None:
        self.counts["sentences"] += 1
        forests, graph = self._forests, item.graph.hypergraph
        known = self._has_words and self._count("words", self._knows(item.text))
        if recipe := self._grammar.settings.recipe:
            self._count("derived", (not item.placement or item.placement.is_whole) and self._has_rules(item, recipe))
            return
        derivable = self._search("graphs", lambda: forests.of_graph(graph))
        if known and self._search("parsed", lambda: forests.of_string(item.text)) and derivable:
            self._search("derived", lambda: forests.of_pair(item.text, graph))

    def _count(self, name: str, holds: bool) -> bool:
        self.counts[name] += holds
        return holds

    def _search(self, name: str, search: Callable[[], object]) -> bool:
        try:
            search()
        except (NoParseError, LimitError) as error:
            self._count("stopped", isinstance(error, LimitError))
            return False
        return self._count(name, True)

    def _knows(self, text: str) -> bool:
        tokens = self._forests.pipeline.tokenize(text)
        if isinstance(tokens, HrgError):
            return False
        leaves = self._forests.pipeline.leaves(tokens)
        covered = {place for span, entries in leaves.items() if entries for place in range(*span)}
        self.unknown.update(token.text.lower() for place, token in enumerate(tokens) if place not in covered)
        return 0 < len(covered) == len(tokens)

    def _has_rules(self, item: Item, recipe: Recipe) -> bool:
        with suppress(ExtractionError):
            tokens, derivation = derive.extract(item, recipe, conventions_for(self._grammar.settings.graph))
            return all(
                without_properties(step.rule) in self._rules or (not step.children and self._has_template(step, tokens))
                for step in postorder(derivation)
            )
        return False

    def _has_template(self, step: Derivation, tokens: Sequence[Token]) -> bool:
        pipeline, text = self._forests.pipeline, join(tokens[step.start : step.end])

        def filled(rule: Rule) -> Rule:
            return without_properties(rule.with_edges(rule.edges_for(text), ()))

        entries = pipeline.lexicon.entries(text, step.end - step.start == 1)
        numbers = pipeline.lexicon.rules(entries, pipeline.tables.label_numbers.get(step.rule.label, -1))
        wanted = filled(step.rule)
        return any(filled(self._grammar.rules[number]) == wanted for number in numbers)
