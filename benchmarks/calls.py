"""The processor's milliseconds for each call from Python: `python benchmarks/calls.py SENTENCES.txt [PATTERN]`.

It times whichever checkout `PYTHONPATH` names, and leaves out what that lacks. `make bench` runs it. Each line has a
name and a time; a peer's name is ours, ` ~ ` and its own.
"""

import gc
import re
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from operator import attrgetter, methodcaller
from pathlib import Path
from typing import Any

import hrgkit
from grammar_io.shrg import reader
from hrg.hypergraph import Edge, Hypergraph

STACKED = "The girls see the boys" + " with the telescopes in the parks" * 6 + "."
_CHAINS = "S(a, b) -> { next(a, b) }\nS(a, c) -> S(b, c) { next(a, b) }"
_TREES = "T(x) -> { }\nT(x) -> T(l) T(r) { left(x, l) right(x, r) }"
_FORMATS = ("eds", "eds-json", "simplemrs", "mrp", "arcs", "sdp", "propositions", "logic")
_WARMING = "A heron that we fed didn't leave."


def spent(work: Callable[[], object]) -> float:
    gc.collect()  # Or the work may pay for a full collection that making its inputs has brought due.
    began = time.process_time()
    work()
    return 1000 * (time.process_time() - began)


def batch(call: Callable[[Sequence[Any]], Any], inputs: Sequence[Any]) -> float:
    """Return the time for one input of a call that takes many. The first is only for warming up."""
    list(call(inputs[:1]))
    return spent(lambda: list(call(inputs[1:]))) / len(inputs[1:])


def each(call: Callable[[Any], object], inputs: Sequence[Any]) -> float:
    """The same, for a call that takes one. An input may be refused, but not the first."""

    def attempt(given: object) -> None:
        with suppress(hrgkit.HrgError):
            call(given)

    call(inputs[0])
    return batch(partial(map, attempt), inputs)


def share(stage: str, model: str, texts: Sequence[str]) -> float:
    """Return the time that the encoder takes of a parse, or its matrix products in int8, which are its limit."""
    return _stages(model, tuple(texts))[stage]


@cache
def _stages(model: str, texts: Sequence[str]) -> dict[str, float]:
    from unittest.mock import patch

    from scorers.neural.runtime import OnnxNetworks
    from scorers.neural.sessions import Session

    parser, totals = hrgkit.Parser.load(model, device="cpu"), Counter[str]()

    def watched(owner: Any, method: str, stage: Callable[[Any], str]) -> Any:
        def timed(self: object, first: Any, *rest: Any) -> Any:
            began, result = time.process_time_ns(), original(self, first, *rest)
            totals[stage(first)] += time.process_time_ns() - began
            return result

        original = getattr(owner, method)
        return patch.object(owner, method, timed)

    _warmed(parser)
    encoding = watched(OnnxNetworks, "encode", lambda _: "encoder")
    with encoding, watched(Session, "__call__", lambda rows: "products" if str(rows.dtype) == "uint8" else ""):
        whole = spent(lambda: list(parser.parse_all(texts)))
    return {"whole": whole / len(texts)} | {stage: total / 1e6 / len(texts) for stage, total in totals.items()}


def _suite() -> list[str]:
    lines = Path("grammars/english-amr.suite").read_text(encoding="utf-8").splitlines()
    return [line.partition("\t")[0].lstrip("*") for line in lines if line and not line.startswith("#")]


def _warmed(parser: Any) -> Any:
    """Return a parser that has loaded all its kernels."""
    list(parser.parse_all([STACKED, *_suite()]))
    return parser


def _by_nltk() -> float:
    from tests.oracles.nltk_features import nltk_parser

    grammar = hrgkit.load_grammar("english-amr.shrg")
    peer, words = nltk_parser(grammar), [[t.text.lower() for t in grammar.settings.tokenizer(x)] for x in _suite()]
    return each(lambda sentence: next(iter(peer.parse(sentence)), None), words)


def _derive(rules: str, edges: list[Edge], *external: int) -> float:
    graph = Hypergraph(len(edges) + 1, tuple(edges), external)
    return each(hrgkit.Generator(reader.loads(rules)).derive, [graph] * 2)


def rows(texts: list[str]) -> Iterator[tuple[str, Callable[[], float]]]:
    """Yield each name with its measure. Only the measures that are run load anything."""
    loaded = cache(lambda: hrgkit.Parser.load(graph="dmrs", device="cpu"))
    parser = cache(lambda: _warmed(loaded()))
    nlp = cache(lambda: __import__("spacy").load("en_core_web_sm"))
    few = texts[: max(len(texts) // 4, 5)]

    def parses(given: list[str]) -> list[Any]:
        """A parse keeps what it has worked out, so each view gets new ones."""
        return [parse for parse in parser().parse_all(given) if isinstance(parse, hrgkit.Parse)]

    def view(call: Callable[[Any], object]) -> Callable[[], float]:
        return lambda: each(call, parses(texts))

    yield "Parser.load", lambda: spent(loaded)
    yield "Parser.load ~ spaCy", lambda: spent(nlp)
    yield "Parser.parse_all", lambda: batch(parser().parse_all, texts)
    yield "Parser.parse_all ~ spaCy", lambda: batch(nlp().pipe, texts)
    yield "Parser.parse", lambda: each(parser().parse, texts)
    yield "Parser.parse ~ spaCy", lambda: each(nlp(), texts)
    yield "Parser.nbest, 5", lambda: each(lambda text: parser().nbest(text, 5), texts)
    yield "Parser.kbest, 5", lambda: each(lambda text: parser().kbest(text, 5), few)
    yield "Parser.discriminants", lambda: each(parser().discriminants, few)  # type: ignore[attr-defined, unused-ignore]
    for model in ("english", "english-large"):
        for stage, name in (("whole", "a parse"), ("encoder", "its encoder"), ("products", "its matrix products")):
            yield f"{model}: {name}", partial(share, stage, model, texts)
    for name in ("eds", "dmrs", "mrs", "propositions"):
        yield f"Parse.{name}", view(methodcaller(name))
    yield "Parse.scopes, counted", view(lambda parse: parse.scopes().count)
    yield "Parse.valid", view(attrgetter("valid"))
    for name in _FORMATS:
        yield f"Parse.format, {name}", view(methodcaller("format", name))
    yield "Generator.load", lambda: spent(hrgkit.Generator.load)
    yield "Generator.generate", lambda: each(hrgkit.Generator.load().generate, [p.mrs() for p in parses(few)])
    yield "workbench: a sentence of a suite", lambda: batch(hrgkit.Parser.load("english-amr.shrg").parse_all, _suite())
    yield "workbench: a sentence of a suite ~ NLTK", _by_nltk
    fragment = cache(lambda: hrgkit.Parser.load("fragment.shrg"))
    yield (
        "workbench: the 1,000 best of twelve stacked PPs",
        lambda: each(partial(fragment().kbest, k=1000), [STACKED] * 2),
    )
    chain = [Edge("next", (node, node + 1)) for node in range(200)]
    yield "workbench: deriving a chain of 200 edges", partial(_derive, _CHAINS, chain, 0, 200)
    for size in (200, 2000):
        tree = [Edge("left" if node % 2 else "right", ((node - 1) // 2, node)) for node in range(1, size + 1)]
        yield f"workbench: deriving a tree of {size:,} edges", partial(_derive, _TREES, tree, 0)


def main(sentences: str, pattern: str = "") -> None:
    """The pattern finds the names to time. Peers are timed only beside the checkout that holds this file."""
    is_ours = Path(hrgkit.__file__).resolve().parents[1] == Path(__file__).resolve().parents[1]
    for name, measure in rows([_WARMING, *Path(sentences).read_text(encoding="utf-8").splitlines()]):
        ours, _, peer = name.partition(" ~ ")
        if re.search(pattern, ours) and (is_ours or not peer):
            try:
                print(name, measure(), flush=True)
            except (AttributeError, ImportError, OSError, hrgkit.HrgError) as error:
                print(f"{name}: {error}", file=sys.stderr)


if __name__ == "__main__":
    main(*sys.argv[1:])
