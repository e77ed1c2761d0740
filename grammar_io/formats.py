"""The registry of formats. A new one takes a codec in `grammar_io.graphs` and a row of `FORMATS`.

This module is light, for the command line's sake: a codec is imported when it is first used.
"""

from typing import TYPE_CHECKING, Literal

import attrs

from hrg.errors import UsageError
from hrg.frameworks import GraphKind


@attrs.frozen
class Notation:
    """Enough of a notation to tell where one graph ends. All but `brackets` are regular expressions."""

    brackets: str
    """The pair around a graph, if there is one."""
    opaque: str
    """Strings and comments, in which brackets do not count."""
    boundary: str
    """The line feed before a line that can only begin a graph."""
    filler: str = "(?!)"
    """What may stand between graphs, besides space."""
    empty: str = "(?!)"
    """A record without brackets, or the end of one."""


_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
JSON = Notation("{}", _STRING, r'\n(?<!\[\n)(?<!\},\n)(?=\{ *"|null\b)', filler=r"[\[\],]", empty="null")
PENMAN = Notation("()", rf"{_STRING}|#(?<![^\s)]#).*+", r"\n(?=\(|# ::)", filler="#.*+")
_NATIVE_EDS = Notation("{}", rf"\({_STRING}", r"\n(?=[{#])", filler=r"#[^\s{]++")
_SIMPLE_DMRS = Notation("{}", _STRING, r"\n(?=dmrs\b)")
_ACE_NOTE = r"(?:NOTE|WARNING|ERROR):.*+"
_MRS_COMMENT = rf"(?<![^\s\]]);.*+|(?<![^\n])(?:#.*+|(?:SENT|SKIP):.*+|{_ACE_NOTE})"
"""ACE writes a derivation after a semicolon."""
SIMPLE_MRS = Notation(
    "[]", f"{_STRING}|{_MRS_COMMENT}", r"\n(?=\[\s*(?:[\]<\"]|(?:L?TOP|INDEX|RELS):))", filler=_MRS_COMMENT
)
_ACE = Notation("", "(?!)", r"\n(?=SENT:|SKIP:)|\n(?<=\n\n)(?=\(:)", filler=f";.*+|{_ACE_NOTE}")
_INDEXED_MRS = Notation("<>", f"{_STRING}|(?<!\\S);.*+", r"\n(?=< *h\d)", filler=";.*+")
_XML_FILLER = r"</?d?mrs-list[^>]*>|<!--(?s:.*?)-->|<[?!][^>]*>"
_XML = Notation("", "(?!)", r"\n(?=<d?mrs[\s>])", filler=_XML_FILLER, empty=r"</d?mrs>|<d?mrs(?:\s[^<>]*)?/>")
_PLAIN = Notation("{}", rf"{_STRING}|`(?:[^`\\\n]|\\.)*+`?|#.*+", r"\n(?=\(|\{[\s}])", filler="#.*+")
_TABLE = Notation("", "(?!)", r"\n(?=[ \t]*\n)", filler="#SDP.*+")


@attrs.frozen
class FormatSpec:
    """What the rest of the program knows of a format."""

    name: str
    codec: str
    """A module of `grammar_io.graphs`, or `module:object`. It has `encode`, and `decode` if the format is read."""
    kind: GraphKind | None = None
    """The kind of graph that it is written from, if it needs one."""
    sign: str | None = None
    """A regular expression for how a file begins, if the format is read."""
    syntax: Notation | None = None
    """How its files are cut into graphs, if the format is read."""
    comments: bool = False
    """Whether a line that begins with `#` may stand before a record."""
    pair: str = "{graph}"
    """How a graph is written with its sentence. By default, the codec writes the sentence if it can."""
    header: str = ""
    """What a file begins with, before its first record."""
    holds_mrs: bool = False
    """Whether it is read as any kind of graph that is asked for."""
    is_written: bool = True
    shows_derivation: bool = False
    is_view: bool = False
    """Whether it is derived from one of the ERG's graphs, as the manual's page on meanings tells."""
    draws: bool = False
    """Whether it needs the extra `draw`."""

    @property
    def may_show_confidence(self) -> bool:
        """Whether it may have room for confidences, as JSON and the table of propositions have."""
        return self.syntax is JSON or self.is_view


_JSON = r'(?:null\s*|[\[,]\s*)*+\{\s*(?=")'
_COMMENTS = r"(?:#.*\s*)*+"
_PENMAN = rf"{_COMMENTS}(?:\(\)\s*{_COMMENTS})*+\(\s*[^\s(),]+\s*/"
_DMRS_PENMAN = rf"{_PENMAN}(?s:.*?)\s:(?:cvarsort|\w+-(?:N?EQ|H|HEQ))\b"
_AMR = rf"(?!(?s:.*?)(?:\s:(?:(?:lnk|carg|BV)\s|type\s+[a-z][\s)])|/\s*\"?_)){_PENMAN}"
_EDS = r"(?:(?:#\S+\s*)?\{\s*\}\s*)*+(?:#[^\s{]+\s*)?\{\s*(?:[|:]|\([a-z ]*\)\s|[^\s(){}<]+:)"
_LINE_BEFORE = "{sentence}\n{graph}"
_TAB_BEFORE = "{sentence}\t{graph}"
_SNT = "# ::snt {sentence}\n{graph}"
_PROPOSITION_COLUMNS = "id,predicate,lemma,ARG1,ARG2,ARG3,modifiers,negated,modality,tense,force,under,confidence\n"
_XML_PROLOG = r"(?:(?:<!--(?s:.*?)-->|<[?!][^>]*>)\s*)*+"


def _read_only(name: str, codec: str, sign: str, syntax: Notation, *, holds_mrs: bool = True) -> FormatSpec:
    return FormatSpec(name, f"delphin_input:{codec}", "dmrs", sign, syntax, holds_mrs=holds_mrs, is_written=False)


FORMATS = {
    spec.name: spec
    for spec in (
        _read_only("ace", "ACE", rf"(?:(?:{_ACE.filler})\s*)*+(?:SENT:|SKIP:|\(:[\w-]+ \.)", _ACE),
        _read_only("mrx", "MRX", rf"{_XML_PROLOG}<mrs[\s>-]", _XML),
        _read_only("dmrx", "DMRX", rf"{_XML_PROLOG}<dmrs[\s>-]", _XML, holds_mrs=False),
        _read_only("indexedmrs", "INDEXED", r"(?:;.*\s*)*+<\s*h\d+\s*,", _INDEXED_MRS),
        FormatSpec("mrp", "mrp", None, rf'{_JSON}(?s:.*?)"(?:flavor|framework|tops)"\s*:', JSON),
        FormatSpec(
            "mrs-json", "delphin_json:MRS", "dmrs", rf'{_JSON}(?s:.*?)"relations"\s*:\s*\[', JSON, holds_mrs=True
        ),
        FormatSpec("dmrs-json", "delphin_json:DMRS", "dmrs", rf'{_JSON}(?s:.*?)"links"\s*:', JSON),
        FormatSpec("eds-json", "delphin_json:EDS", "eds", rf"{_JSON}|null\b", JSON),
        FormatSpec("simpledmrs", "simpledmrs", "dmrs", r"dmrs\b", _SIMPLE_DMRS),
        FormatSpec("simplemrs", "simplemrs", "dmrs", rf"(?:(?:{_MRS_COMMENT})\s*)*+\[", SIMPLE_MRS, holds_mrs=True),
        FormatSpec("dmrs-penman", "delphin_penman:DMRS", "dmrs", _DMRS_PENMAN, PENMAN, comments=True, pair=_SNT),
        FormatSpec("penman", "penman", "amr", _AMR, PENMAN, comments=True),
        FormatSpec("eds-penman", "delphin_penman:EDS", "eds", _PENMAN, PENMAN, comments=True, pair=_SNT),
        FormatSpec(
            "sdp",
            "sdp",
            None,
            rf"#SDP\b|{_COMMENTS}1(?:\t.*?){{3}}\t[-+]\t[-+]\t",
            _TABLE,
            header="#SDP 2015\n",
            is_view=True,
        ),
        FormatSpec("conllu", "conllu", None, rf"{_COMMENTS}[01][-.\d]*\t", _TABLE, comments=True),
        FormatSpec("eds", "eds", "eds", _EDS, _NATIVE_EDS, pair=_LINE_BEFORE),
        FormatSpec("plain", "plain", None, rf"{_COMMENTS}(?:[({{]|\Z)", _PLAIN, comments=True, pair=_TAB_BEFORE),
        FormatSpec("propositions", "meanings:PROPOSITIONS", "eds", header=_PROPOSITION_COLUMNS, is_view=True),
        FormatSpec("dm-mrp", "meanings:DM_MRP", "eds", is_view=True),
        FormatSpec("logic", "meanings:LOGIC", "dmrs", is_view=True),
        FormatSpec("bolinas", "bolinas_graph", comments=True),
        FormatSpec("dot", "dot", comments=True),
        FormatSpec("svg", "svg", draws=True),
        FormatSpec("arcs", "arcs"),
        FormatSpec("tree", "tree", shows_derivation=True),
        FormatSpec("udf", "udf", shows_derivation=True),
        FormatSpec("derivation", "derivation", comments=True, pair=_LINE_BEFORE, shows_derivation=True),
    )
}
"""A file is taken to be in the first format whose sign it has."""

DEFAULT_FORMATS: dict[str | None, str] = {
    "eds": "eds",
    "dmrs": "simpledmrs",
    "amr": "penman",
    "sdp": "sdp",
    "ud": "conllu",
    "mrp": "mrp",
    None: "plain",
}
"""By the grammar's `%graph`."""

READABLE = tuple(sorted(name for name, spec in FORMATS.items() if spec.sign))

if TYPE_CHECKING:
    Format = str
    GraphFormat = str
    InputFormat = str
else:  # The command line takes its choices from these.
    Format = Literal[tuple(sorted(name for name, spec in FORMATS.items() if spec.is_written))]
    GraphFormat = Literal[READABLE]
    InputFormat = Literal[GraphFormat, "bolinas"]


def format_spec(name: Format) -> FormatSpec:
    """Return a format's row. Raises `UsageError` for an unknown name."""
    if name not in FORMATS:
        raise UsageError(f"unknown format {name!r}: expected one of {', '.join(sorted(FORMATS))}")
    return FORMATS[name]


def default_format(kind: GraphKind | None, output: tuple[str, ...] = ()) -> Format:
    """Return the format for a grammar of this `%graph` and `%output`."""
    return output[0] if output else DEFAULT_FORMATS[kind]


def kind_for(name: Format | None) -> GraphKind | None:
    """Return the kind of graph that a format is for, if it is for one."""
    return FORMATS[name].kind if name in FORMATS else None
