"""Underspecified scope as a dominance graph: pieces of a formula, and which must lie under which.

A *fragment* is a piece with *holes*. Each hole dominates one other fragment, and only quantifiers may come between the
two, as under MRS's *qeq*. A quantifier is a fragment with one more hole, its body, and it must dominate each fragment
that uses its variable. A *reading* places every quantifier above some fragment.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from hrg.errors import NoReadingError

Placement = dict[int, tuple[int, ...]]
"""A reading: for each fragment that is no quantifier, the quantifiers directly above it, outermost first."""


class ScopeFragment(NamedTuple):
    """A piece of a formula. Other fragments are given by their numbers."""

    name: str
    """For messages."""
    holes: Sequence[int] = ()
    """The fragment that each hole dominates, a quantifier's body aside."""
    uses: Collection[int] = ()
    """The quantifiers whose variables it mentions."""
    is_quantifier: bool = False
    is_fixed: bool = False
    """Whether it fills its hole directly, with no quantifier between."""


class DominanceGraph:
    """Fragments, with a spanning tree over them. Raises `NoReadingError` if they form none.

    In that tree, a fragment's children are those that its holes dominate, and the quantifiers that *hang* from it: it
    is the lowest fragment above the first uses of their variables. In every reading, a quantifier is somewhere on the
    way from the top to where it hangs.
    """

    def __init__(self, fragments: Mapping[int, ScopeFragment], top: int) -> None:
        self.fragments, self.top = fragments, top
        self.children = {number: list(each.holes) for number, each in fragments.items()}
        self.needs = dict.fromkeys(fragments, 0)
        """For each fragment, as a bit set, the quantifiers that must dominate it although they hang elsewhere."""
        self.order: list[int] = []
        """The fragments, each before its children."""
        self._users: dict[int, int] = {}
        roots = [top]
        for root in roots:
            for quantifier, user in self._lowest_uses(root).items():
                if quantifier in roots:
                    self.needs[user] |= 1 << quantifier
                    self._users[quantifier] = self._users.get(quantifier, 1 << quantifier) | 1 << user
                else:
                    self.children[user].append(quantifier)
                    roots.append(quantifier)
        if stray := sorted(set(fragments) - set(self.order)):
            held = {other for n in stray for other in fragments[n].holes}
            used = {other for n in stray for other in fragments[n].uses if n not in fragments[other].holes}
            lost = fragments[min(stray, key=lambda number: number in held or number in used)]
            cause = "binds nothing outside its restriction" if lost.is_quantifier else "is in no argument's scope"
            raise NoReadingError(f"{lost.name} {cause}")
        self._subtree: dict[int, int] = {}
        for number in reversed(self.order):
            self._subtree[number] = sum([self._subtree[child] for child in self.children[number]], 1 << number)

    def _lowest_uses(self, root: int) -> dict[int, int]:
        """Visit what the holes of `root` dominate. Return the lowest fragment above all uses of each variable there."""
        paths: dict[int, tuple[int, ...]] = {root: (root,)}
        members = [root]
        common: dict[int, tuple[int, ...]] = {}
        for number in members:
            path = paths[number]
            for quantifier in self.fragments[number].uses:
                known = common.get(quantifier)
                common[quantifier] = tuple(takewhile(path.__contains__, known)) if known else path
            for below in self.fragments[number].holes:
                if below in paths or below in self.order or self.fragments[below].is_quantifier:
                    raise NoReadingError(f"{self.fragments[below].name} would have to stand in two places")
                paths[below] = (*path, below)
                members.append(below)
        self.order += members
        return {quantifier: path[-1] for quantifier, path in common.items() if quantifier != root}

    def unfinished(self, number: int) -> int:
        """Return, as a bit set, the quantifiers that other fragments need and that cannot yet stand above this one."""
        return sum([1 << quantifier for quantifier, users in self._users.items() if users & ~self._subtree[number]])

    def first_reading(self, position: Callable[[int], int], rises: Callable[[int, int], bool]) -> Placement:
        """Return the reading in which each quantifier is as low as it can be, and those in one place go by `position`.

        A quantifier passes over the hole above a fragment if `rises(quantifier, fragment)`, unless its restriction
        mentions another's variable. Raises `NoReadingError` if there is no reading at all.
        """
        placement: Placement = {}
        stores: dict[int, list[int]] = {}
        free: dict[int, set[int]] = {}
        for number in reversed(self.order):
            fragment = self.fragments[number]
            store = stores[number] = [each for child in self.children[number] for each in stores[child]]
            own = free[number] = set(fragment.uses).union(*[free[below] for below in fragment.holes]) - {number}
            if fragment.is_quantifier:
                store.append(number)
                continue
            unfinished, placement[number] = self.unfinished(number), ()
            ready = [each for each in store if not unfinished >> each & 1 and not fragment.is_fixed]
            ready = [each for each in ready if number == self.top or free[each] or not rises(each, number)]
            while unneeded := set(ready).difference(*[free[other] for other in store]):
                inner = max(sorted(unneeded), key=position)
                placement[number] = (inner, *placement[number])
                ready.remove(inner)
                store.remove(inner)
                own |= free[inner]
                own.discard(inner)
        if left := stores[self.top]:
            names = [self.fragments[one].name for one in left if any(one in free[other] for other in left)]
            raise NoReadingError(f"each of {' and '.join(names)} would have to outscope the other")
        return placement
