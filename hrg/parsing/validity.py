"""What a framework and a SEM-I ask of each predicate, as bit sets that the search can test."""

import numpy as np

from hrg.compiled.tables import Tables
from hrg.frameworks import FRAMEWORKS
from hrg.memo import memoized

BOUND, EXISTS = 1 << 60, 1 << 61
"""Beside the bits of a node's roles: that a quantifier binds it, and a bit that every node has."""
MOST_ROLES = 60
ROLE_SETS = 4
"""A predicate's further sets of roles are merged into the last."""
REFUSED_INSTANCE, REFUSED_EVENT, SORT = range(1 + ROLE_SETS, 4 + ROLE_SETS)
"""Further columns of a predicate's limits. The first two have a bit for each role, by its number, that may not lead
to such an argument. `SORT` is which of those applies where the predicate is itself the argument, or 0 for neither."""
LIMITS = 4 + ROLE_SETS
_ANY = 2 * EXISTS - 1


class Validity:
    """A node is valid if it has every required bit, and one of its predicate's allowed sets holds all its bits."""

    def __init__(self, tables: Tables) -> None:
        self._tables, self._settings = tables, tables.grammar.settings
        framework = self._settings.framework
        names = [framework.role_name(role) for role in tables.roles]
        distinct = [name for name in dict.fromkeys(names) if name is not None]
        self._bits = {name: 1 << place for place, name in enumerate(distinct[:MOST_ROLES])}
        self._binding = self._bits.get(framework.binding_role or "", 0)
        told_apart = list(map(FRAMEWORKS[self._settings.graph].role_name, tables.roles))
        rows = [
            (
                self._bits.get(name or "", 0),
                BOUND if name and name == framework.binding_role else 0,
                0 if own is None else 1 + told_apart.index(own),
            )
            for name, own in zip(names, told_apart, strict=True)
        ]
        self.role_bits = np.array(rows, np.int64).reshape(-1, 3)
        """For each role: the bits that it gives its source and its target, and its number in a reading; or 0."""
        self.of = memoized(self._of, 1 << 14)
        self._refused = memoized(self._refused_roles, 1 << 12)
        self._role_sets = memoized(self._sets_of_signature, 1 << 12)

    def _of(self, predicate: str, written: str) -> tuple[int, ...]:
        """Return the required bits, the allowed sets and the sorts of a predicate, which its rule has as `written`."""
        required, allowed, is_instance = 0, _ANY, None
        if self._binding:
            is_instance = self._tables.is_instance(predicate, self._tables.is_instance(written, None))
            if self._settings.framework.is_quantifier(predicate):
                required, allowed = self._binding, _ANY - BOUND
            else:
                required, allowed = BOUND if is_instance else 0, _ANY - self._binding
                allowed -= BOUND if is_instance is False else 0
        sets, refused, sort = (_ANY,) * ROLE_SETS, (0, 0), REFUSED_INSTANCE if is_instance else 0
        if (semi := self._settings.semi) is not None:
            if (signature := semi.signature(predicate)) is not None:
                sets, refused = self._role_sets(signature), self._refused(signature)
                sort = REFUSED_EVENT if is_instance is False and semi.is_event(signature) else sort
            elif not semi.allows(predicate):
                sets = (0,) * ROLE_SETS
        return (required, *[each & allowed for each in sets], *refused, sort)

    def _refused_roles(self, signature: int) -> tuple[int, int]:
        semi, roles = self._settings.semi, list(enumerate(self._tables.roles[:MOST_ROLES]))
        assert semi is not None
        instances, events = (
            sum(1 << number for number, role in roles if semi.refuses(signature, role, instance=instance))
            for instance in (True, False)
        )
        return instances, events

    def _sets_of_signature(self, signature: int) -> tuple[int, ...]:
        semi = self._settings.semi
        assert semi is not None
        sets = [0] * ROLE_SETS
        for place, given in enumerate(semi.role_sets[signature]):
            bits = sum(self._bits.get(role, 0) for bit, role in enumerate(semi.roles) if given >> bit & 1)
            sets[min(place, ROLE_SETS - 1)] |= bits | BOUND | EXISTS
        return tuple(sets)
