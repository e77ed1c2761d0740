"""What the bundled tokenizer changes in a treebank's text: `python -m benchmarks.text_edits PROFILE...`.

It prints each word that is not as the line has it, with its count, so that a wrong edit of correct text shows.
Markup that the grammar skips is left out first.
"""

import sys
from collections import Counter

from delphin import tsdb

from hrg.text.tokens import Tokenizer, join
from hrgkit import Parser


def _change(text: str, plain: Tokenizer, cleaning: Tokenizer) -> tuple[str, str] | None:
    """Return the words that differ after cleaning, as given and as cleaned, unless only spaces do."""
    given, cleaned = join(plain(text)).split(), join(cleaning(text)).split()
    if "".join(given) == "".join(cleaned):
        return None
    return " ".join(w for w in given if w not in cleaned), " ".join(w for w in cleaned if w not in given)


def main(profiles: list[str]) -> None:
    tokenizer = Parser.load().grammar.settings.tokenizer
    texts = [row[0] or "" for path in profiles for row in tsdb.Database(path).select_from("item", ["i-input"])]
    plain = Tokenizer(skip=tokenizer.skip, cling=tokenizer.cling)
    counts = Counter(filter(None, (_change(text, plain, tokenizer) for text in texts)))
    for (given, cleaned), count in counts.most_common():
        print(f"{count}\t{given}\t{cleaned}")
    print(f"{counts.total()} of {len(texts)} sentences are changed in more than their spaces")


if __name__ == "__main__":
    main(sys.argv[1:])
