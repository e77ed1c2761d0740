"""How often a listed word gets its predicate in a new sentence, and comes back as written: `new_words.py [TABLE]`.

The table has a form, a predicate and two sentences on each row. Those of `new_words.tsv` were written by a model.
"""

import csv
import sys
import time
from pathlib import Path

import hrgkit
from hrg.frameworks import DMRS

_ROWS = 50_000


def is_right(parse: hrgkit.Parse, form: str, predicate: str) -> bool:
    """The parse is valid and has the predicate, and no other word of the term has a predicate of its own."""
    named = [found for edge, _ in parse.graph.predicates() if (found := DMRS.naming.split(edge.label))]
    others = {each.lemma for each in named if each.label != predicate} & set(form.lower().split()[1:])
    return bool(parse.valid) and predicate in [each.label for each in named] and not others


def main(table: Path) -> None:
    with table.open(encoding="utf-8") as stream:
        rows = list(csv.DictReader(stream, delimiter="\t"))
    cases = [(row["form"], row["predicate"], row[column]) for row in rows for column in ("first", "second")]
    parser, generator = hrgkit.Parser.load(graph="dmrs", words=table), hrgkit.Generator.load(words=table)
    parsed = returned = 0
    for (form, predicate, text), parse in zip(cases, parser.parse_all([case[2] for case in cases]), strict=True):
        if not (isinstance(parse, hrgkit.Parse) and is_right(parse, form, predicate)):
            print(f"parsed wrongly: {text}")
            continue
        said = generator.generate(parse)[0].text
        parsed, returned = parsed + 1, returned + (said == text)
        if said != text:
            print(f"{text} came back as {said}")
    print(f"{parsed} of {len(cases)} parsed with their predicates; {returned} of those came back word for word")
    began = time.process_time()
    hrgkit.Parser.load(words=[(f"zor{n:x}b", f"_zor{n:x}b_{'nva'[n % 3]}_1") for n in range(_ROWS)]).parse("It works.")
    print(f"a parser with {_ROWS:,} rows loads in {time.process_time() - began:.1f} s of CPU")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_suffix(".tsv"))
