"""PyDelphin's responses: what a processor gives `TestSuite.process`, and what a profile records."""

import getpass
import platform
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from delphin import derivation
from delphin.codecs import simplemrs
from delphin.interface import Response
from delphin.lnk import Lnk
from delphin.tokens import YYToken, YYTokenLattice

from hrg.derivation import Derivation
from hrg.text.tokens import Token
from hrg.traversal import pop_last, postorder

APPLICATION = "hrg"


def application() -> str:
    """Return our name, with the version if the package is installed."""
    try:
        return f"{APPLICATION} {version('hrgkit')}"
    except PackageNotFoundError:
        return APPLICATION


def now() -> datetime:
    """Return the time as a profile holds it, in whole seconds."""
    return datetime.now().replace(microsecond=0)


def run(grammar: str) -> dict[str, Any]:
    """Return the fields of a profile's `run` row, for a run that starts now.

    PyDelphin names ACE as the application of any executable, so `platform` names us too.
    """
    fields = {"run-id": 0, "application": (name := application()), "grammar": grammar, "start": now()}
    fields |= {"platform": f"{name}, Python {platform.python_version()}", "host": platform.node()}
    with suppress(KeyError, OSError):  # A container's user may have no name.
        fields["user"] = getpass.getuser()
    return fields | {"os": f"{platform.system()} {platform.release()}"}


def flags(score: float, confidence: float | None, *, fallback: bool) -> list[tuple[str, object]]:
    """Return a result's `flags`, which hold what a profile has no column for."""
    values = {":ascore": score, ":probability": confidence, ":fallback": 1 if fallback else None}
    return [(name, round(value, 4) + 0) for name, value in values.items() if value is not None]


def response(
    datum: str,
    keys: Mapping[str, Any] | None,
    results: Sequence[Mapping[str, Any]],
    seconds: float,
    *,
    tokens: Sequence[Token] = (),
    error: str | None = None,
) -> Any:
    """Return a `Response` that echoes an item's `keys`, with the fields that ACE's has. Times are in milliseconds."""
    milliseconds = round(1000 * seconds)
    fields = {
        "input": datum,
        "keys": dict(keys or {}),
        "date": now(),
        "readings": len(results),
        "results": [{"result-id": number, **each} for number, each in enumerate(results)],
        "total": milliseconds,
        "treal": milliseconds,
        "NOTES": [],
        "WARNINGS": [],
        "ERRORS": [error] if error else [],
    }
    if tokens:
        fields |= {"ninputs": len(tokens), "ntokens": len(tokens), "tokens": token_sets(tokens, "yy")}
    return Response(fields | ({"error": error} if error else {}))


def token_sets(tokens: Sequence[Token], notation: str) -> dict[str, Any]:
    """Return the `initial` and `internal` tokens, which for us are the same, as `"yy"` text or as `"json"` lists."""
    is_text = notation == "yy"
    lattice = YYTokenLattice(
        [
            YYToken(at + 1, at, at + 1, Lnk.charspan(start, end), form=quoted(text)[1:-1] if is_text else text)
            for at, (text, start, end, *_) in enumerate(tokens)
        ]
    )
    return dict.fromkeys(("initial", "internal"), str(lattice) if is_text else lattice.to_list())


def mrs_text(mrs: Any, *, indent: bool = False) -> str:
    """Return an MRS as a result holds it: SimpleMRS, on one line unless `indent`."""
    return str(simplemrs.encode(mrs, indent=indent))


def quoted(text: str) -> str:
    """Return a string as DELPH-IN's notations write one, on one line."""
    return '"' + " ".join(text.splitlines()).replace("\\", "\\\\").replace('"', '\\"') + '"'


def labelled_tree(top: Derivation, tokens: Sequence[Token]) -> str:
    """Return the phrase structure as `Result.tree` reads it: `("S" ("N" ("dogs")) ("V" ("bark")))`."""
    leaves = [f"({quoted(token.text)})" for token in tokens]
    stack: list[str] = []
    for step in postorder(top):
        parts, at = [quoted(step.rule.name)], step.start
        for child, text in zip(step.children, pop_last(stack, len(step.children)), strict=True):
            parts += [*leaves[at : child.start], text]
            at = child.end
        stack.append(f"({' '.join([*parts, *leaves[at : step.end]])})")
    return stack[0]


def derivation_json(udf: str) -> dict[str, Any]:
    """Return a derivation as the Web API gives it. PyDelphin leaves UDF's escapes in its strings, and JSON has none."""
    top: dict[str, Any] = derivation.from_string(udf).to_dict()
    nodes = [top]
    for node in nodes:
        nodes += [*node.get("daughters", ()), *node.get("tokens", ())]
        node.update({name: re.sub(r"\\(.)", r"\1", node[name]) for name in ("form", "tfs") if name in node})
    return top
