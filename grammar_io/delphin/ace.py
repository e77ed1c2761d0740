"""What ACE writes and reads on its standard streams, so that programs which run ACE can run us."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import attrs
from delphin.codecs import simplemrs

from grammar_io.delphin.responses import mrs_text, quoted

_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
_NO_MRS = re.compile(r"\s*(?:\Z|;|(?:SENT|SKIP|NOTE|WARNING|ERROR):)")
_OF_A_RUN = ("platform", "grammar")
_OF_AN_ITEM = ("ninputs", "ntokens", "readings", "total", "treal", "error")


@attrs.frozen
class AceWriter:
    """Writes responses as ACE would under some of its options."""

    tsdb_stdout: bool = False
    """Whether a response is one S-expression. Otherwise it is for people, with a line for each result."""
    tsdb_notes: bool = False
    sentences: bool = True
    """Whether a parse begins with `SENT:`."""
    results: bool = True
    derivations: bool = True
    indent: bool = False

    def run(self, fields: Mapping[str, Any]) -> str:
        """Return what comes before the first response."""
        return f"NOTE: tsdb run: {_pairs(_chosen(fields, _OF_A_RUN))}\n" if self.tsdb_notes else ""

    def response(self, response: Any) -> str:
        """Return a response with what ends it: two blank lines after a parse."""
        is_parse, fields = response["task"] == "parse", _chosen(response, _OF_AN_ITEM)
        if self.tsdb_stdout:
            if tokens := response.get("tokens"):
                fields |= {"p-input": tokens["initial"], "p-tokens": tokens["internal"]}
            results = [
                {**result, "flags": {name[1:]: n for name, n in result["flags"]}} for result in response["results"]
            ]
            return _pairs(fields | {"results": results}) + ("\n\n\n" if is_parse else "\n")
        lines = []
        if is_parse and self.sentences:
            lines.append(f"{'SENT' if response['results'] else 'SKIP'}: {response['input']}")
        if self.results:
            lines += map(self._parse if is_parse else self._sentence, response["results"])
        if self.tsdb_notes:
            lines.append(f"NOTE: tsdb parse: {_pairs(fields)}")
        return "".join(f"{line}\n" for line in lines) + ("\n\n" if is_parse else "\n")

    def _parse(self, result: Mapping[str, Any]) -> str:
        mrs = result.get("mrs", "")
        shown = mrs_text(simplemrs.decode(mrs), indent=True) if self.indent and mrs else mrs
        return f"{shown} ; {result['derivation']}" if self.derivations else shown

    def _sentence(self, result: Mapping[str, Any]) -> str:
        return f"{result['surface']}" + (f"\nDTREE = {result['derivation']}" if self.derivations else "")


def _chosen(fields: Mapping[str, Any], names: Iterable[str]) -> dict[str, Any]:
    return {name: fields[name] for name in names if name in fields}


def _pairs(fields: Mapping[str, Any]) -> str:
    return " ".join(f"(:{name} . {_expression(value)})" for name, value in fields.items())


def _expression(value: object) -> str:
    if isinstance(value, Mapping):
        return f"({_pairs(value)})"
    if isinstance(value, list):
        return f"({' '.join(map(_expression, value))})"
    return quoted(value) if isinstance(value, str) else str(value)


def mrs_texts(lines: Iterable[str]) -> Iterator[str]:
    """Yield each MRS as soon as its brackets close, on whatever line. The other lines of ACE's output are skipped."""
    kept: list[str] = []
    depth = 0
    for line in lines:
        if kept or not _NO_MRS.match(line):
            kept.append(line)
            bare = _STRING.sub("", line)
            if (depth := depth + bare.count("[") - bare.count("]")) <= 0:
                yield "\n".join(kept)
                kept, depth = [], 0
    if kept:
        yield "\n".join(kept)
