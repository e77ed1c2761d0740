"""Edits that take markup out of a line: HTML, Markdown, and an editor's brackets."""

import re
from collections.abc import Iterator
from html import unescape
from html.entities import html5

from hrg.text.rewriting import Edit

_BLOCKS = frozenset(
    re.findall(
        r"\w+",
        """address article aside audio blockquote body br button caption center col colgroup dd details div dl dt embed
        fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hr html iframe img input legend li link
        main meta nav noscript object ol option p pre script section select source style summary table tbody td textarea
        tfoot th thead title tr ul video""",
    )
)
"""The elements that part the words on their two sides."""
_ELEMENTS = _BLOCKS.union(
    re.findall(
        r"\w+",
        """a abbr acronym b bdi bdo big cite code del dfn em font i ins kbd label mark nobr q s samp small span strike
        strong sub sup time tt u var wbr""",
    )
)
_PLACEHOLDERS = frozenset(["code", "kbd", "math", "samp", "var"])
"""A corpus leaves these empty, as in `<code/>`, where it has cut out a phrase that is not prose."""
_INSIDE_SENTENCES = frozenset(["br", "img", "wbr"])
"""The elements that stand unclosed among a sentence's words."""
_AMONG_WORDS = re.compile(r"(?<=[^\W\d_] )<\w+>(?=,? [a-z]|[.?!](?!\S))")
_TAG = re.compile(
    r"""<!--.{0,1000}?--> | <[!?](?:doctype|xml)\b[^<>]*+>
    | < (?P<closing>/)? (?P<name>[a-z][\w:-]*+)
        (?P<attributes>(?: \s++ [\w:-]++ (?: \s*+=\s*+ (?:"[^"<]*+" | '[^'<]*+' | [^\s"'<>]++) )? )*+)
      \s*+ (?P<empty>/)? >""",
    re.VERBOSE | re.IGNORECASE,
)
_ENTITY = re.compile(r"&(?:amp;)?(#\d{1,7};|#[xX][0-9A-Fa-f]{1,6};|[A-Za-z][A-Za-z0-9]{1,31};)")
_EMPHASIS = re.compile(r"(?<![\w*/\\})\]])(\*{1,3}|_{1,3})(?=[^\W_])[^*_]{1,300}?(?<!\s)(\1)(?![\w*{])")
_LINK = re.compile(r"(!?\[)[^\[\]]{1,300}+(\]\((?:https?://|[/#.])[^\s()]*+\))")
_ALTERED = re.compile(r"(?<![\w\]])\[([^\W\d_])\](?=[^\W\d_])")


def tags(text: str) -> Iterator[Edit]:
    """Drop HTML and XML tags. The signs of `x <y and z> 3` and of `List<String>` stay, as does a tag in backquotes.

    A tag that stands as a word and is never closed, as in `the <div> element`, is read as its name.
    """
    if "<" not in text:
        return
    found = list(_TAG.finditer(text))
    closed = {tag["name"].lower() for tag in found if tag["closing"]}
    for tag in found:
        name, attributes = (tag["name"] or "").lower(), tag["attributes"]
        is_open = name in _ELEMENTS and name not in closed and name not in _INSIDE_SENTENCES
        if (tag["empty"] and name in _PLACEHOLDERS) or (is_open and _AMONG_WORDS.match(text, tag.start())):
            yield Edit(*tag.span(), name)
        elif text[tag.start() - 1 : tag.start()] == text[tag.end() : tag.end() + 1] == "`":
            continue
        elif (
            not name
            or name in closed
            or tag["empty"]
            or (name in _ELEMENTS and (not attributes or "=" in attributes))
            or '="' in attributes
        ):
            yield Edit(*tag.span(), " " if name in _BLOCKS else "")


def entities(text: str) -> Iterator[Edit]:
    """Read HTML's character references, also where a feed has escaped them twice."""
    if "&" in text:
        for found in _ENTITY.finditer(text):
            if found[1].startswith("#") or found[1] in html5:
                yield Edit(*found.span(), unescape(f"&{found[1]}"))
            elif found[0].startswith("&amp;"):
                yield Edit(found.start(), found.start(1), "&")


def markdown(text: str) -> Iterator[Edit]:
    """Drop the marks of `*emphasis*`, and all of a link but its words."""
    if "*" in text or "_" in text or "](" in text:
        for found in (*_EMPHASIS.finditer(text), *_LINK.finditer(text)):
            yield Edit(*found.span(1))
            yield Edit(*found.span(2))


def brackets(text: str) -> Iterator[Edit]:
    """Drop the brackets around a first letter that was changed to fit a quotation: `[T]he`."""
    if "[" in text:
        for found in _ALTERED.finditer(text):
            yield Edit(*found.span(), found[1])
