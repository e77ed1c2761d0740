"""Who did what: a row for each main predicate of an EDS."""

from collections.abc import Mapping
from typing import NamedTuple

from hrg.frameworks.delphin import MODIFIED, is_conjunction
from hrg.frameworks.meanings import inferences, vocabulary
from hrg.frameworks.meanings.nodes import EP
from hrg.frameworks.meanings.phrases import Phrases

_ASSERTING = vocabulary.listed("_and_c _but_c _yet_c _then_c _plus_c _but+also_c _as+well+as_c implicit_conj _nor_c")
"""Conjunctions whose clauses each stand alone. Any other, such as *or*, has a row that they are under."""
_SOME = inferences.EXISTENTIAL | inferences.MARKED | {"free_relative_q", "basic_free_relative_q"}
"""Under any other indefinite quantifier, as in *every dog that barks*, a relative clause is no fact."""
_TAG_QUESTION = ("id", "ne_x")
_QUESTION_OR_COMMAND = ("ques", "comm")


class Proposition(NamedTuple):
    """A verb or other main predicate, with its arguments as phrases. A cell that has no value is empty."""

    id: str
    """The node's id in the EDS."""
    predicate: str
    lemma: str
    """With any prefix that has a predicate of its own, as in *untrue*."""
    ARG1: str
    ARG2: str
    ARG3: str
    modifiers: str
    """Phrases, parted by semicolons."""
    negated: bool
    modality: str
    """The lemma of each modal that scopes over it."""
    tense: str
    force: str
    under: str
    """The id of the row that embeds it. Such a row is not asserted."""
    confidence: float | None
    """The probability that the predicate is right on its words, if the model can tell."""


def propositions(phrases: Phrases, ids: Mapping[int, str], confidences: Mapping[int, float]) -> list[Proposition]:
    """Return the rows of a graph, in the order of their words. `ids` and `confidences` are by node."""
    table = _Table(phrases)
    return [
        Proposition(
            ids[node.number],
            node.label,
            "".join([each.lemma[:-1] for each in table.rows[node] if each.is_prefix and not _negates(each, node)])
            + node.lemma,
            *table.arguments(node),
            "; ".join(table.modifiers(node)),
            table.is_negated(node),
            " ".join([_modal_lemma(modal) for modal in table.modals(node)]),
            *table.tense_and_force(node),
            ids[host.number] if (host := table.under(node)) else "",
            confidences.get(node.number),
        )
        for node in sorted(table.rows, key=lambda node: node.span or (0, 0))
    ]


def _is_auxiliary(node: EP) -> bool:
    """Tell whether another column than `modifiers` shows a node. It may carry the tense of its verb."""
    return node.is_modal or node.is_prefix or node.label == vocabulary.NEGATION


def _negates(operator: EP, node: EP) -> bool:
    """*Unknown* is *not known*. *Unhappy* is a word of its own: one who is not unhappy need not be happy."""
    return operator.label in vocabulary.NEGATIONS or (operator.label == "_un-_a_neg" and node.is_verb)


def _modal_lemma(node: EP) -> str:
    return node.lemma + " to" * (node.lemma == "have")


class _Table:
    """Which nodes have rows, and what applies to each."""

    def __init__(self, phrases: Phrases) -> None:
        self._phrases = phrases
        self.rows = {node: self._attached(node) for node in phrases.nodes if self._has_row(node)}
        """With the operators and modifiers of each, and of the conjunctions that it is asserted by."""

    def _has_row(self, node: EP) -> bool:
        phrases = self._phrases
        if node not in phrases.main or phrases.is_operator(node) or node.label in vocabulary.UTTERANCES:
            return False
        if is_conjunction(node.label):
            is_denied = any(each.label in vocabulary.NEGATIONS for each in phrases.dependents[node])
            return (is_denied or node.connective not in _ASSERTING) and any(
                n in phrases.main for n in node.roles.values()
            )
        return bool(node.roles) or (node.is_verb and not self._is_noun(node))

    def _is_noun(self, verb: EP) -> bool:
        """Tell whether a verb without arguments is used as a noun, as in *early trading* or *a spending bill*."""
        nouns = [each for each in verb.holders if each.label == "nominalization"]
        return any(
            user.label == "compound" or (user.part_of_speech == "a" and user not in self._phrases.main)
            for noun in nouns
            for user in noun.holders
        )

    def _conjunctions(self, node: EP) -> list[EP]:
        """Return the node, and the conjunctions without a row of which it is a part."""
        line = self._phrases.ancestors(node)
        size = 1
        while size < len(line) and is_conjunction(line[size].label) and line[size] in self._phrases.main:
            if self._has_row(line[size]):
                break
            size += 1
        return line[:size]

    def _attached(self, node: EP) -> list[EP]:
        phrases = self._phrases
        found = [
            dependent
            for head in self._conjunctions(node)
            for dependent in phrases.dependents[head]
            if all(dependent is not phrases.core(argument) for argument in head.roles.values())
        ]
        found += [each for operator in found if operator.is_prefix for each in phrases.dependents[operator]]
        return sorted(found, key=lambda each: each.span or (0, 0))

    def arguments(self, node: EP) -> tuple[str, str, str]:
        """What two conjuncts share, such as their subject, belongs to neither."""
        phrases, conjuncts = self._phrases, [self._phrases.core(each) for each in node.roles.values()]
        shared = [*phrases.ancestors(node)]
        if is_conjunction(node.label):
            shared += set.intersection(*[set(each.roles.values()) for each in conjuncts])
        first, second, third = (
            phrases.phrase(node.roles[r], shared) if r in node.roles else "" for r in ("ARG1", "ARG2", "ARG3")
        )
        return first, second, third

    def modals(self, node: EP) -> list[EP]:
        return [each for each in self.rows[node] if each.is_modal]

    def is_negated(self, node: EP) -> bool:
        """*Nor* negates both its clauses."""
        negations = [each for each in self.rows[node] if _negates(each, node)]
        return (len(negations) + any(each.connective == "_nor_c" for each in self._conjunctions(node))) % 2 == 1

    def tense_and_force(self, node: EP) -> tuple[str, str]:
        """A modal carries them for its verb, and a conditional has those of its main clause."""
        if node.is_in(vocabulary.CONDITIONALS) and (main := self._phrases.core(node.roles.get(MODIFIED, node))):
            node = main if main in self.rows else node
        auxiliaries = [each for each in self.rows[node] if _is_auxiliary(each)]
        carrier = next((each for each in (*auxiliaries, *self._conjunctions(node)) if each.is_tensed), node)
        return carrier.properties.get("TENSE", ""), carrier.properties.get("SF", "")

    def modifiers(self, node: EP) -> list[str]:
        """A preposition whose object is outside its clause, as in *the house that I live in*, is given with it."""
        phrases = self._phrases
        clauses = phrases.ancestors(node)
        found = [phrases.phrase(target, clauses) for role, target in node.roles.items() if role == "ARG4"]
        for each in self.rows[node]:
            if not (_is_auxiliary(each) or each.label in _TAG_QUESTION):
                outside = [n for n in each.roles.values() if n.is_instance and each not in phrases.ancestors(n)]
                own = phrases.words(each)
                own = "" if outside and own.lower() in ("where", "whence", "when", "why") else own
                found.append(" ".join([own, *[phrases.phrase(n, clauses) for n in outside]]).strip())
        return [words for words in found if words]

    def under(self, node: EP) -> EP | None:
        """Return the nearest row above. A relative clause is as much of a fact as its noun's existence is."""
        line = self._phrases.ancestors(node)
        place = next((place for place, each in enumerate(line) if place and each in self.rows), None)
        if place is None:
            return None
        host, relative = line[place], next((n for n in line[:place] if n in self._phrases.relatives), None)
        if relative is None or not (noun := self._phrases.head[relative]).is_instance or self._is_infinitive(relative):
            return host
        quantifiers = {each.label for each in self._phrases.dependents[noun] if each.binds}
        is_doubtful = (
            self.is_negated(host)
            or self.modals(host)
            or self.tense_and_force(host)[1] in _QUESTION_OR_COMMAND
            or any(
                each.is_in(vocabulary.INTENSIONAL)
                for each in line[2 : place + 1]
                if noun is not each.roles.get(MODIFIED)
            )
            or not quantifiers <= _SOME
        )
        return host if is_doubtful and quantifiers.isdisjoint(vocabulary.DEFINITE) else self.under(host)

    def _is_infinitive(self, node: EP) -> bool:
        node = node.roles.get(MODIFIED, node) if is_conjunction(node.label) else node
        before = self._phrases.nodes.text[: node.span[0] if node.span else 0].lower()
        return not node.is_tensed and before.endswith((" to ", " to be "))
