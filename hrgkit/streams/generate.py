"""What `hrg generate` writes, for files of graphs and for samples."""

import json
from collections.abc import Callable, Iterator, Sequence
from collections.abc import Generator as Stream
from functools import partial
from pathlib import Path
from typing import NamedTuple

import attrs

from grammar_io import graphs, pairs
from grammar_io.files import source_name
from grammar_io.formats import Format, InputFormat
from grammar_io.graphs import GraphRecord
from grammar_io.graphs.records import EMPTY
from hrg.errors import FormatError, LimitError, NoParseError, UsageError
from hrg.forest.packed import BUDGET
from hrg.frameworks import GraphKind
from hrg.hypergraph import AlignedGraph
from hrgkit.generator import Generator
from hrgkit.options import GeneratorOptions
from hrgkit.results import Parse, Ranking, as_record, check_format, describe, json_count
from hrgkit.runtime.loading import load_generation
from hrgkit.runtime.parallel import Workers, ordered_map
from hrgkit.streams.records import Answer


@attrs.frozen
class OutputOptions:
    format: Format | None = None
    json: bool = False
    kbest: int | None = None
    budget: int | None = None


def _fields(parse: Parse, name: Format | None) -> dict[str, object]:
    fields: dict[str, object] = {"score": round(parse.score, 4) + 0.0, "text": parse.text}
    if parse.fallback:
        fields |= {"fallback": True, "left_out": parse.left_out}
    return fields | ({name: parse.format(name)} if name else {})


def generate_files(
    options: GeneratorOptions,
    paths: Sequence[Path],
    source: InputFormat | None,
    encoding: str,
    output: OutputOptions,
    workers: Workers,
) -> Stream[Answer, None, None]:
    """Yield an answer for each graph of the files, in order. One without a result gives an empty line, or `null`."""
    generator = Generator(*load_generation(options))
    if output.format:
        check_format(generator.wanted_kind, output.format)
    inputs = _inputs(paths, source, encoding, generator.wanted_kind)
    if workers == Workers():
        return (_answer(generator, output, each) for each in inputs)
    return ordered_map(partial(_worker, options, output), inputs, workers)


class _Input(NamedTuple):
    file: str
    name: str | int
    """Its id, or else its number."""
    graph: AlignedGraph | FormatError | None


def _inputs(paths: Sequence[Path], name: InputFormat | None, encoding: str, kind: GraphKind | None) -> Iterator[_Input]:
    for path in paths:
        for number, record in enumerate(pairs.read_graphs(path, name, encoding, kind), 1):
            if isinstance(record, FormatError):
                yield _Input(source_name(path), number, record)
            else:
                yield _Input(source_name(path), record.id or number, record.graph)


def _worker(options: GeneratorOptions, output: OutputOptions) -> Callable[[_Input], Answer]:
    return partial(_answer, Generator(*load_generation(options)), output)


def _answer(generator: Generator, options: OutputOptions, given: _Input) -> Answer:
    """A grammar without words gives derivations."""
    nothing, where = "null" if options.json else "", f"{given.file}: graph {given.name}"
    if isinstance(given.graph, FormatError):
        return Answer(nothing, str(given.graph))
    if options.format is None and not generator.grammar.is_synchronous:
        options = attrs.evolve(options, format="derivation")
    search = generator.derive if options.format else generator.generate
    try:
        if given.graph is None and generator.wanted_kind:
            raise NoParseError("it is empty")
        ranking = search(given.graph or EMPTY, options.kbest or 1, budget=options.budget or BUDGET)
        text = _written(ranking, given.name, options)
    except (NoParseError, LimitError, FormatError, UsageError) as error:
        return Answer(nothing, f"{where}: {error}")
    is_fallback = bool(ranking[0].fallback)
    notes = [describe(ranking) if options.kbest else "", _fallback_note(ranking[0]) if is_fallback else ""]
    note = f"{where}: {'; '.join(filter(None, notes))}" if any(notes) else None
    return Answer(text, note=note, fallback=is_fallback)


def _fallback_note(parse: Parse) -> str:
    causes = [f"left out {', '.join(parse.left_out)}, for which there is no word"] if parse.left_out else []
    if (pieces := len(parse.graph.hypergraph.components())) > 1:
        causes.append(f"the graph is in {pieces} pieces")
    return f"a fallback: {'; '.join(causes) or 'the grammar does not derive this sentence with the graph'}"


def _written(ranking: Ranking, name: str | int, options: OutputOptions) -> str:
    if options.json:
        results = [_fields(parse, options.format) for parse in ranking]
        return json.dumps(
            {"id": name, "derivations": json_count(ranking), "pruned": ranking.pruned, "results": results}
        )
    if options.format:
        return "\n".join(parse.format(options.format) for parse in ranking)
    return "\n".join(" ".join(parse.text.split()) for parse in ranking) + ("\n" if (options.kbest or 1) > 1 else "")


def sample_outputs(generator: Generator, number: int, seed: int, size: int, options: OutputOptions) -> Iterator[Answer]:
    name = options.format or "plain"
    check_format(generator.grammar.settings.graph, name)
    for place, parse in enumerate(generator.sample(number, seed=seed, size=size, budget=options.budget or BUDGET), 1):
        try:
            yield Answer(
                json.dumps(_fields(parse, name)) if options.json else pairs.dump_pair(as_record(parse, name), name)
            )
        except (FormatError, LimitError) as error:
            yield Answer("null" if options.json else graphs.dumps(GraphRecord(None), name), f"sample {place}: {error}")
