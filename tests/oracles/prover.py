"""Entailment between formulas in NLTK's notation, decided by Z3.

NLTK's own provers do not serve as a judge: its resolution proves *every dog barks* from *a dog barks*, and its tableau
takes minutes on a transitive verb.
"""

from collections.abc import Iterable
from typing import Any

import z3
from nltk.sem import logic

_THING = z3.DeclareSort("Thing")
_CONNECTIVES = {logic.AndExpression: z3.And, logic.OrExpression: z3.Or, logic.ImpExpression: z3.Implies}
_QUANTIFIERS = {logic.AllExpression: z3.ForAll, logic.ExistsExpression: z3.Exists}
_STEPS = 2_000_000


def _term(term: Any) -> Any:
    return z3.Const(str(term), _THING)


def _translated(formula: Any) -> Any:
    kind = type(formula)
    if kind in _CONNECTIVES:
        return _CONNECTIVES[kind](_translated(formula.first), _translated(formula.second))
    if kind in _QUANTIFIERS:
        return _QUANTIFIERS[kind](_term(formula.variable), _translated(formula.term))
    if kind is logic.NegatedExpression:
        return z3.Not(_translated(formula.term))
    if kind is logic.EqualityExpression:
        return _term(formula.first) == _term(formula.second)
    predicate, terms = formula.uncurry()
    return z3.Function(str(predicate), *[_THING] * len(terms), z3.BoolSort())(*map(_term, terms))


def entails(premises: Iterable[str], conclusion: str) -> bool:
    """Tell whether a proof is found within a fixed number of steps."""
    solver = z3.Solver()
    solver.set(rlimit=_STEPS)
    solver.add(*[_translated(logic.Expression.fromstring(text)) for text in (*premises, f"-({conclusion})")])
    return bool(solver.check() == z3.unsat)
