"""A semantic interface (SEM-I): the predicates that exist, and the roles that each may have."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

import attrs

from hrg.frameworks.naming import UNDERSCORED
from hrg.frameworks.scopes import INSTANCE, split_link
from hrg.hypergraph import Properties

INTRINSIC = "ARG0"
"""The role of a predicate's own variable, which is no edge in a dependency graph."""
EVENT = "e"
_SORTS = {"x": {"x"}, "e": {"e"}, "h": {"h"}, "i": {"x", "e"}, "p": {"x", "h"}}
"""What each sort covers. Any other covers all. An optional `i` is an instance that may be left unsaid."""


class Argument(NamedTuple):
    """A role of a predicate, and the sort of variable that fills it: `e`, `x`, `h`, or a wider one such as `u`."""

    role: str
    sort: str = "u"
    optional: bool = False
    properties: Properties = ()
    """The values that its variable must have, such as `NUM=pl`."""


class Synopsis(NamedTuple):
    """One way to use a predicate."""

    arguments: tuple[Argument, ...]
    declared: bool = True
    """Whether the SEM-I's own files give it. Otherwise only a treebank shows it, and its sorts are unknown."""

    @property
    def roles(self) -> frozenset[str]:
        return frozenset(argument.role for argument in self.arguments)


@attrs.frozen(slots=False, repr=False, cache_hash=True)
class SemI:
    """Predicates with their synopses. Make one with `SemI.of`.

    Most predicates share their synopses with many others, so each distinct list, a *signature*, is held once.
    """

    predicates: tuple[str, ...]
    """Sorted."""
    signature_numbers: tuple[int, ...]
    """For each predicate, its place in `signatures`."""
    signatures: tuple[tuple[Synopsis, ...], ...]

    @classmethod
    def of(cls, synopses: Mapping[str, Iterable[Synopsis]]) -> "SemI":
        """Return the SEM-I that has these predicates. One without synopses may have any roles."""
        predicates = tuple(sorted(synopses))
        numbers: dict[tuple[Synopsis, ...], int] = {}
        own = [synopses[name] for name in predicates]
        objects = {id(each): each for each in own}  # Most predicates share theirs, and hashing it is slow.
        number = {key: numbers.setdefault(tuple(dict.fromkeys(each)), len(numbers)) for key, each in objects.items()}
        return cls(predicates, tuple([number[id(each)] for each in own]), tuple(numbers))

    def items(self) -> Iterator[tuple[str, tuple[Synopsis, ...]]]:
        """Yield each predicate with its synopses."""
        return zip(self.predicates, map(self.signatures.__getitem__, self.signature_numbers), strict=True)

    def signature(self, predicate: str) -> int | None:
        """Return the place of a predicate's synopses in `signatures`, or `None` if it is not listed."""
        return self._numbers.get(predicate)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return dict(zip(self.predicates, self.signature_numbers, strict=True))

    def synopses(self, predicate: str) -> tuple[Synopsis, ...]:
        """Return the ways to use a predicate: none if it is not listed."""
        number = self.signature(predicate)
        return () if number is None else self.signatures[number]

    def allows(self, predicate: str, roles: Collection[str] = (), *, declared: bool = False) -> bool:
        """Whether the predicate exists and may have these roles together. That of an unknown word may have any.

        With `declared`, what only a treebank shows does not count.
        """
        number = self.signature(predicate)
        if number is None:
            return UNDERSCORED.is_unknown(predicate)
        synopses = self._synopsis_roles[number]
        return not synopses or any(own.issuperset(roles) for own, is_own in synopses if is_own or not declared)

    @cached_property
    def _synopsis_roles(self) -> list[list[tuple[frozenset[str], bool]]]:
        """For each signature, the roles of each synopsis, and whether that is declared."""
        return [[(each.roles, each.declared) for each in synopses] for synopses in self.signatures]

    def properties(self, predicate: str) -> list[Properties]:
        """Return the values that each of a predicate's declared synopses fixes on its own variable."""
        own = (argument for each in self.synopses(predicate) if each.declared for argument in each.arguments)
        return sorted({argument.properties for argument in own if argument.role == INTRINSIC})

    def refuses(self, signature: int, label: str, *, instance: bool) -> bool:
        """Whether the declared sorts of a role rule out an argument that is an `instance`, or else an event.

        A scopal argument is a handle, whatever it points to. Where a label has no scope, it may be one.
        """
        role, post, is_scopal = split_link(label)
        if (sorts := self._sorts[signature].get(role)) is None:
            return False
        wanted = {"h"} if is_scopal else {INSTANCE if instance else EVENT, *([] if post else ["h"])}
        return sorts.isdisjoint(wanted)

    @cached_property
    def _sorts(self) -> list[dict[str, set[str]]]:
        """For each signature, the sorts that its declared synopses allow each role."""
        found: list[dict[str, set[str]]] = [{} for _ in self.signatures]
        for sorts, synopses in zip(found, self.signatures, strict=True):
            for own in (argument for each in synopses if each.declared for argument in each.arguments):
                sort = INSTANCE if own.optional and own.sort == "i" else own.sort
                sorts.setdefault(own.role, set()).update(_SORTS.get(sort, "xeh"))
        return found

    def is_event(self, signature: int) -> bool:
        """Whether some synopsis gives a predicate an event as its own variable."""
        return any(own[:2] == (INTRINSIC, EVENT) for each in self.signatures[signature] for own in each.arguments)

    def declares(self, predicate: str) -> bool:
        """Whether the SEM-I's own files list the predicate."""
        number = self.signature(predicate)
        return number is not None and self._declared[number]

    @cached_property
    def _declared(self) -> list[bool]:
        return [not synopses or any(each.declared for each in synopses) for synopses in self.signatures]

    def senses(self, lemma: str) -> list[str]:
        """Return what follows a lemma in each of its predicates, such as `_v_1`."""
        names, beginning = self.predicates, f"_{lemma}_"
        start = end = bisect_left(names, beginning)
        while end < len(names) and names[end].startswith(beginning):
            end += 1
        return [name[len(lemma) + 1 :] for name in names[start:end]]

    def has_longer(self, lemma: str) -> bool:
        """Whether a lemma of more words begins with these, as `ad+hoc` does with `ad`."""
        return lemma in self._lemma_beginnings

    @cached_property
    def _lemma_beginnings(self) -> set[str]:
        phrases = (name for name in self.predicates if "+" in name and name[0] == "_")
        return {name[1:at] for name in phrases for at, letter in enumerate(name) if letter == "+"}

    @cached_property
    def roles(self) -> tuple[str, ...]:
        """Every role, sorted. Role `n` is bit `n` in `role_sets`."""
        return tuple(sorted({role for synopses in self.signatures for each in synopses for role in each.roles}))

    @cached_property
    def role_sets(self) -> tuple[tuple[int, ...], ...]:
        """For each signature, as bit sets, the largest sets of roles that it allows."""
        bit = {role: 1 << place for place, role in enumerate(self.roles)}
        found = []
        for synopses in self.signatures:
            sets = {sum(bit[role] for role in each.roles) for each in synopses} or {sum(bit.values())}
            found.append(tuple(sorted(one for one in sets if not any(one != other == one | other for other in sets))))
        return tuple(found)

    def with_predicates(self, added: Mapping[str, Iterable[Synopsis]]) -> "SemI":
        """Return a SEM-I in which these predicates have these synopses, besides any that they had."""
        return SemI.of(dict(self.items()) | {name: (*self.synopses(name), *more) for name, more in added.items()})

    def with_uses(self, uses: Iterable[tuple[str, frozenset[str]]]) -> "SemI":
        """Return a SEM-I that also allows each of these predicates with its set of roles."""
        added: dict[str, list[Synopsis]] = {}
        for predicate, roles in sorted(uses, key=lambda use: (-len(use[1]), use[0], sorted(use[1]))):
            if not self.allows(predicate, roles) and not any(each.roles >= roles for each in added.get(predicate, ())):
                arguments = tuple(Argument(role, optional=role != INTRINSIC) for role in sorted({INTRINSIC, *roles}))
                added.setdefault(predicate, []).append(Synopsis(arguments, declared=False))
        return self.with_predicates(added)
