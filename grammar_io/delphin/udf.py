"""Our derivations in UDF, the form that DELPH-IN processors record and `delphin.derivation` reads."""

import re
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any
from urllib.parse import quote

from delphin.derivation import Derivation as Root
from delphin.derivation import UDFNode, UDFTerminal, UDFToken

from hrg.derivation import Derivation
from hrg.text.tokens import Token, join
from hrg.traversal import pop_last, postorder

_NOT_IN_ENTITY = re.compile(r'[\s()@"%/]|^\^')
"""What has another meaning in an entity, and is written as in a URL."""
WORD = "word"
"""The entity over words that stand in a rule beside nonterminals: in UDF, each terminal has a node of its own."""


def to_udf(derivation: Derivation, tokens: Sequence[Token]) -> Any:
    """Return a PyDelphin derivation. Entities are the rules' labels, and each token has its character offsets.

    A start rule that only names another nonterminal becomes the root, as a DELPH-IN grammar's root condition does.
    """
    numbers = count(1)
    stack: list[Any] = []
    for step in postorder(derivation):
        daughters, at = [], step.start
        for child, node in zip(step.children, pop_last(stack, len(step.children)), strict=True):
            daughters += [*_words(tokens, at, child.start, numbers), node]
            at = child.end
        daughters += _words(tokens, at, step.end, numbers) if step.children else [_terminal(tokens, at, step.end)]
        entity = _NOT_IN_ENTITY.sub(lambda found: quote(found[0], safe=""), step.rule.name)
        stack.append(UDFNode(next(numbers), entity, round(step.score, 4) + 0.0, step.start, step.end, daughters))
    top = stack[0]
    is_condition = len(derivation.children) == len(top.daughters) == 1 and not derivation.rule.edges
    return Root(None, top.entity, daughters=top.daughters) if is_condition else Root(*top)


def _words(tokens: Sequence[Token], start: int, end: int, numbers: Iterator[int]) -> list[Any]:
    return [UDFNode(next(numbers), WORD, 0.0, start, end, [_terminal(tokens, start, end)])] if start < end else []


def _terminal(tokens: Sequence[Token], start: int, end: int) -> Any:
    structures = [
        UDFToken(number, _escaped(f'token [ +FROM "{token.start}" +TO "{token.end}" ]'))
        for number, token in enumerate(tokens[start:end], start + 1)
    ]
    return UDFTerminal(_escaped(join(tokens[start:end])), structures)


def _escaped(text: str) -> str:
    """PyDelphin holds strings as they are written."""
    return " ".join(text.splitlines()).replace("\\", "\\\\").replace('"', '\\"')
