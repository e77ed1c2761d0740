"""How many predicates the aligner gives their gold span: `python -m benchmarks.alignment TREEBANK...`."""

import sys
from pathlib import Path

from delphin.codecs import simplemrs

from grammar_io.treebanks import read_treebanks
from grammar_io.treebanks.erg import GoldAnalysis
from hrg.extraction.alignment import align
from hrg.frameworks.naming import UNDERSCORED


def main() -> None:
    """The aligner is never shown a span: it sees predicates in their order, and the derivation."""
    analyses = [each for each in read_treebanks(map(Path, sys.argv[1:])) if isinstance(each, GoldAnalysis)]
    usable = [(each, found) for each in analyses if (found := each.unaligned())]
    right = [
        (predication.cfrom, predication.cto) == tuple(span)
        for (analysis, _), spans in zip(usable, align([found for _, found in usable], UNDERSCORED), strict=True)
        for predication, span in zip(simplemrs.decode(analysis.mrs).rels, spans, strict=True)
    ]
    print(f"{sum(right):,} of {len(right):,} predicates in {len(usable):,} items: {sum(right) / len(right):.1%}")


if __name__ == "__main__":
    main()
