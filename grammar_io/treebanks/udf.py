"""A treebank's derivation, in the Unified Derivation Format, as a tree over characters.

PyDelphin's reader, with the walk over its nodes, took four times as long.
"""

import re
from functools import lru_cache
from urllib.parse import unquote

from hrg.errors import ExtractionError
from hrg.extraction.derive import START
from hrg.extraction.trees import Tree
from hrg.hypergraph import Span

_TOKEN_STRUCTURE = re.compile(r'"token \[[^"]*+(?:(?<=\\)"[^"]*+)*+"')
_OFFSET = re.compile(r'\+(FROM|TO) (?:(#\d+)=?)?(?:\\*"?(\d+))?')
_PLAIN_OFFSETS = re.compile(r'\+FROM \\*"?(\d+)\\*"? \+TO \\*"?(\d+)')
_ENTRY_TYPE = re.compile(r"/[^/]*$")
_STRING = r'"(?:[^"\\]++|\\.)*+"'
_PART = re.compile(
    rf"""\s*+(?:
      \( \s*+ \d++ \s++ ({_STRING}|[^\s()]++) \s++ [^\s()]++ \s++ (-?\d++) \s++ (-?\d++)  # A node, and its words.
    | \( \s*+ ({_STRING}) ((?: \s++ (?:{_STRING}|[^\s()"]++) )*+) \s*+ \)  # A terminal, and its tokens.
    | (\)) | (\S) )""",
    re.VERBOSE,
)
_ROOT = re.compile(r"\(\s*+([^\s()]++)\s*+(?=\()")
_TOKEN = re.compile(_STRING)


def keep_offsets(udf: str) -> str:
    """Cut each token structure, escaped or not, down to its offsets; the rest is most of a treebank's bulk."""

    def shortened(structure: re.Match[str]) -> str:
        found = _offsets(structure[0])
        return f'"token [ +FROM {found[0]} +TO {found[1]} ]"' if found else '"token [ ]"'

    return _TOKEN_STRUCTURE.sub(shortened, udf)


def _offsets(structure: str) -> Span | None:
    if plain := _PLAIN_OFFSETS.search(structure):
        return int(plain[1]), int(plain[2])
    values = {}
    for feature, tag, value in _OFFSET.findall(structure):
        if not value and tag and (shared := re.search(rf'{tag}=\\*"(\d+)', structure)):
            value = shared[1]
        if value:
            values[feature] = int(value)
    return (values["FROM"], values["TO"]) if len(values) == 2 else None


def read_tree(udf: str, text: str) -> tuple[Tree, list[Span]]:
    """Return the tree over characters, and where each leaf stands among the words. Raises `ExtractionError`."""
    root = _ROOT.match(udf)
    name_of = unquote if root and root[1] == START else _name
    stack: list[tuple[str, str, str, list[Tree], list[tuple[str, str]]]] = []
    words, reached = [], 0
    for entity, first, last, form, tokens, closing, _ in _PART.findall(udf, root.end() if root else 0):
        if entity:
            stack.append((entity, first, last, [], []))
        elif form and stack:
            stack[-1][4].append((form[1:-1], tokens))
        elif closing and stack and bool(stack[-1][3]) != bool(stack[-1][4]):
            entity, first, last, children, terminals = stack.pop()
            if children:
                tree = Tree(name_of(entity), children[0].start, children[-1].end, tuple(children))
            else:
                start, reached = _leaf_span(terminals, text, reached)
                tree = Tree(name_of(entity), start, reached)
                words.append((int(first), int(last)))
            if not stack:
                return tree, words
            stack[-1][3].append(tree)
        else:
            break
    raise ExtractionError("its derivation cannot be read")


@lru_cache(maxsize=1 << 14)
def _name(entity: str) -> str:
    """Drop a head's mark, and an entry's type."""
    return _ENTRY_TYPE.sub("", entity.partition("@")[0]).lower().lstrip("^")


def _leaf_span(terminals: list[tuple[str, str]], text: str, reached: int) -> Span:
    """Each terminal is its form, and its tokens as they are written."""
    spans = [span for _, tokens in terminals for token in _TOKEN.findall(tokens) if (span := _offsets(token))]
    if spans:
        return spans[0] if len(spans) == 1 else (min(spans)[0], max(end for _, end in spans))
    form = " ".join(form for form, _ in terminals)
    found = re.compile(r"\s*".join(map(re.escape, form.split())), re.IGNORECASE).search(text, reached)
    if found is None:
        raise ExtractionError(f"its leaf {form!r} has no character offsets and is not in its text")
    return found.span()
