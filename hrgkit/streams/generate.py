"""What `hrg generate` writes, for files of graphs and for samples."""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from collections.abc import Generator as Stream
from contextlib import closing
from functools import partial
from pathlib import Path
from select import select
from typing import NamedTuple

import attrs

from grammar_io import graphs, pairs
from grammar_io.files import source_name
from grammar_io.formats import Format, InputFormat
from grammar_io.graphs import GraphRecord
from grammar_io.graphs.records import EMPTY
from grammar_io.lines import STANDARD_INPUT
from hrg.errors import FormatError, HrgError, LimitError, NoParseError, UsageError
from hrg.forest.packed import BUDGET
from hrg.frameworks import GraphKind
from hrg.hypergraph import AlignedGraph
from hrgkit.generator import Generator
from hrgkit.options import GeneratorOptions
from hrgkit.results import Parse, Ranking, as_record, check_format, describe, json_count
from hrgkit.runtime.batching import batch_size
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
        fields |= {"fallback": True, "left_out": parse.left_out, "faults": parse.faults}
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
    parts = load_generation(options)
    generator = Generator(*parts)
    if output.format:
        check_format(generator.wanted_kind, output.format)
    size = batch_size() if parts.realizer else 1
    batches = (batch for path in paths for batch in _batches(path, source, encoding, generator.wanted_kind, size))
    own = partial(_answers, generator, output)
    return _flattened(ordered_map(partial(_worker, options, output), batches, workers, own))


def _flattened(batches: Stream[list[Answer], None, None]) -> Stream[Answer, None, None]:
    with closing(batches):
        for batch in batches:
            yield from batch


class _Input(NamedTuple):
    file: str
    name: str | int
    """Its id, or else its number."""
    graph: AlignedGraph | FormatError | None


def _batches(
    path: Path, name: InputFormat | None, encoding: str, kind: GraphKind | None, size: int
) -> Iterator[list[_Input]]:
    """Yield a file's graphs in batches. None waits for graphs that a pipe does not have yet."""
    batch = []
    try:
        for number, record in enumerate(pairs.read_graphs(path, name, encoding, kind), 1):
            if isinstance(record, FormatError):
                batch.append(_Input(source_name(path), number, record))
            else:
                batch.append(_Input(source_name(path), record.id or number, record.graph))
            if len(batch) == size or not _is_ready(path):
                yield batch
                batch = []
    except (HrgError, OSError):  # The graphs before a damaged place still get their sentences.
        yield batch
        raise
    yield batch


def _is_ready(path: Path) -> bool:
    """Whether reading on would not wait. On Windows, only a file is known not to."""
    if path != STANDARD_INPUT:
        return path.is_file()
    return sys.platform != "win32" and bool(select([sys.stdin], [], [], 0)[0])


def _worker(options: GeneratorOptions, output: OutputOptions) -> Callable[[list[_Input]], list[Answer]]:
    return partial(_answers, Generator(*load_generation(options)), output)


def _answers(generator: Generator, options: OutputOptions, batch: list[_Input]) -> list[Answer]:
    """A grammar without words gives derivations."""
    if options.format is None and not generator.grammar.is_synchronous:
        options = attrs.evolve(options, format="derivation")
    failures = [_failure(each.graph, generator.wanted_kind) for each in batch]
    graphs = [each.graph or EMPTY for each, failure in zip(batch, failures, strict=True) if failure is None]
    found = iter(generator.rank_batch(graphs, options.kbest or 1, options.budget or BUDGET, strings=not options.format))
    return [_answer(failure or next(found), each, options) for each, failure in zip(batch, failures, strict=True)]


def _failure(graph: AlignedGraph | FormatError | None, kind: GraphKind | None) -> HrgError | None:
    if isinstance(graph, FormatError):
        return graph
    return NoParseError("it is empty") if graph is None and kind else None


def _answer(result: Ranking | HrgError, given: _Input, options: OutputOptions) -> Answer:
    nothing, where = "null" if options.json else "", f"{given.file}: graph {given.name}"
    if isinstance(result, HrgError):
        return Answer(nothing, str(result) if result is given.graph else f"{where}: {result}")
    try:
        text = _written(result, given.name, options)
    except (LimitError, FormatError, UsageError) as error:
        return Answer(nothing, f"{where}: {error}")
    faults = result[0].faults
    notes = [describe(result) if options.kbest else "", f"a fallback: {'; '.join(faults)}" if faults else ""]
    note = f"{where}: {'; '.join(filter(None, notes))}" if any(notes) else None
    return Answer(text, note=note, fallback=bool(faults))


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
