"""First-order formulas, and their text in the notation of `nltk.sem.logic`. Nothing here knows the ERG."""

import hashlib
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

AND, OR, NOT, IF, ALL, EXISTS, EQUAL = "&", "|", "-", "->", "all", "exists", "="
ATOM, TRUE, PRESUPPOSED = "atom", "true", "presupposed"
_VARIABLE = "?"
"""What a variable begins with, before its sort and number, until it is written."""
_RESERVED = re.compile(r"[A-Za-z]\d*|all|and|exists?|forall|iff|implies|iota|not|or|some")
_NAMED_WORDS = 3
_WORLD = "world"
"""The argument of an atom that has no other: NLTK's provers fail on one without."""


class Formula(NamedTuple):
    """Make one with the functions below."""

    operator: str
    parts: tuple["Formula", ...]
    name: str
    """An atom's predicate, or the variable that is bound or presupposed to have a value."""
    terms: tuple[str, ...]
    free: frozenset[str]


def variable(sort: str, number: int) -> str:
    return f"{_VARIABLE}{sort}{number}"


def symbol(text: str) -> str:
    """Return a name that NLTK reads as one constant or predicate. A mark is spelled by its code: `C_2b_2b`."""
    name = (
        text if text.isalnum() else re.sub(r"\W", lambda mark: "_" if mark[0] in " -" else f"_{ord(mark[0]):x}", text)
    )
    return name + "_" if _RESERVED.fullmatch(name) else name


def atom(name: str, *terms: str, operator: str = ATOM) -> Formula:
    """Return a predication. With another `operator`, an identity, or a truth that still mentions its terms."""
    return Formula(operator, (), name, terms, frozenset([term for term in terms if term[0] == _VARIABLE]))


def joined(operator: str, *parts: Formula, name: str = "") -> Formula:
    """Return a connective, or a quantifier that binds `name`. Nested conjunctions and disjunctions are flattened."""
    if operator in (AND, OR):
        parts = tuple([each for part in parts for each in (part.parts if part.operator == operator else (part,))])
        if len(parts) == 1:
            return parts[0]
    free = frozenset().union(*[part.free for part in parts])
    return Formula(operator, parts, name, (), free - {name} if operator in (ALL, EXISTS) else free)


def replaced(formula: Formula, old: str, new: str) -> Formula:
    """Return a formula with a term in place of a free variable."""
    if old not in formula.free:
        return formula
    if not formula.parts:
        return atom(formula.name, *[new if term == old else term for term in formula.terms], operator=formula.operator)
    return joined(formula.operator, *[replaced(part, old, new) for part in formula.parts], name=formula.name)


def suffixed(formula: Formula, suffix: str) -> Formula:
    """Return a formula whose predicates have a suffix, so that they are other predicates."""
    name = f"{formula.name}_{suffix}" if formula.operator == ATOM else formula.name
    return formula._replace(name=name, parts=tuple([suffixed(part, suffix) for part in formula.parts]))


def exists(name: str, *parts: Formula) -> Formula:
    """Return ∃ over a conjunction. Where that equates the variable with a term, the term takes its place."""
    body = joined(AND, *parts)
    for part in body.parts if body.operator == AND else ():
        if part.operator == EQUAL and part.terms.count(name) == 1:
            rest = joined(AND, *[each for each in body.parts if each is not part])
            return replaced(rest, name, part.terms[part.terms[0] == name])
    return joined(EXISTS, body, name=name)


def narrowed(name: str, body: Formula, bind: Callable[[Formula], Formula], through: tuple[str, ...] = ()) -> Formula:
    """Apply `bind` to the least part of `body` that has all uses of a variable.

    That looks into conjunctions and disjunctions, and into the operators of `through`.
    """
    if body.operator in (AND, OR, *through):
        inside = [part for part in body.parts if name in part.free]
        if len(inside) == 1 or 0 < len(inside) < len(body.parts):
            bound = (
                narrowed(name, inside[0], bind, through) if len(inside) == 1 else bind(joined(body.operator, *inside))
            )
            parts = [
                bound if part is inside[0] else part
                for part in body.parts
                if part is inside[0] or name not in part.free
            ]
            return joined(body.operator, *parts, name=body.name)
    return bind(body)


def opaque(name: str, *parts: Formula) -> Formula:
    """Return an atom over the free variables of `parts`, from which nothing about them follows.

    Its predicate is `name`, the first words of `parts` and a hash of them. So it is the same wherever they are.
    """
    whole = Formula(AND, parts, "", (), frozenset().union(*[part.free for part in parts]))
    names: dict[str, str] = {}
    digest = hashlib.blake2s(f"{name} {_text(whole, names)}".encode(errors="replace"), digest_size=4).hexdigest()
    words = [each.name.partition("_")[0] for each in _atoms(whole) if "_" in each.name and each.name[:3] != "ARG"]
    words = list(dict.fromkeys([name.partition("_")[0], *words]))[: _NAMED_WORDS + 1]
    return atom("_".join([*words, digest]), *[term for term in names if term in whole.free])


def _atoms(formula: Formula) -> Iterator[Formula]:
    if formula.operator == ATOM:
        yield formula
    for part in formula.parts:
        yield from _atoms(part)


def _presuppositions(formula: Formula, is_asserted: bool = True) -> Iterator[Formula]:
    """Yield what a formula takes for granted and does not entail, unless that depends on a bound variable."""
    if formula.operator == PRESUPPOSED and not is_asserted and formula.free <= {formula.name}:
        yield exists(formula.name, *formula.parts) if formula.free else formula
    else:
        for part in formula.parts:
            yield from _presuppositions(part, is_asserted and formula.operator in (AND, EXISTS, PRESUPPOSED))


def written(formula: Formula) -> str:
    """Return a closed formula that also asserts its presuppositions, as NLTK reads it."""
    for name in sorted(formula.free):
        formula = exists(name, formula)
    return _text(joined(AND, *dict.fromkeys(_presuppositions(formula)), formula), {})


def _conjuncts(formula: Formula) -> list[Formula]:
    if formula.operator in (AND, PRESUPPOSED):
        return [each for part in formula.parts for each in _conjuncts(part)]
    return [formula]


def _text(formula: Formula, names: dict[str, str]) -> str:
    """`names` gathers the variables' written names, which count up in the order of their first use."""

    def term(name: str) -> str:
        return names.setdefault(name, f"{name[1]}{len(names) + 1}") if name[0] == _VARIABLE else name

    operator, parts = formula.operator, formula.parts
    if operator == ATOM:
        return f"{formula.name}({','.join(map(term, formula.terms)) or _WORLD})"
    if operator in (EQUAL, TRUE):
        return f"({term(formula.terms[0])} = {term(formula.terms[-1])})"
    if operator in (ALL, EXISTS):
        return f"{operator} {term(formula.name)}.{_text(parts[0], names)}"
    if operator == NOT:
        return NOT + _text(parts[0], names)
    if operator in (AND, PRESUPPOSED):
        conjuncts = _conjuncts(formula)
        operator, parts = AND, tuple([each for each in conjuncts if each.operator != TRUE] or conjuncts[:1])
    texts = [_text(part, names) for part in parts]
    return texts[0] if len(texts) == 1 else f"({f' {operator} '.join(texts)})"
