"""MRSs that PyDelphin cannot convert as they stand: mending what can be mended, and naming what cannot."""

from collections.abc import Callable
from itertools import count
from typing import Any

from delphin import mrs, variable

from hrg.frameworks.semi import INTRINSIC

_CONJUNCTION = "C-ARG"
"""The Grammar Matrix's name for the variable of a conjunction."""
_MOST_SUSPECTS = 200


def _with_predications(source: Any, predications: list[Any]) -> Any:
    return mrs.MRS(source.top, source.index, predications, source.hcons, source.icons, source.variables)


def with_intrinsic_arguments(source: Any) -> Any:
    """Give each predication an `ARG0`: its `C-ARG`, or else a new variable."""
    if all(INTRINSIC in each.args for each in source.rels):
        return source
    fresh = (name for number in count(len(source.variables)) if (name := f"u{number}") not in source.variables)
    predications = []
    for each in source.rels:
        arguments = dict(each.args)
        if INTRINSIC not in arguments:
            arguments[INTRINSIC] = arguments.pop(_CONJUNCTION, None) or next(fresh)
        predications.append(mrs.EP(each.predicate, each.label, arguments, each.lnk))
    return _with_predications(source, predications)


def with_top(source: Any) -> Any:
    """Where the top is no handle, as in Jacy's treebank, make it the label of the predication that has the index."""
    labels = [each.label for each in source.rels if each.iv == source.index and not each.is_quantifier()]
    if not labels or (source.top and variable.type(source.top) == "h"):
        return source
    return mrs.MRS(labels[0], source.index, source.rels, source.hcons, source.icons, source.variables)


def culprit(source: Any, converts: Callable[[Any], bool]) -> str | None:
    """Return the predicate whose arguments keep an MRS from converting: without them, it does."""
    for place, each in enumerate(source.rels[:_MOST_SUSPECTS]):
        predications = list(source.rels)
        predications[place] = mrs.EP(each.predicate, each.label, {}, each.lnk)
        if converts(with_intrinsic_arguments(_with_predications(source, predications))):
            return str(each.predicate)
    return None
