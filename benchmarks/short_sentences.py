"""Pick short, plain sentences for the generator to learn from: `python -m benchmarks.short_sentences COUNT FILE...`.

A treebank of newspapers has few questions, clefts and reflexives, so those get a share of their own.
"""

import re
import sys
from pathlib import Path
from random import Random

from grammar_io.lines import numbered_lines

_SENTENCE = re.compile(r"(?:^|(?<=[.?!] ))[A-Z][a-z']*(?:,? [A-Za-z][a-z']*){2,13}[.?](?= [A-Z]|$)")
_BARE = re.compile(r"(?i:he|she|they|we|the|this|these|her|his)(?: [a-z']+){2,11}")
_VERB = re.compile(r"ed\b|\b(is|was|were|are|has|had|have|will)\b")
_KINDS = {
    r"^(Who|What|Which|Whose)\b.* (did|had|was|were|has|have|can|could|would|should|does|is|are) .*\?": 0.12,
    r"^(Did|Had|Was|Were|Has|Have|Does|Is|Are|Will|Could|Should)(n't)? .*\?": 0.08,
    r"^It('s| is| was) .* (who|that) ": 0.03,
    r"(ed|en) by ": 0.06,
    r"sel(f|ves)\b": 0.04,
    r"\b(had|were|was|has)n't |\bhad \w+ed ": 0.06,
    r"^There |\bthere to be|\bit to be": 0.04,
    r" to [a-z]+ (to|about|with|at|from)\W*$|(easy|hard|difficult|fun|nice|likely|about|seems?|seemed) to ": 0.04,
    r"\w (who|that|which) \w": 0.08,
    r"": 0.45,
}
"""The share of the sentences that is picked by each pattern."""


def sentences(path: Path) -> list[str]:
    """A dictionary's examples lack their capital and their stop, and get them."""
    lines = [line for _, line in numbered_lines(path)]
    bare = [line[0].upper() + line[1:] + "." for line in lines if _BARE.fullmatch(line) and _VERB.search(line)]
    return [*bare, *(sentence for line in lines for sentence in _SENTENCE.findall(line))]


def main(count: str, *files: str) -> None:
    random, found = Random(0), sorted({each for file in files for each in sentences(Path(file))})
    random.shuffle(found)
    picked: dict[str, None] = {}
    for pattern, share in _KINDS.items():
        fitting = [each for each in found if each not in picked and re.search(pattern, each)]
        picked |= dict.fromkeys(fitting[: round(share * int(count))])
    print(*random.sample(list(picked), len(picked)), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
