"""Extracting grammars from treebanks."""

from collections.abc import Callable, Sequence
from functools import partial
from os import PathLike
from typing import Literal

import attrs

from grammar_io.treebanks import Record, Treebanks, as_sources, bank_kind
from grammar_io.treebanks.dictionary import read_dictionary
from grammar_io.treebanks.preparation import conventions_for, prepared
from hrg.errors import ExtractionError, check_choice
from hrg.extraction import derive
from hrg.extraction.induction import Tally
from hrg.extraction.lexicon import Dictionary
from hrg.frameworks import DEFAULT_KIND, FRAMEWORKS, GraphKind
from hrg.grammar import Grammar, Recipe, Rule, without_properties
from hrg.metrics import mdl
from hrgkit.progress import SILENT, Progress
from hrgkit.runtime.batching import batched
from hrgkit.runtime.parallel import Workers, ordered_map
from scorers.training.examples import Example

Pruning = Literal["none", "mdl"]

_CHUNK = 400


@attrs.define
class Counts:
    """What some records gave."""

    tally: Tally = attrs.field(factory=Tally)
    used: int = 0
    skipped: list[tuple[str, str]] = attrs.field(factory=list)
    """The name of each unusable item, and why."""
    examples: list[Example] = attrs.field(factory=list)
    rules: dict[Rule, int] = attrs.field(factory=dict)
    """The numbers that `examples` give to rules."""
    recipe: Recipe = attrs.field(factory=Recipe)
    output: tuple[str, ...] = ()
    """The grammar's `%output`."""

    def number(self, rule: Rule) -> int:
        return self.rules.setdefault(rule, len(self.rules))

    def update(self, other: "Counts") -> None:
        self.tally.update(other.tally)
        self.used += other.used
        self.skipped += other.skipped
        numbers = [self.number(rule) for rule in other.rules]
        self.examples += [example.renumbered(numbers) for example in other.examples]

    def grammar(self, kind: GraphKind, dictionary: Dictionary, *, guesses: bool = True) -> Grammar:
        found = self.tally.grammar(kind, self.recipe, conventions_for(kind), dictionary, guesses=guesses)
        return attrs.evolve(found, settings=attrs.evolve(found.settings, output=self.output))

    def examples_for(self, grammar: Grammar) -> list[Example]:
        """Return the examples with each rule numbered by its place in the grammar, less those that it lacks."""
        places = {without_properties(rule): place for place, rule in enumerate(grammar.rules)}
        numbers = [places.get(without_properties(rule), -1) for rule in self.rules]
        examples = (example.renumbered(numbers) for example in self.examples)
        return [example for example in examples if all(step.rule >= 0 for step in example.steps)]


def _count_records(kind: GraphKind, recipe: Recipe, keep_examples: bool, records: Sequence[Record]) -> Counts:
    result, conventions = Counts(), conventions_for(kind)
    for record in records:
        try:
            [item] = record.items([kind])
            tokens, derivation = derive.extract(item, recipe, conventions)
        except ExtractionError as error:
            result.skipped.append((f"{record.source} item {record.id}", str(error)))
            continue
        result.used += 1
        result.tally.add(record.text, tokens, derivation, conventions)
        result.tally.add_arguments(item.graph.hypergraph)
        if keep_examples:
            result.examples.append(Example.of(tokens, derivation, item, result.number, FRAMEWORKS[kind]))
    return result


def _worker(kind: GraphKind, recipe: Recipe, keep_examples: bool) -> Callable[[Sequence[Record]], Counts]:
    return partial(_count_records, kind, recipe, keep_examples)


def count_rules(
    treebanks: Treebanks,
    kind: GraphKind,
    recipe: Recipe,
    workers: Workers,
    progress: Progress,
    *,
    keep_examples: bool = False,
) -> Counts:
    """Extract every item of the treebanks, naming those that cannot be used."""
    progress.stage("Reading")
    records, recipe, output = prepared(treebanks, kind, recipe, progress.note)
    progress.stage("Extracting items")
    total, chunks = Counts(recipe=recipe, output=output), batched(records, _CHUNK)
    workers = Workers() if isinstance(records, list) else workers  # Sending decoded items costs more than it saves.
    named = 0
    for part in ordered_map(partial(_worker, kind, recipe, keep_examples), chunks, workers):
        total.update(part)
        progress.advance(part.used + len(part.skipped))
        if total.used:  # If nothing is usable, one message says so.
            for name, reason in total.skipped[named:]:
                progress.note(f"skipped {name}: {reason}")
            named = len(total.skipped)
    if not total.used:
        cause = "; the first, {}: {}".format(*total.skipped[0]) if total.skipped else ""
        raise ExtractionError(f"none of the treebank's {len(total.skipped)} analyses can be used{cause}")
    progress.note(f"{total.used} items used, {len(total.skipped)} skipped")
    return total


def extract(
    treebanks: Treebanks,
    *,
    graph: GraphKind | None = None,
    recipe: Recipe | None = None,
    prune: Pruning = "none",
    workers: Workers | None = None,
    progress: Progress = SILENT,
    semi: str | PathLike[str] | None = None,
    words: str | PathLike[str] | None = None,
) -> Grammar:
    """Extract a grammar from treebanks.

    Args:
        treebanks: Profiles, export files, graph banks, or folders of them; or (sentence, graph) pairs.
        graph: The kind of graph that the rules build: by default a graph bank's own, and else EDS.
        recipe: The labels, style and trees to extract with.
        prune: `mdl` drops the phrasal rules that do not shorten the description of the treebank.
        workers: Where the items are decoded.
        progress: Told of each stage, and of each item that is skipped.
        semi: A SEM-I. Templates then give all of its predicates, and no others but those of the treebank.
        words: A table of forms and their stems or predicates.

    Raises:
        FormatError: A path holds no treebank, SEM-I or table of words, or a damaged one.
        ExtractionError: No item can be used.
    """
    check_choice("prune", prune, Pruning)
    recipe = recipe or Recipe()
    dictionary = read_dictionary(semi, words)
    sources = as_sources(treebanks, graph)
    graph = graph or bank_kind(sources) or DEFAULT_KIND
    total = count_rules(sources, graph, recipe, workers or Workers(), progress)
    progress.stage("Generalising the lexicon")
    grammar = total.grammar(graph, dictionary)
    return mdl.prune(grammar) if prune == "mdl" else grammar
