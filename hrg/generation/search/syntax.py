"""What a language does to express a clause, as data: its auxiliaries, agreement and marks."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import attrs

from hrg.frameworks.clauses import ACTIVE, VOICE, Clause

Values = Mapping[str, str]
NO_AUXILIARY, PREDICATIVE = "", "predicative"
"""The verb before a verb that follows no auxiliary, and the form of a predicate that is no verb."""


_LONGEST = 4
"""The most auxiliaries in a group."""


class VerbForm(NamedTuple):
    """One way to read a word of a verb group."""

    verb: str
    """Its stem, if `SyntaxTable.verbs` lists it."""
    form: str


VerbGroup = tuple[VerbForm, ...]
"""Auxiliaries, each of which governs the form of the next word, and perhaps a main verb."""


class FiniteForm(NamedTuple):
    properties: Values
    subjects: Sequence[Values] = ({},)


@attrs.frozen(slots=False, kw_only=True)
class SyntaxTable:
    """The fields of a generator's `syntax.toml`. The default checks nothing."""

    question: str = ""
    """The mark that ends a question."""
    expletive: str = ""
    """The subject of a cleft, or of an impersonal verb."""
    agent: str = ""
    """The word before the agent of a passive."""
    free: Sequence[str] = ()
    """The other words that say no node, and need no frame to select them; by default the common ones."""
    correlatives: Mapping[str, str] = attrs.field(factory=dict)
    """By a conjunction: the word before its first conjunct, if nothing is negated."""
    unfit: Mapping[str, Sequence[str]] = attrs.field(factory=dict)
    """For `subject` and `object`: the pronouns that cannot stand as one."""
    pairs: Mapping[str, str] = attrs.field(factory=dict)
    """The mark that closes each opening one."""
    alternations: Mapping[str, Mapping[str, Sequence[str]]] = attrs.field(factory=dict)
    """By the commoner form of a word such as *a*, and by each of its forms: how the next word may begin."""
    defaults: Values = attrs.field(factory=dict)
    complements: Mapping[str, Mapping[str, Values]] = attrs.field(factory=dict)
    """By an auxiliary and a form that it governs: the properties that the two express."""
    support: Sequence[str] = ()
    """The auxiliaries that are always finite, and govern no other auxiliary."""
    finite: Mapping[str, FiniteForm] = attrs.field(factory=dict)
    inflections: Mapping[str, Mapping[str, Sequence[str]]] = attrs.field(factory=dict)
    """By part of speech and by an inflection of the morphology: the forms that it may be."""
    verbs: Mapping[str, Mapping[str, Sequence[str]]] = attrs.field(factory=dict)
    """By stem and form: the words of an auxiliary or modal."""

    @cached_property
    def auxiliaries(self) -> dict[str, list[VerbForm]]:
        """The readings of each word that may be an auxiliary."""
        found = defaultdict(list)
        for verb in self.complements:
            for form, words in self.verbs.get(verb, {}).items():
                for word in words if form in self.finite or verb not in self.support else ():
                    found[word].append(VerbForm(verb, form))
        return dict(found)

    @cached_property
    def support_words(self) -> frozenset[str]:
        """The words that can only be an auxiliary of `support`."""
        return frozenset(word for word, own in self.auxiliaries.items() if all(e.verb in self.support for e in own))

    @cached_property
    def verb_words(self) -> frozenset[str]:
        """All the words of auxiliaries and modals."""
        return frozenset(word for forms in self.verbs.values() for words in forms.values() for word in words)

    def checked(self) -> "SyntaxTable":
        """Return the table, or raise `ValueError` if it uses a form that it does not define."""
        governed = {form for own in self.complements.values() for form in own}
        used = {form for own in self.verbs.values() for form in own}
        used |= {form for own in self.inflections.values() for forms in own.values() for form in forms}
        if undefined := sorted(used - governed - self.finite.keys()):
            raise ValueError(f"the form {undefined[0]} is neither finite nor a complement")
        return self

    def governs(self, group: VerbGroup, form: str) -> bool:
        """Whether a word in this form may go on from a group, or begin one if the group is empty."""
        governed = self.complements.get(group[-1].verb if group else NO_AUXILIARY, ())
        return form in governed or (not group and form in self.finite)

    def expressed(self, group: VerbGroup) -> dict[str, str]:
        """Return the properties that a well-formed group expresses."""
        found, verb = dict(self.defaults), NO_AUXILIARY
        for word in group:
            found |= (
                self.finite[word.form].properties if word.form in self.finite else self.complements[verb][word.form]
            )
            verb = word.verb
        return found

    def expresses(self, group: VerbGroup, clause: Clause) -> bool:
        """Whether a whole group has a clause's properties, and agrees with its subject."""
        expressed = self.expressed(group)
        if not _agree(expressed, clause.properties.items()):
            return False
        finite, subjects = self.finite.get(group[0].form), clause.subjects.get(expressed.get(VOICE, ACTIVE))
        return not (finite and subjects) or any(
            _agree(wanted, subject) for subject in subjects for wanted in finite.subjects
        )

    @cached_property
    def _outcomes(self) -> dict[VerbForm, list[dict[str, str]]]:
        """By finite auxiliary: the properties of each group that it may begin."""
        found = {}
        for first in (each for own in self.auxiliaries.values() for each in own if each.form in self.finite):
            groups: list[VerbGroup] = [(first,)]
            for group in groups:
                verbs = [""] if group[-1].verb in self.support or len(group) == _LONGEST else list(self.complements)
                forms = self.complements[group[-1].verb] if group[-1].verb else ()
                groups += [(*group, VerbForm(verb, form)) for form in forms for verb in verbs if self._has(verb, form)]
            found[first] = list({str(own): own for own in map(self.expressed, groups)}.values())
        return found

    def _has(self, verb: str, form: str) -> bool:
        return not verb or (form in self.verbs.get(verb, ()) and verb not in self.support)

    def may_begin(self, first: VerbForm, clause: Clause) -> bool:
        """Whether some group that a finite auxiliary begins has a clause's properties."""
        return any(_agree(own, clause.properties.items()) for own in self._outcomes[first])


def _agree(values: Values, others: Iterable[tuple[str, str]]) -> bool:
    return all(values.get(name, value) == value for name, value in others)
