"""SimpleMRS into PyDelphin's objects.

PyDelphin's own reader takes a token at a time, which was a third of an extraction. This one takes a predication at a
time, and the tests hold it to the same results.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from delphin import mrs, predicate
from delphin.lnk import Lnk

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_SYMBOL = r'[^\s:<>\[\]"]++'
_LNK = r"<(?:-?\d++[:#]-?\d++|@\d++|\d++(?: ++\d++)*+)>"
_ANCHOR = rf"\s*+({_LNK})?+\s*+({_STRING})?+"
_VARIABLE = rf"\s*+({_SYMBOL})(?:\s*+\[((?:\s*+{_SYMBOL}(?!:))?+(?:\s*+{_SYMBOL}:\s*+{_SYMBOL})*+)\s*+\])?+"
"""Its name, and perhaps its sort and properties."""
_ARGUMENT = re.compile(rf"\s*+(?:(?i:CARG):\s*+({_STRING})|(?!(?i:CARG):)({_SYMBOL}):{_VARIABLE})")
_PREDICATE = rf'{_STRING}|(?:[^ \t\r\n<]++|(?!{_LNK}[\s"])<)++'
"""That of an unknown word may hold brackets, and spaces that do not break."""
_PREDICATION = re.compile(rf"\s*+\[\s*+({_PREDICATE}){_ANCHOR}\s*+LBL:\s*+({_SYMBOL})((?:{_ARGUMENT.pattern})*+)\s*+\]")
_CONSTRAINT = re.compile(rf"{_VARIABLE}\s*+({_SYMBOL}){_VARIABLE}")
_OPENING, _CLOSING = re.compile(rf"\s*+\[{_ANCHOR}"), re.compile(r"\s*+\]")
_FEATURE = re.compile(rf"\s*+(?i:(L?TOP|INDEX):{_VARIABLE}|(RELS|HCONS|ICONS):\s*+<)")
_LIST_END = re.compile(r"\s*+>")
_PROPERTY = re.compile(rf"({_SYMBOL}):\s*+({_SYMBOL})")
_ESCAPE = re.compile(r"\\(.)")
_lnk = lru_cache(maxsize=1 << 14)(Lnk)


def decode_mrs(text: str) -> Any:
    """Return the PyDelphin MRS with which `text` begins. Raises `MRSSyntaxError`, which has the line."""
    return _Reader(text).structure()


class _Reader:
    def __init__(self, text: str) -> None:
        self._text, self._at = text, 0
        self._variables: dict[str, dict[str, str]] = {}

    def _all(self, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        while found := pattern.match(self._text, self._at):
            self._at = found.end()
            yield found

    def _expect(self, pattern: re.Pattern[str], wanted: str) -> re.Match[str]:
        if found := next(self._all(pattern), None):
            return found
        rest = self._text[self._at :].lstrip()
        message = f"expected {wanted}, not {rest.splitlines()[0][:60]!r}" if rest else "it is cut short"
        raise mrs.MRSSyntaxError(message, lineno=1 + self._text.count("\n", 0, len(self._text) - len(rest)))

    def structure(self) -> Any:
        lnk, surface = self._expect(_OPENING, "[").groups()
        parts: dict[str, Any] = {"rels": [], "hcons": [], "icons": []}
        for feature in self._all(_FEATURE):
            if feature[1]:
                parts[feature[1].lower().removeprefix("l")] = self._variable(*feature.group(2, 3))
            elif (name := feature[4].lower()) == "rels":
                parts[name] += map(self._predication, self._all(_PREDICATION))
                self._expect(_LIST_END, "> or a predication, such as [ _dog_n_1 LBL: h4 ARG0: x3 ]")
            else:
                kind = mrs.HCons if name == "hcons" else mrs.ICons
                parts[name] += [kind(*self._constraint(each)) for each in self._all(_CONSTRAINT)]
                self._expect(_LIST_END, "> or a constraint, such as h0 qeq h1")
        self._expect(_CLOSING, "TOP:, INDEX:, RELS:, HCONS:, ICONS: or ]")
        return mrs.MRS(**parts, variables=self._variables, lnk=lnk and _lnk(lnk), surface=_unquoted(surface))

    def _variable(self, name: str, properties: str | None) -> str:
        name = name.lower()
        if properties:
            self._variables.setdefault(name, {}).update(_properties(properties))
        return name

    def _predication(self, found: re.Match[str]) -> Any:
        name, lnk, surface, label, roles = found.group(1, 2, 3, 4, 5)
        arguments = {
            role.upper() or "CARG": self._variable(variable, properties) if role else _unquoted(constant)
            for constant, role, variable, properties in _ARGUMENT.findall(roles)
        }
        return mrs.EP(_predicate(name), label.lower(), arguments, lnk and _lnk(lnk), _unquoted(surface))

    def _constraint(self, found: re.Match[str]) -> tuple[str, str, str]:
        return self._variable(*found.group(1, 2)), found[3].lower(), self._variable(*found.group(4, 5))


def _unquoted(string: str | None) -> str | None:
    return string and _ESCAPE.sub(r"\1", string[1:-1])


@lru_cache(maxsize=1 << 14)
def _predicate(written: str) -> str:
    return str(predicate.normalize(_unquoted(written) if written[0] == '"' else written))


@lru_cache(maxsize=1 << 10)
def _properties(written: str) -> dict[str, str]:
    return {name.upper(): value.lower() for name, value in _PROPERTY.findall(written)}
