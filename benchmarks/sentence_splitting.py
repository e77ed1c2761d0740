"""Our sentence splitter beside four libraries, on the paragraphs of a CoNLL-U file.

    pip install nupunkt pysbd sentencex syntok
    python -m benchmarks.sentence_splitting en_ewt-ud-test.conllu

A library that is not installed is left out.
"""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from itertools import accumulate, pairwise
from pathlib import Path

from grammar_io.lines import numbered_lines
from hrg.metrics.edm import Match, total
from hrgkit import Parser
from hrgkit.batches import Tokenized

Splitter = Callable[[str], Iterable[str]]


def paragraphs(path: Path) -> Iterator[list[str]]:
    sentences: list[str] = []
    for _, line in numbered_lines(path):
        if line.startswith(("# newpar", "# newdoc")) and sentences:
            yield sentences
            sentences = []
        elif line.startswith("# text = "):
            sentences.append(line.removeprefix("# text = "))
    yield sentences


def boundaries(sentences: Iterable[str]) -> set[int]:
    """Return the places between sentences, counted in letters and digits."""
    ends = list(accumulate(sum(map(str.isalnum, sentence)) for sentence in sentences))
    return set(ends) - {0, *ends[-1:]}


def _ours() -> Splitter:
    parser = Parser.load()
    tokenizer = parser.pipeline.tables.grammar.settings.tokenizer

    def split(text: str) -> list[str]:
        parts = parser.batches.split(Tokenized(text, tokenizer(text)))
        starts = [0, *(part.tokens[0].start for part in parts[1:]), len(text)]
        return [text[start:end] for start, end in pairwise(starts)]

    return split


def _library(name: str) -> Splitter:
    module = import_module("syntok.segmenter" if name == "syntok" else name)
    splitters: dict[str, Callable[[], Splitter]] = {
        "nupunkt": lambda: module.sent_tokenize,
        "pysbd": lambda: module.Segmenter(language="en").segment,
        "sentencex": lambda: partial(module.segment, "en"),
        "syntok": lambda: (
            lambda text: [
                "".join(token.value for token in sentence) for part in module.analyze(text) for sentence in part
            ]
        ),
    }
    return splitters[name]()


def score(split: Splitter, gold: list[list[str]]) -> Match:
    pairs = [(boundaries(sentences), boundaries(split(" ".join(sentences)))) for sentences in gold]
    return total(Match(len(wanted), len(found), len(wanted & found)) for wanted, found in pairs)


def main() -> None:
    gold = list(paragraphs(Path(sys.argv[1])))
    print(f"{len(gold):,} paragraphs, {sum(map(len, gold)):,} sentences")
    libraries = {name: _library(name) for name in ("nupunkt", "pysbd", "sentencex", "syntok") if find_spec(name)}
    for name, split in ({"hrg": _ours()} | libraries).items():
        began = time.process_time()
        found = score(split, gold)
        precision, recall = 100 * found.both / found.found, 100 * found.both / found.gold
        print(f"{name:10} P {precision:.1f}  R {recall:.1f}  F {found.f1:.1f}  {time.process_time() - began:.1f} s")


if __name__ == "__main__":
    main()
