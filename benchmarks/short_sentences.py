"""Pick short, plain sentences for the generator to learn from: `python -m benchmarks.short_sentences FILE...`."""

import re
import sys
from pathlib import Path

from grammar_io.lines import numbered_lines

_SENTENCE = re.compile(r"(?:^|(?<=[.?!] ))[A-Z][a-z']*(?:,? [A-Za-z][a-z']*){2,13}[.?](?= [A-Z]|$)")
_BARE = re.compile(r"(?i:he|she|they|we|the|this|these|her|his)(?: [a-z']+){2,11}")
_VERB = re.compile(r"ed\b|\b(is|was|were|are|has|had|have|will)\b")


def sentences(path: Path) -> list[str]:
    """A dictionary's examples lack their capital and their stop, and get them."""
    lines = [line for _, line in numbered_lines(path)]
    bare = [line[0].upper() + line[1:] + "." for line in lines if _BARE.fullmatch(line) and _VERB.search(line)]
    return [*bare, *(sentence for line in lines for sentence in _SENTENCE.findall(line))]


def main(*files: str) -> None:
    print(*dict.fromkeys(each for file in files for each in sentences(Path(file))), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
