"""SimpleMRS into PyDelphin's objects. Its own reader takes a token at a time, which was a third of an extraction."""

import re
from functools import lru_cache
from typing import Any

from delphin import mrs, predicate
from delphin.codecs import simplemrs
from delphin.lnk import Lnk

_VARIABLE = r"[a-z]++\d++"
_PROPERTIES = r"\[ [a-z]++(?: [\w-]++: [\w+-]++)++ \]"
_PREDICATE = r"""_[^\s_<]++_[nvajrscpqxud](?:_[^\s_<]++)?|[a-z][\w+-]*+|"[^"\\]++\""""
_ARGUMENT = re.compile(rf'\s++(?:CARG: "([^"\\]*+)"|(?!CARG)([A-Z][A-Z\d-]*+): ({_VARIABLE})(?: ({_PROPERTIES}))?)')
_PREDICATION = re.compile(
    rf"\s*+\[ ({_PREDICATE})(?:<(-?\d++):(-?\d++)>)?\s++LBL: ({_VARIABLE})((?:{_ARGUMENT.pattern})*+)\s++\]"
)
_BEFORE = re.compile(rf"\[ L?TOP: ({_VARIABLE})\s++INDEX: ({_VARIABLE})(?: ({_PROPERTIES}))?\s++RELS: <")
_CONSTRAINTS = rf"((?:\s++{_VARIABLE} [a-z-]++ {_VARIABLE})*+)\s++>"
_AFTER = re.compile(rf"\s++>\s++HCONS: <{_CONSTRAINTS}(?:\s++ICONS: <{_CONSTRAINTS})?\s++\]\s*+")


def decode_mrs(text: str) -> Any:
    """Return a PyDelphin MRS. The layout that ACE and PyDelphin write is matched a predication at a time.

    PyDelphin reads any other, and so reports all errors.
    """
    if not (before := _BEFORE.match(text)):
        return simplemrs.decode(text)
    top, index, written = before.groups()
    variables = {index: _properties(written)} if written else {}
    predications, at = [], before.end()
    while found := _PREDICATION.match(text, at):
        name, start, end, label, roles = found.group(1, 2, 3, 4, 5)
        arguments = {}
        for constant, role, variable, written in _ARGUMENT.findall(roles):
            arguments[role or "CARG"] = variable or constant
            if written:
                variables[variable] = variables.get(variable, {}) | _properties(written)
        lnk = start and Lnk.charspan(start, end)
        predications.append(mrs.EP(predicate.normalize(name), label, arguments, lnk))
        at = found.end()
    if not (after := _AFTER.fullmatch(text, at)):
        return simplemrs.decode(text)
    hcons, icons = (iter(each.split()) for each in after.groups(""))
    constraints = list(map(mrs.HCons, hcons, hcons, hcons)), list(map(mrs.ICons, icons, icons, icons))
    return mrs.MRS(top, index, predications, *constraints, variables)


@lru_cache(maxsize=1 << 10)
def _properties(written: str) -> Any:
    return simplemrs.decode(f"[ INDEX: u0 {written} ]").variables["u0"]
