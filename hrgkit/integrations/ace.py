"""Answering on standard streams in place of ACE's executable."""

from collections.abc import Callable, Iterator
from pathlib import Path

from grammar_io.delphin.ace import AceWriter, mrs_texts
from grammar_io.files import read_chunks, source_name
from grammar_io.lines import split_lines
from hrg.errors import UsageError
from hrgkit.options import ParserOptions, find_source
from hrgkit.responses import Processor


def answers(
    grammar: Path | None, inputs: Path, writer: AceWriter, *, generate: bool, n: int, say: Callable[[str], None]
) -> Iterator[str]:
    """Yield the text of each answer before the next input is read. `say` hears why an input has no result."""
    processor = _load(_source(grammar), generate=generate, say=say)
    yield writer.run(processor.run_info)
    lines = (line for _, line in split_lines(read_chunks(inputs), source_name(inputs)))
    for datum in mrs_texts(lines) if generate else lines:
        response = processor.interact(datum, n)
        if "error" in response:
            say(f"NOTE: {response['error']}")
        yield writer.response(response)


def _source(grammar: Path | None) -> Path:
    """PyDelphin insists that `-g` names a file, so a model may be given by its manifest."""
    path = find_source(grammar)
    if path.suffix == ".dat":
        raise UsageError(f"{path} is ACE's own kind of grammar: give -g english, a .shrg file or a manifest.json")
    return path.absolute().parent if path.name == "manifest.json" else path


def _load(source: Path, *, generate: bool, say: Callable[[str], None]) -> Processor:
    if generate:
        from hrgkit.generator import Generator

        return Generator.load(source)
    from hrgkit.parser import Parser

    return Parser.from_options(ParserOptions(source), say)
