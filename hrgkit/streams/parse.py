"""Parsing a stream of lines into formatted records, here or in workers."""

from collections.abc import Callable, Generator, Iterable, Sequence
from functools import partial

import attrs

from grammar_io.formats import kind_for
from grammar_io.lines import Line
from hrgkit.options import ParserOptions
from hrgkit.runtime.batching import batch_size, batched
from hrgkit.runtime.parallel import Workers, ordered_map
from hrgkit.runtime.shared_gpu import shared_gpu
from hrgkit.streams.records import Answer, LineOptions
from scorers.devices import wants_gpu


def _worker(
    options: ParserOptions, lines: LineOptions, say: Callable[[str], None] | None
) -> Callable[[Sequence[Line]], list[Answer]]:
    from hrgkit.streams.parse_worker import ParseWorker

    return ParseWorker(options, lines, say)


def parse_lines(
    arrivals: Iterable[Sequence[Line]],
    options: ParserOptions,
    lines: LineOptions,
    workers: Workers,
    say: Callable[[str], None] | None = None,
) -> Generator[list[Answer], None, None]:
    """Yield answers in order. No batch waits for lines beyond those that arrived together. `say` must be picklable."""
    if options.graph is None and (options.source is None or options.source.is_dir()):
        options = attrs.evolve(options, graph=kind_for(lines.format))
    with shared_gpu(options, workers, say) as options:
        size = batch_size(cuda=wants_gpu(options.device))
        batches = (batch for arrived in arrivals for batch in batched(arrived, size))
        yield from ordered_map(partial(_worker, options, lines, say), batches, workers)
