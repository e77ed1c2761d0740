"""Edits that turn the Penn Treebank's tokens back into the plain sentence."""

import re
from collections.abc import Iterator

from hrg.text.rewriting import JOINT, Edit

_BRACKETS = {"lrb": "(", "rrb": ")", "lsb": "[", "rsb": "]", "lcb": "{", "rcb": "}"}
_SYMBOL = re.compile(r"-([lr][rsc]b)-|\\([/*])", re.IGNORECASE)
_SIGN = re.compile(r""" (?:[,;:.?!%)\]}”’'"](?: |$)|[?!]|''|[(\[{“‘`$£€¥]`? )""")
"""A line without this has no space to take out."""
_SPACE = re.compile(
    r"""
      (?<=\S) [ ] (?= (?:[,;:%)\]}”’]|[?!]+|''?)(?!\S) )
    | (?<=[^\s.]) [ ] (?= \.(?!\S|[ ]\.) )
    | (?: (?<=(?<!\S)[(\[{“‘`]) | (?<=(?<!\S)``) ) [ ] (?=\S)
    | (?<=[$£€¥]) (?<!\d.) [ ] (?=\.?\d)
    """,
    re.VERBOSE,
)
_LONE_QUOTE = re.compile(r'(?<!\S)"(?!\S)')


def symbols(text: str) -> Iterator[Edit]:
    """Read `-LRB-` and its kin, and the escaped `\\/` and `\\*`."""
    if "B-" in text or "b-" in text or "\\" in text:
        for found in _SYMBOL.finditer(text):
            yield Edit(*found.span(), found[2] or _BRACKETS[found[1].lower()])


def spaces(text: str) -> Iterator[Edit]:
    """Attach punctuation to its neighbours."""
    if not _SIGN.search(" " + text):
        return
    yield from (Edit(*found.span(), JOINT) for found in _SPACE.finditer(text))
    quotes = [found.start() for found in _LONE_QUOTE.finditer(text)]
    if len(quotes) % 2 == 0:
        for opening, closing in zip(quotes[::2], quotes[1::2], strict=True):
            yield Edit(opening + 1, opening + 2, JOINT)
            yield Edit(closing - 1, closing, JOINT)
