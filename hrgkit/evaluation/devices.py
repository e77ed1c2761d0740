"""Comparing a GPU with the CPU, on the user's own sentences."""

import time
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import attrs

from grammar_io import graphs
from grammar_io.files import DEFAULT_ENCODING
from grammar_io.lines import Line, read_lines
from hrg.errors import UsageError
from hrg.metrics import edm
from hrgkit.options import ParserOptions
from hrgkit.runtime.parallel import Workers
from hrgkit.streams.parse import parse_lines
from hrgkit.streams.records import LineOptions
from scorers.devices import Device

_FORMAT = "plain"


class Timing(NamedTuple):
    """One device's run."""

    seconds: float
    """With the start of the workers."""
    tokens_a_second: float
    """After the first batch of sentences, if there are more."""


class Comparison(NamedTuple):
    """What `compare_devices` found."""

    sentences: int
    same: int
    """How many have the same graph on both devices."""
    edm: float
    """Of the GPU's graphs against the CPU's."""
    cpu: Timing
    cuda: Timing


def compare_devices(
    path: str | PathLike[str],
    options: ParserOptions | None = None,
    *,
    workers: Workers | None = None,
    encoding: str = DEFAULT_ENCODING,
) -> Comparison:
    """Parse a file of sentences on the GPU and then on the CPU. Raises `ModelError` if the GPU cannot be used."""
    lines = [line for arrived in read_lines(Path(path), encoding) for line in arrived if line.text.strip()]
    if not lines:
        raise UsageError(f"{path} has no sentences")
    options, workers = options or ParserOptions(), workers or Workers()
    (ours, cuda), (theirs, cpu) = _timed(lines, options, "cuda", workers), _timed(lines, options, "cpu", workers)
    pairs = list(zip(theirs, ours, strict=True))
    matches = [edm.compare(_triples(wanted), _triples(found)) for wanted, found in pairs]
    total = edm.total(each[kind] for each in matches for kind in edm.MEASURES["edm"] if kind in each)
    return Comparison(len(lines), sum(one == other for one, other in pairs), round(total.f1, 2), cpu, cuda)


def _timed(lines: Sequence[Line], options: ParserOptions, device: Device, workers: Workers) -> tuple[list[str], Timing]:
    began = time.monotonic()
    texts, marks = [], [(began, 0)]
    for answers in parse_lines([lines], attrs.evolve(options, device=device), LineOptions(_FORMAT), workers):
        texts += [answer.text for answer in answers]
        marks.append((time.monotonic(), marks[-1][1] + sum(answer.tokens for answer in answers)))
    (start, before), (end, after) = marks[workers.jobs if len(marks) > 2 * workers.jobs else 0], marks[-1]
    return texts, Timing(round(end - began, 2), round((after - before) / (end - start)))


def _triples(text: str) -> edm.Triples:
    graph = graphs.loads(text, _FORMAT)[0].graph
    return edm.graph_triples(graph) if graph else {}
