"""How words are compared with rules: their normal form, key and shape."""

import unicodedata
from functools import lru_cache
from itertools import groupby

import regex

from hrg.text.cleaning import INVISIBLE
from hrg.text.tokens import LETTER, UNSPACED_SCRIPTS

WORD = "word"
"""The template shape that any run of letters has."""
ANY = "any"
"""The template shape that any one token has."""


_PIECE = regex.compile(rf"{LETTER}+|\S", regex.V1)
_VARIANTS = regex.compile(r"``|''|-{2,}|[‘’`“”„‐‑]")
_PLAIN = {"‘": "'", "’": "'", "`": "'", "‐": "-", "‑": "-"}
_UNSEEN = regex.compile(INVISIBLE)
_APOSTROPHES = regex.compile("[´ʼ‛]")
_LETTERS = regex.compile(r"\p{L}[\p{L}\p{M}]*")
_ACCENTS = regex.compile(r"(?<=\p{L})\p{M}+")


def plain(text: str) -> str:
    """Return `text` with one kind of each quote and dash, and compatibility characters spelled out."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _UNSEEN.sub("", _APOSTROPHES.sub("'", text)))
    elif not ("`" in text or "''" in text or "--" in text):
        return text
    return _VARIANTS.sub(lambda match: _PLAIN.get(match[0], "—" if match[0][0] == "-" else '"'), text)


@lru_cache(maxsize=1 << 13)
def key(text: str) -> str:
    """Return what words are matched by. The key of a run of tokens is their keys with spaces between."""
    if text.isalnum() and text.isascii():
        return text.lower()
    return " ".join(_PIECE.findall(plain(text).lower()))


def is_word(text: str) -> bool:
    """Whether `text` has the shape `WORD`: letters, with any accents or vowel signs."""
    return text.isalpha() or _LETTERS.fullmatch(text) is not None


@lru_cache(maxsize=1 << 13)
def shape(text: str) -> str:
    """Write capitals as `X`, other letters as `x` and digits as `d`, without repeats: `Mr.` is `Xx.`."""
    bare = plain(text) if text.isascii() else _ACCENTS.sub("", plain(text))
    marks = bare.translate(_ASCII_CLASSES) if bare.isascii() else map(_character_class, bare)
    return "".join([mark for mark, _ in groupby(marks)])


def _character_class(character: str) -> str:
    return "X" if character.isupper() else "x" if character.isalpha() else "d" if character.isdigit() else character


_ASCII_CLASSES = [_character_class(chr(code)) for code in range(128)]

_SCRIPT_RUNS = regex.compile("|".join(rf"(?P<{name}>\p{{{name}}}[\p{{{name}}}ー]*)" for name in UNSPACED_SCRIPTS))
_EMOJI = regex.compile(r"(?![©®™])[\p{ExtPict}\p{RI}][\p{ExtPict}\p{EComp} ]*")


def scripts(text: str) -> str:
    """Return the further shape, if any, of a word in scripts without spaces, such as `Han+Hiragana` or `Emoji`."""
    if text.isascii():
        return ""
    if _EMOJI.fullmatch(text):
        return "Emoji"
    runs = list(_SCRIPT_RUNS.finditer(text))
    return "+".join(str(run.lastgroup) for run in runs) if sum(len(run[0]) for run in runs) == len(text) else ""
