"""Edits that give informal English its standard spelling, where the line leaves no doubt of what is meant."""

import re
import unicodedata
from collections.abc import Collection, Iterator

from hrg.text.rewriting import Edit

BRITISH_SPELLINGS = {
    "ize": "ise", "ized": "ised", "izer": "iser", "ization": "isation", "yze": "yse",
    "or": "our", "orable": "ourable", "orful": "ourful", "orite": "ourite", "orhood": "ourhood",
    "ter": "tre", "ber": "bre", "gram": "gramme", "fense": "fence", "log": "logue",
}  # fmt: skip
"""By the American ending. These are no edits, as only a lexicon can tell *colour* from *contour*."""
_CONTRACTIONS = {
    word.replace("'", ""): word.index("'")
    for word in re.findall(
        r"\S+",
        """ain't aren't can't couldn't daren't didn't doesn't don't hadn't hasn't haven't isn't mightn't mustn't needn't
        oughtn't shan't shouldn't wasn't weren't won't wouldn't i'm i've i'd i'll you're you've you'll you'd he's she's
        it's it'll it'd we've they're they've they'll they'd that's that'll what's who's there's here's where's how's
        let's could've might've must've should've would've""",
    )
}
"""Each without its apostrophe, and where that belongs."""
_NOUN_BEFORE = r"\b(?:a|the|his|her|its|my|our|their|your|of|is|was|are|were)\s+"
_VERB = r"(?:be|have|go|do|get|take|see|say|try|make|call|tell|give|let|like|love|need|rather|just|never|not)\b"
_CONTEXTS = {
    "cant": (rf"(?s)(?!.*{_NOUN_BEFORE}$)", ""),
    "wont": (rf"(?s)(?!.*{_NOUN_BEFORE}$)", r"(?! to\b)"),
    "its": ("", r" (?:an?|the|not|been|my|your|our|so|too|just|because|going to|raining)(?![\w-])"),
    "lets": (r"(?s)(?:.*[.,;:!?\"“])?\s*$", r" (?:see|go|get|do|try|say|take|make|have|be|not|start|talk|meet)\b"),
    "id": (rf"(?s)(?!.*{_NOUN_BEFORE}$)", r" (?:like|love|rather|say|be|have|better|prefer|never)\b"),
    "ill": (r"(?s)(?:(?:.*(?:[.,;:!?\"“]|\b(?:and|but|so|then|think|if)))?\s*$)", f" {_VERB}"),
    "im": ("", r" \w"),
}
"""For those that are also words, the patterns that must match the text before and after."""
_CONTEXT = 24
"""Characters."""
_LOWER_LETTERS = bytes(ord(chr(code).lower()) if code < 128 and chr(code).isalpha() else 32 for code in range(256))
"""A table that leaves a line's words in lower case, with spaces between: the quickest way to look at them all."""
_BARE_FORMS = frozenset(map(str.encode, _CONTRACTIONS))
_ALONE = r"""(?i)(?:{0})(?<![\w'’/@.-]{0})(?![\w'’/@-]|\.\w)"""
_ODD_APOSTROPHE = re.compile(r"(?<=[^\W\d_])[´ʼ‘`′＇‛](?=[^\W\d_])|(?<=s)[´ʼ](?!\w)")
_COMPATIBLE = re.compile("[\ufb00-\ufb06\uff01-\uff5e\U0001d400-\U0001d7ff]")
"""Ligatures, wide characters, and the mathematical letters that stand in for bold and italic."""

_NEGATIVE = re.compile(r"[nN]['’][tT]\b")
_RARE_AUXILIARY = re.compile(r"\b(?:dare|ought|may|might|must|need|used|am|(sha))$", re.IGNORECASE)
_ROUGHLY = re.compile(r"(?<![^\s(])[~∼≈] ?(?=[$£€]?\d)")
_UNIT = re.compile(r"""(?<![\w.,/])(\d++(?:[.,/]\d++)?[¼½¾]?)(''|′′|["”″'’′])(?![^\W\dx]|["'])""")
_DIMENSION = re.compile(r""" ?\d{1,2}(?:["”″]|'')| (?:tall|long|wide|high|deep|thick|away|apart|across)\b""")
_DETERMINER = re.compile(r"\b(?:an?|the|this|that|my|your|his|her|its|our|their) $", re.IGNORECASE)
_UNIT_SIGN = re.compile(r"""["”″'’′](?<=[\d¼½¾].)""")


def is_english(words: Collection[str]) -> bool:
    """Whether a grammar with these `words` is one of English."""
    return all(word in words for word in ("the", "and", "not", "about"))


def characters(text: str) -> Iterator[Edit]:
    """Read any mark like an apostrophe inside a word as one, and ligatures and wide letters as plain letters."""
    if "`" in text or not text.isascii():
        yield from (Edit(*found.span(), "'") for found in _ODD_APOSTROPHE.finditer(text))
        yield from (Edit(*f.span(), unicodedata.normalize("NFKC", f[0])) for f in _COMPATIBLE.finditer(text))


def apostrophes(text: str) -> Iterator[Edit]:
    """Put the apostrophe back into `didnt` and `youre`."""
    for bare in _BARE_FORMS.intersection(text.encode("ascii", "replace").translate(_LOWER_LETTERS).split()):
        word = bare.decode()
        before, after = _CONTEXTS.get(word, ("", ""))
        for found in re.finditer(_ALONE.format(word), text):
            start, end = found.span()
            is_acronym = len(word) < 4 and found[0].isupper() and not text.isupper()
            if (
                not is_acronym
                and re.match(after, text[end : end + _CONTEXT].lower())
                and re.match(before, text[max(0, start - _CONTEXT) : start].lower())
            ):
                place = start + _CONTRACTIONS[word]
                yield Edit(place, place + 1, "'" + text[place])


def shorthand(text: str) -> Iterator[Edit]:
    """Spell out `~20`, `6"`, `5'10"`, and the negatives that are too rare for a treebank to teach, like `daren't`."""
    for found in _NEGATIVE.finditer(text):
        if verb := _RARE_AUXILIARY.search(text, max(0, found.start() - _CONTEXT), found.start()):
            yield Edit(*found.span(), " not")
            if verb[1]:
                yield Edit(*verb.span(), f"{verb[1]}ll")
    if "~" in text or not text.isascii():
        yield from (Edit(f.start(), f.start() + 1, "about ") for f in _ROUGHLY.finditer(text))
    if _UNIT_SIGN.search(text):
        yield from _units(text)


def _units(text: str) -> Iterator[Edit]:
    """A mark after a number is a unit, unless it closes a quotation."""
    is_quoted, reached = False, 0
    for found in _UNIT.finditer(text):
        for mark in re.findall(r"""["“”]|``|''""", text[reached : found.start()]):
            is_quoted = mark in ("“", "``") or (mark != "”" and not is_quoted)
        reached = found.end()
        number, mark = found.groups()
        if mark in ("'", "’", "′"):
            if not _DIMENSION.match(text, reached):
                continue
            one, several = "foot", "feet"
        elif (
            is_quoted and not (mark == "″" and '"' not in text and "”" in text) and not _DIMENSION.match(text, reached)
        ):
            is_quoted = False
            continue
        else:
            one, several = "inch", "inches"
        is_attribute = _DETERMINER.search(text, max(0, found.start() - _CONTEXT), found.start())
        space = " " if text[reached : reached + 1].isalnum() else ""
        yield Edit(*found.span(2), f" {one if number == '1' or is_attribute else several}{space}")
