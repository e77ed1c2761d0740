"""What adapting the bundled model gains and loses: `python -m benchmarks.adapting DEV [own corrections genre later]`.

`DEV` is the folder that holds the profiles `wsj20`, `handp12` and `wlb03`.
"""

import sys
from collections.abc import Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from delphin.commands import mkprof

import hrgkit
from grammar_io.treebanks import gold_items, read_treebanks
from hrg.extraction.derive import Item
from hrg.frameworks import FRAMEWORKS
from hrg.hypergraph import AlignedGraph
from hrg.metrics.edm import core_triples
from hrgkit.options import find_source

_SENTENCES = 10


@cache
def _items(profile: Path) -> list[Item]:
    return gold_items(read_treebanks(profile), "eds", lambda _: None)


def _triples(graph: AlignedGraph) -> object:
    return core_triples(graph, FRAMEWORKS["eds"])


@cache
def _parses(model: Path | None, profile: Path) -> list[hrgkit.Parse | hrgkit.HrgError]:
    return list(hrgkit.Parser.load(model).parse_all(item.text for item in _items(profile)))


def _edm(model: Path | None, profile: Path) -> float:
    shared = total = 0
    for item, parse in zip(_items(profile), _parses(model, profile), strict=True):
        gold = core_triples(item.graph, FRAMEWORKS["eds"])
        found = core_triples(parse.graph, FRAMEWORKS["eds"]) if isinstance(parse, hrgkit.Parse) else gold - gold
        shared, total = shared + (gold & found).total(), total + gold.total() + found.total()
    return 200 * shared / total


def _adapted(treebank: Path, dev: Path) -> Path:
    """Adapt as the manual does, and print the harm to `wsj20`."""
    model, options = treebank.with_name("model"), hrgkit.TrainingOptions(init=find_source("english"))
    hrgkit.train(treebank, treebank, model, options, device="cpu")
    before, after = ([getattr(each, "graph", None) for each in _parses(own, dev / "wsj20")] for own in (None, model))
    changed = sum(old != new for old, new in zip(before, after, strict=True)) / len(before)
    old, new = (_edm(own, dev / "wsj20") for own in (None, model))
    print(f"  wsj20: {changed:.1%} of the analyses change; edm {old:.2f} to {new:.2f}")
    return model


def own(dev: Path, scratch: Path) -> None:
    """Adapt on the model's own parses."""
    parser = hrgkit.Parser.load()
    hrgkit.save_treebank([parser.parse(item.text) for item in _items(dev / "wlb03")[:_SENTENCES]], scratch / "own")
    _adapted(scratch / "own", dev)


def corrections(dev: Path, scratch: Path) -> None:
    """Adapt on sentences whose gold graph is a later reading."""
    parser = hrgkit.Parser.load()
    found = (
        parse
        for item in _items(dev / "handp12")[::3]
        for parse in parser.nbest(item.text, 10)[1:]
        if _triples(parse.graph) == _triples(item.graph)
    )
    chosen = list(islice(found, _SENTENCES))
    hrgkit.save_treebank(chosen, scratch / "corrected")
    parser = hrgkit.Parser.load(_adapted(scratch / "corrected", dev))
    kept = sum(_triples(parser.parse(parse.text).graph) == _triples(parse.graph) for parse in chosen)
    print(f"  {kept} of {len(chosen)} sentences parse as corrected")


def genre(dev: Path, scratch: Path) -> None:
    """Adapt on every other sentence of `wlb03`, and score on the rest."""
    ids = [item.id for item in _items(dev / "wlb03")]
    _on_halves(dev, scratch, ids[::2], ids[1::2])


def later(dev: Path, scratch: Path) -> None:
    """Adapt on the first half of `wlb03`, and score on the second, which shares hardly a post with it."""
    ids = [item.id for item in _items(dev / "wlb03")]
    _on_halves(dev, scratch, ids[: len(ids) // 2], ids[len(ids) // 2 :])


def _on_halves(dev: Path, scratch: Path, seen: Sequence[str], unseen: Sequence[str]) -> None:
    for name, ids in (("seen", seen), ("unseen", unseen)):
        where = " or ".join(f"i-id == {each}" for each in ids)
        mkprof(scratch / name, source=dev / "wlb03", where=where, full=True, quiet=True)
    model = _adapted(scratch / "seen", dev)
    print(f"  the other half: edm {_edm(None, scratch / 'unseen'):.2f} to {_edm(model, scratch / 'unseen'):.2f}")


def main(dev: Path, names: Sequence[str]) -> None:
    for run in (own, corrections, genre, later):
        if not names or run.__name__ in names:
            print(run.__name__, flush=True)
            with TemporaryDirectory() as scratch:
                run(dev, Path(scratch))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
