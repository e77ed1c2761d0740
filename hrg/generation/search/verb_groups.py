"""Checking, a word at a time, that each clause's verbs express its tense, aspect and voice, and agree with its subject.

Auxiliaries say no node, so nothing tells which clause one belongs to. They are collected into open groups. The word of
a clause's node then closes a group that fits the clause, or stands alone. As that is nondeterministic, a state is the
set of all that may have happened.
"""

from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

from hrg.frameworks.clauses import PASSIVE, VOICE, Clause, Clauses
from hrg.generation.search.syntax import PREDICATIVE, SyntaxTable, VerbForm, VerbGroup
from hrg.generation.search.wording import NO_NODE
from hrg.memo import memoized

_MOST_OPEN = 4
"""The most groups that wait for their main verb at once."""


class OpenGroups(NamedTuple):
    """One account of a sentence's auxiliaries so far."""

    waiting: tuple[VerbGroup, ...] = ()
    shared: frozenset[tuple[int | None, VerbGroup]] = frozenset()
    """By coordination, the auxiliaries of its conjuncts so far, which later ones may leave out."""
    agents: int = 0
    """How many passives so far have an agent."""


State = frozenset[OpenGroups]
START: State = frozenset({OpenGroups()})


class VerbGroups:
    """The automaton for one graph. An empty state means that the sentence fails."""

    def __init__(self, syntax: SyntaxTable, clauses: Clauses) -> None:
        self._syntax, self._negations = syntax, clauses.negations
        self._clauses = clauses.by_node if syntax.complements else {}
        self._spare = [clause for clause in self._clauses.values() if not clause.needs_verb]
        """The clauses whose auxiliaries no word closes, as after an ellipsis."""
        self._spare += [Clause({}, needs_verb=False)] * clauses.may_be_cleft
        self._users = memoized(self._find_users, 1 << 6)

    def _find_users(self, reading: VerbForm) -> int:
        """Return the bit set of the clauses whose group may have an auxiliary. -1 is for one that is never used up."""
        syntax = self._syntax
        if reading.form not in syntax.finite or any(syntax.may_begin(reading, clause) for clause in self._spare):
            return -1
        return sum(1 << node for node, clause in self._clauses.items() if syntax.may_begin(reading, clause))

    def is_auxiliary(self, node: int, word: str) -> bool:
        return (node == NO_NODE or node in self._negations) and word in self._syntax.auxiliaries

    def closes(self, node: int) -> bool:
        return node in self._clauses and self._clauses[node].needs_verb

    def after_auxiliary(self, state: State, word: str, said: int) -> State:
        """A finite auxiliary opens a group, if a clause that is not among the nodes `said` could have it."""
        found, syntax = set(), self._syntax
        for reading in self._syntax.auxiliaries[word]:
            for account in state if self._users(reading) & ~said else ():
                waiting = account.waiting
                if len(waiting) < _MOST_OPEN and syntax.governs((), reading.form):
                    found.add(account._replace(waiting=(*waiting, (reading,))))
                shared = [(group, waiting) for _, group in account.shared if syntax.governs(group, reading.form)]
                for group, rest in (*self._governing(waiting, reading.form), *shared):
                    if len(rest) < _MOST_OPEN and group[-1].verb not in syntax.support:
                        found.add(account._replace(waiting=(*rest, (*group, reading))))
        return frozenset(found)

    def _governing(
        self, waiting: tuple[VerbGroup, ...], form: str
    ) -> Iterator[tuple[VerbGroup, tuple[VerbGroup, ...]]]:
        """Yield each waiting group that a word in this form may go on from, with the others."""
        for place, group in enumerate(waiting):
            if self._syntax.governs(group, form):
                yield group, waiting[:place] + waiting[place + 1 :]

    def after_predicate(self, state: State, node: int, forms: Sequence[str] | None) -> State:
        """Close a group with the word of a clause. Its `forms` are `None` if they are unknown, and it then fits any."""
        if forms is None:
            return state | self.after_fault(state)
        clause, syntax, found = self._clauses[node], self._syntax, set()
        for waiting, shared, agents in state:
            for form in forms:
                inherited = [group for key, group in shared if key == clause.coordination]
                alone = [(group, waiting) for group in ((), *inherited) if syntax.governs(group, form)]
                for group, rest in (*self._governing(waiting, form), *alone):
                    if syntax.expresses(whole := (*group, VerbForm("", form)), clause):
                        agent = clause.has_agent and syntax.expressed(whole).get(VOICE) == PASSIVE
                        ends = range(1, len(group) + 1) if clause.coordination is not None else ()
                        found.add(
                            OpenGroups(rest, shared | {(clause.coordination, group[:n]) for n in ends}, agents + agent)
                        )
        return frozenset(found)

    @staticmethod
    def after_fault(state: State) -> State:
        """Go on after a word that fits no group, as if it had closed the last one."""
        return frozenset(account._replace(waiting=account.waiting[:-1]) for account in state)

    def agents(self, state: State) -> int | None:
        """Return the fewest agents of passives that a whole sentence has, or `None` if auxiliaries are left over."""
        return min((account.agents for account in state if self._are_spare(account.waiting)), default=None)

    def _are_spare(self, waiting: Sequence[VerbGroup]) -> bool:
        fitting = [[n for n, clause in enumerate(self._spare) if self._may_stand(g, clause)] for g in waiting]
        places = sorted({place for own in fitting for place in own[: len(waiting)]})
        return any(all(map(list.__contains__, fitting, order)) for order in permutations(places, len(waiting)))

    def _may_stand(self, group: VerbGroup, clause: Clause) -> bool:
        """Whether auxiliaries may belong to a clause without a verb: before its predicate, or before an ellipsis."""
        if self._syntax.governs(group, PREDICATIVE) and self._syntax.expresses(group, clause):
            return True
        return group[0].form in self._syntax.finite and self._syntax.may_begin(group[0], clause)
