"""Making [incr tsdb()] profiles: filled as `delphin process` fills them with ACE, or as a treebank of chosen parses."""

import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from grammar_io.delphin import filling, profiles, responses
from grammar_io.delphin.profiles import Input
from grammar_io.files import DEFAULT_ENCODING, STANDARD_INPUT
from grammar_io.lines import LONGEST_LINE, read_lines
from hrg.errors import HrgError, LimitError, UsageError
from hrgkit.options import MOST_READINGS, GeneratorOptions, ParserOptions
from hrgkit.progress import SILENT, Progress
from hrgkit.runtime.batching import batch_size, batched
from hrgkit.runtime.parallel import Workers, ordered_map
from hrgkit.runtime.shared_gpu import shared_gpu

if TYPE_CHECKING:
    from hrgkit.results import Parse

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
    encoding: str = DEFAULT_ENCODING,
    workers: Workers | None = None,
    progress: Progress = SILENT,
) -> Processed:
    """Fill an [incr tsdb()] profile. It is not changed unless the run ends well; a failed item gets its `error`.

    Args:
        profile: The profile to fill. With a `source`, it may be a new folder.
        options: The parser. Generation takes only its grammar or model, and its scorer.
        source: The profile whose sentences are parsed, or whose MRSs are generated from; or a file with a sentence on
            each line, whose numbers become the items' ids.
        generate: Whether to generate.
        nbest: The most readings, or sentences, for an input.
        force: Whether `profile` may lose treebank decisions, or parses to generated sentences and the reverse.
        encoding: That of a file of sentences.
        workers: Where the work is done.
        progress: Told of each item, and of each failure.

    Raises:
        UsageError: The folders are no profiles or do not fit together, or work would be lost.
        FormatError: A profile is damaged.
    """
    target, options, workers = Path(profile), options or ParserOptions(), workers or Workers()
    origin = target if source is None else Path(source)
    is_text = source is not None and (origin == STANDARD_INPUT or (origin.exists() and not origin.is_dir()))
    if generate and (is_text or origin.resolve() == target.resolve()):
        raise UsageError("--generate needs a --source, another profile that holds the MRSs")
    if generate and options.device == "cuda":
        raise UsageError("cannot use --device cuda with --generate: generation runs on the CPU")
    if not 1 <= nbest <= MOST_READINGS:
        raise UsageError(f"--nbest must be from 1 to {MOST_READINGS:,}, not {nbest}")
    counts: Counter[str] = Counter()
    with ExitStack() as stack:
        items = stack.enter_context(filling.skeleton(_lines(origin, encoding))) if is_text else origin
        filling.check_target(target, items, generate=generate, force=force)
        inputs = partial(profiles.semantics if generate else profiles.sentences, items)
        if not (total := sum(1 for _ in inputs())):
            raise UsageError(f"{origin} has no {'results to generate from' if generate else 'items to parse'}")
        run = responses.run(options.name) | {"items": total}
        if generate:
            scorer = cast(Any, options.scorer), options.scorer_options
            own = GeneratorOptions(options.source, options.encoding, *scorer, words=options.words)
            setup, size = partial(_generating, own, nbest), _GRAPHS
        else:
            options = stack.enter_context(shared_gpu(options, workers, progress.note))
            setup, size = partial(_parsing, options, nbest), batch_size()
        progress.stage("Generating" if generate else "Parsing", total)
        answers = stack.enter_context(closing(ordered_map(setup, batched(inputs(), size), workers)))
        filling.fill(target, items, _reported(answers, run, counts, progress))
    return Processed(total, counts["failed"])


def save_treebank(parses: "Iterable[Parse | HrgError]", folder: str | PathLike[str], *, force: bool = False) -> None:
    """Write parses as a profile, each as the accepted analysis of its sentence. `train` and PyDelphin read it.

    Args:
        parses: Those of a model or a DMRS grammar. An error from `Parser.parse_all` is left out, with a warning.
        folder: A new folder, or one that this function wrote.
        force: Whether any other profile there may be replaced.

    Raises:
        UsageError: There are no parses, they have no MRS, or the folder holds other work.
    """
    from hrgkit.responses import to_response
    from hrgkit.results import check_format

    run, kept = responses.run(""), []
    for number, parse in enumerate(parses, 1):
        if not isinstance(parse, HrgError):
            check_format((parse.source or parse).kind, "simplemrs")
        text = "" if isinstance(parse, HrgError) else parse.text
        response = to_response("parse", parse if isinstance(parse, HrgError) else [parse], text, {"i-id": number}, 0)
        if "error" in response:
            warnings.warn(f"sentence {number} is left out of {folder}: {response['error']}", stacklevel=2)
        else:
            response["run"] = run
            kept.append(response)
    if not kept:
        raise UsageError(f"there are no parses to save in {folder}")
    filling.write_treebank(Path(folder), kept, force=force)


def _lines(path: Path, encoding: str) -> Iterator[Input]:
    for lines in read_lines(path, encoding):
        for source, number, text in lines:
            if len(text) > LONGEST_LINE:
                raise LimitError.at(f"the line is past the limit of {LONGEST_LINE:,} characters", source, number)
            yield Input(number, text)


def _reported(
    batches: Iterable[list[Any]], run: dict[str, Any], counts: Counter[str], progress: Progress
) -> Iterator[Any]:
    for batch in batches:
        for response in batch:
            response["run"] = run
            if "error" in response:
                counts["failed"] += 1
                progress.note(f"item {response['keys']['i-id']}: {response['error']}")
        progress.advance(len(batch))
        yield from batch


def _parsing(options: ParserOptions, nbest: int) -> _Work:
    from hrgkit.parser import Parser
    from hrgkit.responses import to_response

    parser = Parser.from_options(options)

    def work(inputs: Sequence[Input]) -> list[Any]:
        """Sentences are parsed together, so each is charged an equal share of the time."""
        began = time.monotonic()
        found = parser.batches.nbest([parser.batches.tokenize(each.datum) for each in inputs], nbest)
        seconds = (time.monotonic() - began) / len(inputs)
        pairs = zip(found, inputs, strict=True)
        return [to_response("parse", parses, text, {"i-id": item}, seconds) for parses, (item, text) in pairs]

    return work


def _generating(options: GeneratorOptions, nbest: int) -> _Work:
    from hrgkit.generator import Generator
    from hrgkit.runtime.loading import load_generation

    generator = Generator(*load_generation(options))

    def answer(each: Input) -> Any:
        response = generator.interact(each.datum, nbest)
        response["keys"] = {"i-id": each.item}
        return response

    return lambda inputs: list(map(answer, inputs))
