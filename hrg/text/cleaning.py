"""Turning text as people have it into the plain sentence. A grammar chooses the steps with `%clean`."""

import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator

import regex

from hrg.text import markup, penn
from hrg.text.rewriting import Edit, Rewritten

INVISIBLE = r"[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
"""Soft hyphens, spaces of no width, and marks of direction."""
_UNSEEN = regex.compile(rf"{INVISIBLE}|(?<=\p{{Latin}})[\u200c\u200d]")
_ODD_APOSTROPHE = regex.compile(r"(?<=\p{L})[´ʼ‘`′＇‛](?=\p{L})|(?<=s)[´ʼ](?!\w)")
_COMPATIBLE = regex.compile("[\ufb00-\ufb06\uff01-\uff5e\U0001d400-\U0001d7ff]")
"""Ligatures, wide characters, and the mathematical letters that stand in for bold and italic."""
_CLUSTER = regex.compile(r"\X")


def _unseen(text: str) -> Iterator[Edit]:
    if not text.isascii():
        yield from (Edit(*found.span()) for found in _UNSEEN.finditer(text))


def _composed(text: str) -> Iterator[Edit]:
    if not unicodedata.is_normalized("NFC", text):
        for cluster in _CLUSTER.finditer(text):
            if (composed := unicodedata.normalize("NFC", cluster[0])) != cluster[0]:
                yield Edit(*cluster.span(), composed)


def _characters(text: str) -> Iterator[Edit]:
    """Read any mark like an apostrophe inside a word as one, and ligatures and wide letters as plain letters."""
    if "`" in text or not text.isascii():
        yield from (Edit(*found.span(), "'") for found in _ODD_APOSTROPHE.finditer(text))
        yield from (Edit(*f.span(), unicodedata.normalize("NFKC", f[0])) for f in _COMPATIBLE.finditer(text))


_STEPS: tuple[tuple[str | None, Callable[[str], Iterable[Edit]]], ...] = (
    ("entities", markup.entities),
    (None, _unseen),
    (None, _composed),
    ("markdown", markup.markdown),
    ("brackets", markup.brackets),
    ("characters", _characters),
    ("penn", penn.symbols),
    ("penn", penn.spaces),
)
"""In order, each with the name that turns it on. Those without one are for every grammar."""

CLEANERS = ("tags", *dict.fromkeys(name for name, _ in _STEPS if name))
"""The names that `%clean` takes."""


def cleaned(text: str, cleaners: Collection[str], skipped: Iterable[Edit] = ()) -> Rewritten:
    """Return `text` after the steps that `cleaners` name. Tags go first, together with the grammar's own markup."""
    result = Rewritten.of(text)
    if edits := [*skipped, *(markup.tags(text) if "tags" in cleaners else ())]:
        result = result.edited(edits)
    for name, step in _STEPS:
        if (name is None or name in cleaners) and (edits := list(step(result.text))):
            result = result.edited(edits)
    return result
