"""Filling a profile with parses or generated sentences, as `delphin process` does with ACE."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, cast

from grammar_io.delphin import profiles
from grammar_io.delphin.profiles import Input
from hrg.errors import UsageError
from hrgkit.options import MOST_READINGS, GeneratorOptions, ParserOptions
from hrgkit.progress import SILENT, Progress
from hrgkit.runtime.batching import batch_size, batched
from hrgkit.runtime.parallel import Workers, ordered_map
from hrgkit.runtime.shared_gpu import shared_gpu

_GRAPHS = 8
"""In one task of generation."""
_Work = Callable[[Sequence[Input]], list[Any]]


class Processed(NamedTuple):
    """How a run went."""

    inputs: int
    failed: int


def process(
    profile: str | PathLike[str],
    options: ParserOptions | None = None,
    *,
    source: str | PathLike[str] | None = None,
    generate: bool = False,
    nbest: int = 1,
    force: bool = False,
    workers: Workers | None = None,
    progress: Progress = SILENT,
) -> Processed:
    """Fill an [incr tsdb()] profile. It is not changed unless the run ends well; a failed item gets its `error`.

    Args:
        profile: The profile to fill. With a `source`, it may be a new folder.
        options: The parser. Generation takes only its grammar or model, and its scorer.
        source: The profile whose sentences are parsed, or whose MRSs are generated from.
        generate: Whether to generate.
        nbest: The most readings, or sentences, for an input.
        force: Whether treebank decisions in `profile` may be erased.
        workers: Where the work is done.
        progress: Told of each item, and of each failure.

    Raises:
        UsageError: The folders are no profiles or do not fit together, or decisions would be lost.
        FormatError: A profile is damaged.
    """
    target, options, workers = Path(profile), options or ParserOptions(), workers or Workers()
    origin = target if source is None else Path(source)
    if generate and origin.resolve() == target.resolve():
        raise UsageError("--generate needs a --source, another profile that holds the MRSs")
    if not 1 <= nbest <= MOST_READINGS:
        raise UsageError(f"--nbest must be from 1 to {MOST_READINGS:,}, not {nbest}")
    profiles.check_target(target, origin, force=force)
    inputs: Iterable[Input] = profiles.semantics(origin) if generate else profiles.sentences(origin)
    if not (total := sum(1 for _ in inputs)):
        raise UsageError(f"{origin} has no {'results to generate from' if generate else 'items to parse'}")
    counts: Counter[str] = Counter()
    with ExitStack() as stack:
        if generate:
            own = GeneratorOptions(options.source, options.encoding, cast(Any, options.scorer), options.scorer_options)
            setup, batches = partial(_generating, own, nbest), batched(profiles.semantics(origin), _GRAPHS)
        else:
            options = stack.enter_context(shared_gpu(options, workers, progress.note))
            setup, batches = partial(_parsing, options, nbest), batched(inputs, batch_size())
        progress.stage("Generating" if generate else "Parsing", total)
        answers = stack.enter_context(closing(ordered_map(setup, batches, workers)))
        profiles.fill(target, origin, _reported(answers, counts, progress))
    return Processed(total, counts["failed"])


def _reported(batches: Iterable[list[Any]], counts: Counter[str], progress: Progress) -> Iterator[Any]:
    for batch in batches:
        for response in batch:
            if "error" in response:
                counts["failed"] += 1
                progress.note(f"item {response['keys']['i-id']}: {response['error']}")
        progress.advance(len(batch))
        yield from batch


def _parsing(options: ParserOptions, nbest: int) -> _Work:
    from hrgkit.parser import Parser
    from hrgkit.responses import parse_response

    parser = Parser.from_options(options)

    def work(inputs: Sequence[Input]) -> list[Any]:
        """Sentences are parsed together, so each is charged an equal share of the time."""
        began = time.monotonic()
        found = parser.batches.nbest([parser.batches.tokenize(each.datum) for each in inputs], nbest)
        seconds = (time.monotonic() - began) / len(inputs)
        pairs = zip(found, inputs, strict=True)
        return [parse_response(parses, text, {"i-id": item}, seconds) for parses, (item, text) in pairs]

    return work


def _generating(options: GeneratorOptions, nbest: int) -> _Work:
    from hrgkit.generator import Generator
    from hrgkit.responses import generation_response
    from hrgkit.runtime.loading import load_generation

    generate = partial(Generator(*load_generation(options)).generate, k=nbest)
    return lambda inputs: [generation_response(partial(generate, mrs), mrs, {"i-id": item}) for item, mrs in inputs]
