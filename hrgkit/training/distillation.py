"""Text as a teacher parses it: examples that train the networks, and give the grammar no rules."""

from collections.abc import Iterator, Sequence
from functools import partial, reduce
from pathlib import Path
from statistics import fmean

import attrs

from grammar_io.chosen_readings import ChosenProperty, ChosenReading, read_chosen_readings
from grammar_io.lines import numbered_lines
from grammar_io.treebanks.preparation import conventions_for
from hrg.compiled.lexicon import Lexicon
from hrg.errors import ExtractionError, HrgError
from hrg.extraction import derive
from hrg.extraction.trees import tree_of
from hrg.frameworks.naming import Naming
from hrg.grammar import Recipe, Rule
from hrg.hypergraph import AlignedGraph
from hrg.text.tokens import join
from hrgkit.parser import Parser
from hrgkit.progress import Progress
from hrgkit.results import Parse, with_icons
from hrgkit.runtime.batching import batch_size, batched
from hrgkit.runtime.parallel import Workers, ordered_map
from scorers.devices import CUDA, Device
from scorers.training.copies import RuleFinder
from scorers.training.dataset import load_examples, load_tables, save_examples
from scorers.training.examples import Example

_LINES = 500
"""The lines of one part. Each part is saved, so that a run which is stopped loses little."""
_LONGEST = 60
"""Tokens. A teacher seldom gets a longer sentence right."""
_LEAST_CONFIDENCE = 0.85
"""The mean confidence of a sentence's predicates."""


def labelled_text(
    files: Sequence[str], teacher: str, checkpoint: Path, device: Device, workers: Workers, progress: Progress
) -> list[Example]:
    """Return the sentences of `files` that the `teacher` is sure of, in the rules of the grammar in `checkpoint`."""
    progress.stage("Parsing the text")
    lines = (line for file in files for _, line in numbered_lines(Path(file)) if line)
    parts = [(checkpoint / f"text-{number}.jsonl.gz", part) for number, part in enumerate(batched(lines, _LINES))]
    if waiting := [(path, part) for path, part in parts if not path.exists()]:
        made = ordered_map(partial(_Teacher, teacher, checkpoint, device), [part for _, part in waiting], workers)
        for (path, part), found in zip(waiting, made, strict=True):
            save_examples(path, found)
            progress.advance(len(part))
    tables = load_tables(checkpoint)
    guesses = partial(_guesses_known_word, Lexicon.of(tables), tables.grammar.settings.framework.naming)
    examples = [example for path, _ in parts for example in load_examples(path) if not guesses(example)]
    progress.note(
        f"{len(examples)} sentences of the text's {sum(len(part) for _, part in parts)} lines are used: "
        "those that the teacher is sure of, and that the grammar derives"
    )
    return examples


def labelled_readings(file: str, teacher: str, checkpoint: Path, device: Device, progress: Progress) -> list[Example]:
    """Return the sentences of a table of chosen readings, as `labelled_text` does. An unusable row is named."""
    if not (path := checkpoint / "readings.jsonl.gz").exists():
        rows, labeller, examples = read_chosen_readings(Path(file)), _Teacher(teacher, checkpoint, device), []
        progress.stage("Parsing the chosen readings", len(rows))
        for row in rows:
            try:
                examples.append(labeller.obeying(row))
            except HrgError as error:
                progress.note(f"skipped {file}:{row.line}: {error}")
            progress.advance(1)
        progress.note(f"{len(examples)} of the {len(rows)} chosen readings are used")
        save_examples(path, examples)
    return load_examples(path)


class _Teacher:
    """Turns lines of text into examples for the student whose grammar is in `checkpoint`."""

    def __init__(self, model: str, checkpoint: Path, device: Device) -> None:
        tables = load_tables(checkpoint)
        self._settings, self._finder = tables.grammar.settings, RuleFinder(tables)
        parser = Parser.load(model, graph=self._settings.graph, device=device)
        self._parser, self._batch_size = parser.batches, batch_size(cuda=parser.provider == CUDA)

    def __call__(self, lines: Sequence[str]) -> list[Example]:
        return [example for parse in self._parses(lines) if (example := self._example(parse))]

    def obeying(self, row: ChosenReading) -> Example:
        """Return the example for a chosen reading, however unsure of it the teacher is, or raise why there is none."""
        if isinstance(sentence := self._parser.tokenize(row.sentence), HrgError):
            raise sentence
        [parse] = self._parser.obeying(sentence, row.require, row.forbid)
        if parse.fallback or not (example := self._example(parse, row.properties)):
            raise ExtractionError("its reading needs a rule that the grammar lacks")
        return example

    def _parses(self, lines: Sequence[str]) -> Iterator[Parse]:
        paragraphs = [each for each in map(self._parser.tokenize, lines) if not isinstance(each, HrgError)]
        sentences = [each for part in paragraphs for each in self._parser.split(part) if len(each.tokens) <= _LONGEST]
        for batch in batched(sentences, self._batch_size):
            for parse in self._parser.parse(batch):
                if isinstance(parse, Parse) and _is_sure(parse):
                    yield parse

    def _example(self, parse: Parse, properties: Sequence[ChosenProperty] = ()) -> Example | None:
        """Return `None` if the parse needs a rule that the student lacks."""
        tree = tree_of(parse.derivation, parse.tokens)
        graph = reduce(_with_property, properties, with_icons(parse))
        item = derive.Item("", parse.text, graph, tree, is_condensed=True)
        try:
            tokens, derivation = derive.extract(item, self._settings.recipe or Recipe(), conventions_for(parse.kind))
        except ExtractionError:
            return None
        own: dict[Rule, int] = {}
        example = Example.of(
            tokens, derivation, item, lambda rule: own.setdefault(rule, len(own)), self._settings.framework
        )
        rules, steps = list(own), []
        for step in example.steps:
            rule = rules[step.rule]
            number = self._finder.find(rule, join(tokens[step.start : step.end]) if rule.is_lexical else "")
            if number is None:
                return None
            steps.append(step._replace(rule=number))
        return example._replace(steps=steps, is_counted=False)


def _with_property(graph: AlignedGraph, chosen: ChosenProperty) -> AlignedGraph:
    name, value, span = chosen
    edges = list(graph.hypergraph.edges)
    places = [n for n, edge in enumerate(edges) if graph.spans[n] == span and name in dict(edge.properties)]
    if not places:
        raise ExtractionError(f"no predicate on <{span[0]}:{span[1]}> has {name}")
    for place in places:
        edges[place] = edges[place].with_properties(tuple((dict(edges[place].properties) | {name: value}).items()))
    return attrs.evolve(graph, hypergraph=attrs.evolve(graph.hypergraph, edges=tuple(edges)))


def _guesses_known_word(lexicon: Lexicon, naming: Naming, example: Example) -> bool:
    """Whether the teacher takes a word for unknown that the student's `lexicon` lists."""
    unknown = (each for each in example.predicates if naming.is_unknown(each.label))
    return any(lexicon.listed(join(example.tokens[each.start : each.end])) for each in unknown)


def _is_sure(parse: Parse) -> bool:
    return not parse.fallback and parse.valid is not False and fmean(parse.confidences or [1]) >= _LEAST_CONFIDENCE
