"""SimpleMRS by PyDelphin's reader, in three quarters of its time."""

import re
from functools import lru_cache
from typing import Any

from delphin.codecs import simplemrs

_PROPERTIES = re.compile(r'"(?:[^"\\\n]++|\\.)*+"|: ([a-z]++\d++) (\[ [a-z]++(?: [\w-]++: [\w+-]++)++ \])')


@lru_cache(maxsize=1 << 10)
def _properties(written: str) -> Any:
    return simplemrs.decode(f"[ INDEX: u0 {written} ]").variables["u0"]


def decode_mrs(text: str) -> Any:
    """Return a PyDelphin MRS. Variables' properties are half its tokens and seldom new, so each list is read once."""
    lists = []

    def without_properties(found: re.Match[str]) -> str:
        if not found[1]:
            return found[0]
        lists.append(found.groups())
        return f": {found[1]}"

    structure = simplemrs.decode(_PROPERTIES.sub(without_properties, text))
    for variable, written in lists:
        structure.variables[variable].update(_properties(written))
    return structure
