"""What a sentence must have besides a derivation, checked a word at a time so that the search can heed it.

The grammar's labels are coarse: it derives *It was rained* as readily as *It rained*. So each word is checked against
the graph's clauses and frames. A fault does not end a hypothesis, since a graph may allow no sentence without one. It
costs `FAULT`, and the sentence is then a fallback.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from hrg.frameworks.clauses import Clauses
from hrg.generation.search import verb_groups
from hrg.generation.search.choices import SentenceChoices
from hrg.generation.search.syntax import SyntaxTable
from hrg.generation.search.wording import NO_NODE

FAULT = -6.0
"""The score of each fault."""


class CheckState(NamedTuple):
    """What the checks remember of the words so far."""

    said: int = 0
    """The bit set of their nodes."""
    groups: verb_groups.State = verb_groups.START
    counted: tuple[str, ...] = ()
    """Those that are needed, or of which there may be too many."""
    unclosed: tuple[str, ...] = ()
    """The marks that must still close a pair."""
    faults: tuple[str, ...] = ()
    has_words: bool = False


class Checks:
    """The checks for one graph. Words are given by their places among its choices."""

    def __init__(self, syntax: SyntaxTable, clauses: Clauses, choices: SentenceChoices) -> None:
        self._syntax, self._clauses, self._choices = syntax, clauses, choices
        self._groups = verb_groups.VerbGroups(syntax, clauses)
        self._needed = Counter(choices.needed)
        self._needed.update([syntax.question] if clauses.is_question and syntax.question else [])
        self._needed.update([syntax.expletive] * clauses.expletives if syntax.expletive else [])
        self.most_owed = len(self._needed)
        self._counted = {*self._needed, *choices.most, syntax.agent}
        self._places = {text.lower(): place for place, (node, text) in enumerate(choices.words) if node == NO_NODE}
        self._later: dict[int, int] = {}
        """By node, the bit set of those that must follow it."""
        for first, second in clauses.order:
            self._later[first] = self._later.get(first, 0) | 1 << second
        subject, verbs = (syntax.complements and clauses.inverted) or (None, frozenset())
        self._inverted = subject, sum(1 << node for node in verbs)
        self._known: dict[tuple[verb_groups.State, int], verb_groups.State] = {}

    def owed(self, progress: CheckState) -> list[int]:
        """Return the needed words that a prefix still lacks."""
        if not self._needed:
            return []
        lacking = (word for word, count in self._needed.items() if progress.counted.count(word) < count)
        return [self._places[word] for word in lacking if word in self._places]

    def after(self, progress: CheckState, place: int) -> CheckState:
        """Return the progress after one more word."""
        said, groups, counted, unclosed, faults, has_words = progress
        node, text = self._choices.words[place]
        word = text.lower()
        if not (has_words or self._clauses.is_command) and self._clauses.is_question is False and self._inverts(place):
            faults += ("it begins as a question",)
        if self._groups.is_auxiliary(node, word):
            if not (changed := self._groups.after_auxiliary(groups, word, said)):
                faults += (f"no clause has the auxiliary {text}",)
            groups = changed or groups
        elif self._groups.closes(node):
            if (groups, place) not in self._known:
                self._known[groups, place] = self._groups.after_predicate(groups, node, self._choices.forms.get(place))
            if not (changed := self._known[groups, place]):
                faults += (f"{text} lacks the tense, aspect, voice or agreement of its clause",)
            groups = changed or self._groups.after_fault(groups)
        subject, verbs = self._inverted
        if node == subject and not (said & verbs or any(each.waiting for each in groups)):
            faults += (f"no verb comes before {text}, as in a question",)
        if node != NO_NODE:
            if said & self._later.get(node, 0):
                faults += (f"{text} comes too late for a subject, or for what ICONS put in focus",)
            return CheckState(said | 1 << node, groups, counted, unclosed, faults, has_words=True)
        if word in self._counted:
            counted += (word,)
            if counted.count(word) > self._choices.most.get(word, len(counted)):
                faults += (f"no predicate selects {text}",)
        if unclosed[-1:] == (word,):
            unclosed = unclosed[:-1]
        elif word in self._syntax.pairs:
            unclosed += (self._syntax.pairs[word],)
        elif word in self._syntax.pairs.values():
            faults += (f"{text} closes nothing",)
        return CheckState(said, groups, counted, unclosed, faults, has_words=True)

    def _may_be_finite(self, place: int) -> bool:
        node, text = self._choices.words[place]
        if not self._groups.closes(node) and text.lower() in self._syntax.auxiliaries:  # It may say an ellipsis.
            return any(each.form in self._syntax.finite for each in self._syntax.auxiliaries[text.lower()])
        forms = self._choices.forms.get(place, ())
        return forms is None or any(form in self._syntax.finite for form in forms)

    def _inverts(self, place: int) -> bool:
        """Whether a word is a finite auxiliary or modal."""
        node, text = self._choices.words[place]
        is_verb = self._groups.closes(node) or self._groups.is_auxiliary(node, text.lower())
        return is_verb and text.lower() in self._syntax.verb_words and self._may_be_finite(place)

    def faults(self, progress: CheckState, words: Sequence[int]) -> list[str]:
        """Return all the faults of a whole sentence."""
        found, needed = list(progress.faults), self._needed.copy()
        if (agents := self._groups.agents(progress.groups)) is None:
            found.append("an auxiliary has no clause")
        elif self._syntax.agent:
            needed[self._syntax.agent] += agents
        found += [f"it lacks {word}" for word in needed - Counter(progress.counted)]
        found += [f"it lacks {mark}" for mark in progress.unclosed]
        said = [self._choices.words[place] for place in words]
        found += [
            f"{a.text} is doubled"
            for a, b in pairwise(said)
            if a == b and a.text.isalpha() and a.text not in self._syntax.auxiliaries
        ]
        if (
            self._clauses.is_sentence
            and not self._clauses.is_command
            and self._syntax.finite
            and not any(map(self._may_be_finite, words))
        ):
            found.append("it has no finite verb")
        last = said[-1].text
        if self._clauses.is_question is False and last == self._syntax.question:
            found.append("it is a question")
        if self._clauses.is_sentence and self._syntax.question and last[-1].isalnum():
            found.append("no mark ends it")
        return found
