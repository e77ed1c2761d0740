"""How the ERG's graphs encode clauses."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import attrs

from hrg.frameworks.clauses import ACTIVE, OBJECT, PASSIVE, SUBJECT, VOICE, Clause, Clauses
from hrg.frameworks.naming import UNDERSCORED
from hrg.frameworks.scopes import INSTANCE, partition, split_link
from hrg.hypergraph import VARIABLE_TYPE, AlignedGraph, Properties

TOPIC, FOCUS = "topic", "focus"
"""The relations of ICONS: of a passive to its subject, and of a clause to what is fronted or clefted."""
_NEGATION, _AGENT, _TENSE, _FORCE = "neg", "ARG1", "TENSE", "SF"
_FINITE, _UNTENSED = ("past", "pres", "fut"), "untensed"
_ASPECTS, _MODAL, _PRONOUN, _BE = ("PERF", "PROG"), "_modal", "pron", "_be_"
_DEGREE, _IDENTITY, _NAME, _NUMBER = "abstr_deg", "_be_v_id", "named", "NUM"
_AMOUNTS = {"card", "plus", "times", "much-many_a", "little-few_a", "_a+few_a_1", "_several_a_1"}
_QUESTIONS = {"ques": True, "prop": False, "comm": False}
_PARTITIVES = {
    "part_of",
    *(f"_{noun}_n_of" for noun in ("lot", "number", "couple", "bunch", "majority", "rest", "half")),
}


def _word_class(label: str) -> str:
    """Return a predicate's part of speech, or the first letter of an unknown word's tag."""
    named = UNDERSCORED.split(label)
    return (named.tag[:1].lower() or named.part_of_speech) if named else ""


def complement(predicate: str, properties: Properties) -> str:
    """Tell an instance from a finite clause, an infinitive, a gerund and any other predicate."""
    values = {name.upper(): value.lower() for name, value in properties}
    if (sort := values.get(VARIABLE_TYPE.upper(), "")) != "e":
        return sort
    if values.get(_TENSE, _UNTENSED) != _UNTENSED:
        return "question" if values.get(_FORCE) == "ques" else "finite"
    if _word_class(predicate) != "v":
        return "predicate"
    return {"+": "gerund", "-": "infinitive"}.get(values.get("PROG", ""), "participle")


class ClauseReader:
    """A graph's nodes, with their properties as they are to be said."""

    def __init__(self, graph: AlignedGraph) -> None:
        self.graph = graph
        self.labels = {edge.nodes[0]: edge.label for edge, _ in graph.predicates()}
        self.properties = {
            edge.nodes[0]: {name if name == VARIABLE_TYPE else name.upper(): v.lower() for name, v in edge.properties}
            for edge, _ in graph.predicates()
        }
        self.arguments: dict[int, dict[str, int]] = defaultdict(dict)
        self.users: dict[int, list[int]] = defaultdict(list)
        for edge in graph.roles():
            if (role := split_link(edge.label).role).startswith("ARG"):
                self.arguments[edge.nodes[0]][role] = edge.nodes[1]
                self.users[edge.nodes[1]].append(edge.nodes[0])
        self.negations = frozenset(node for node, label in self.labels.items() if label == _NEGATION)
        self.topics = {left: right for left, relation, right in graph.icons or () if relation == TOPIC}
        self.tenses = {node: own.get(_TENSE) for node, own in self.properties.items()}
        """Of each node's clause. A perfect under a negation has no tense of its own."""
        modals = (node for node, label in self.labels.items() if label.endswith(_MODAL))
        self.governed = {self.arguments[node][_AGENT]: node for node in modals if _AGENT in self.arguments[node]}
        """By the complement of a modal, that modal. Such a complement has no tense, whatever the graph says."""
        for node in filter(self.is_finite, self.governed.keys() - self.negations):
            self.tenses[node] = self.properties[node][_TENSE] = _UNTENSED
        for node in self.negations:
            for target in self.arguments[node].values():
                self._share_with_negation(node, target)
        for node in [node for node, own in self.properties.items() if own.get(_NUMBER) == "pl"]:
            if self._is_counted_modifier(node) or self._is_office(node):
                del self.properties[node][_NUMBER]  # The ERG has these plural, but their words are mostly singular.

    def is_instance(self, node: int | None) -> bool:
        return node in self.properties and self.properties[node].get(VARIABLE_TYPE) == INSTANCE

    def is_finite(self, node: int) -> bool:
        return self.tenses[node] in _FINITE

    def _is_counted_modifier(self, node: int) -> bool:
        """Whether a noun is as in *a three-lane road*."""
        uses = {(self.labels[user], self.arguments[user].get("ARG2") == node) for user in self.users[node]}
        return uses >= {("compound", True), ("card", False)}

    def _is_office(self, node: int) -> bool:
        """Whether a noun says what one person is, as in *she is head of sales*, alone or in a coordination."""
        wholes = [node, *(user for user in self.users[node] if _word_class(self.labels[user]) == "c")]
        copulas = [user for whole in wholes for user in self.users[whole] if self.labels[user] == _IDENTITY]
        subjects = [self.arguments[each].get(_AGENT) for each in copulas]
        if not any(map(self._is_one_person, subjects)) or _word_class(self.labels[node]) != "n":
            return False
        before = {self.labels[edge.nodes[0]] for edge in self.graph.roles() if edge.nodes[1] == node}
        return "udef_q" in before and before.isdisjoint(_AMOUNTS)

    def _is_one_person(self, node: int | None) -> bool:
        if node is None or (own := self.properties[node]).get(_NUMBER) != "sg":
            return False
        return self.labels[node] == _NAME or (self.labels[node] == _PRONOUN and own.get("GEND") != "n")

    def may_be_adverb(self, node: int) -> bool:
        """Whether an adjective is over a clause that has its tense, or none."""
        clause = self.arguments[node].get(_AGENT)
        if clause is None or self.is_instance(clause) or _word_class(self.labels[node]) != "a":
            return False
        return not self.is_finite(clause) or self.tenses[clause] == self.tenses[node]

    def has_question(self) -> bool:
        return any("ques" in own.get(_FORCE, "") for own in self.properties.values())

    def is_asked_about(self, node: int) -> bool:
        """Whether a question word gives a node's degree. It may then stand before its copula, as in *how old he is*."""
        degrees = (self.arguments[user].get("ARG2") for user in self.users[node])
        return any(self.labels.get(each) == _DEGREE for each in degrees if each is not None)

    def _share_with_negation(self, negation: int, verb: int) -> None:
        """A negated clause has its tense twice. Where the two differ, that of the negation counts."""
        own, other = self.properties[negation], self.properties[verb]
        if own.get(_TENSE) in _FINITE and other.get(VARIABLE_TYPE, "e") == "e":
            self.tenses[verb] = own[_TENSE]
            other.update({name: "+" for name in _ASPECTS if own.get(name) == "+"})
            own.update({name: other[name] for name in _ASPECTS if name in other and name in own})
            if _TENSE in other:
                other[_TENSE] = _UNTENSED if other.get("PERF") == "+" and own[_TENSE] != "fut" else own[_TENSE]
        elif _TENSE not in own and self.is_finite(verb) and other.get(_FORCE) != "comm":
            own.update(other | ({_TENSE: _UNTENSED} if self.labels[verb].endswith(_MODAL) else {}))

    def is_impersonal(self, node: int) -> bool:
        """Whether a finite clause is about no instance, or has a finite clause for its subject that is not fronted."""
        arguments, word_class = self.arguments[node], _word_class(self.labels[node])
        if not self.is_finite(node) or node in self.topics or word_class not in ("v", "a"):
            return False
        is_focused = any(left == node for left, _, _ in self.graph.icons or ())
        if not any(map(self.is_finite, arguments.values())):
            is_known = self.graph.icons is not None and self.properties[node].get(_FORCE) != "comm"
            return is_known and not is_focused and not self._reaches_instance(node)
        subject = arguments.get(_AGENT)
        is_clause = subject is not None and self.properties[subject].get(_TENSE) in _FINITE
        return word_class == "v" and is_clause and not is_focused and not self.labels[node].endswith("modal")

    def _reaches_instance(self, node: int) -> bool:
        """Follow arguments, and the modifiers of those, as *on* leads from *easy to walk on* to its subject."""
        reached = [node]
        for each in reached:
            others = [*self.arguments[each].values(), *(self.users[each] if each != node else ())]
            reached += [other for other in others if other not in reached]
        return any(map(self.is_instance, reached))

    def case(self, node: int) -> str | None:
        """Tell whether an instance is the subject of a finite clause, or no subject at all."""
        roles = set()
        for user in self.users[node]:
            word_class, is_agent = _word_class(self.labels[user]), self.arguments[user].get(_AGENT) == node
            is_active = word_class == "v" and self.voice(user) == ACTIVE
            is_predicative = word_class in ("a", "p") and self.is_finite(user)
            if self.topics.get(user) == node or (is_agent and (is_active or is_predicative)):
                roles.add(SUBJECT if self.is_finite(self.governed.get(user, user)) else None)
            else:
                is_object = not is_agent and (is_active or word_class == "p") and not self.labels[user].startswith(_BE)
                roles.add(OBJECT if is_object else None)
        return SUBJECT if SUBJECT in roles else OBJECT if roles == {OBJECT} else None

    def agreeing(self, node: int) -> list[Properties]:
        """Return the properties that a subject's verb may agree with. *A lot of* lends those of its argument."""
        part = self.arguments[node].get(_AGENT) if self.labels[node] in _PARTITIVES else None
        return [tuple(self.properties[each].items()) for each in (node, part) if each is not None]

    def voice(self, node: int) -> str | None:
        """ICONS mark a passive. Without them, a verb is active unless it shares an object with another clause."""
        arguments = self.arguments[node]
        objects = [target for role, target in arguments.items() if role != _AGENT]
        if node in self.topics:
            return PASSIVE
        if not self.is_finite(node):
            is_complement = any(_word_class(self.labels[user]) in ("v", "a") for user in self.users[node])
            is_active = _AGENT in arguments or (is_complement and not arguments)  # As in *it may rain*.
            return ACTIVE if is_active and self.graph.icons is not None else None
        if _AGENT not in arguments and objects:
            return None
        users = [user for each in objects for user in self.users[each] if user != node]
        is_shared = any(_word_class(self.labels[user]) == "v" and self.is_finite(user) for user in users)
        return ACTIVE if self.graph.icons is not None or not (is_shared or self._modifies(node, objects)) else None

    def _modifies(self, node: int, targets: list[int]) -> bool:
        """Whether a clause is relative to one of these. An EDS does not say, but then nothing uses the clause."""
        return bool(targets) and not self.users[node] and node != self.graph.top

    def clause(self, node: int, coordination: int | None) -> Clause | None:
        label, own, arguments = self.labels[node], self.properties[node], self.arguments[node]
        word_class, tense = _word_class(label), self.tenses[node]
        if self.is_instance(node):
            return None
        has_aspect = "+" in (own.get(name) for name in _ASPECTS)
        is_embedded = has_aspect or any(_word_class(self.labels[user]) in ("v", "a") for user in self.users[node])
        if word_class != "v" and tense in (None, _UNTENSED) and not is_embedded and node != self.graph.top:
            return None
        aspects = () if label.endswith(_MODAL) else _ASPECTS  # A modal repeats those of its complement.
        said = {name: own[name] for name in aspects if own.get(name) in ("+", "-")}
        is_definite = tense in _FINITE or (
            tense == _UNTENSED and said.get("PERF") != "+"
        )  # An adverb may have taken it.
        if is_definite and own.get(_FORCE) != "comm" and own.get("MOOD") != "subjunctive":
            said[_TENSE] = str(tense)
        if word_class == "v" and (voice := self.voice(node)):
            said[VOICE] = voice
        objects = [target for role, target in arguments.items() if role != _AGENT]
        candidates: dict[str, Sequence[int | None]] = {
            ACTIVE: [arguments.get(_AGENT)],
            PASSIVE: [self.topics[node]] if node in self.topics else objects,
        }
        subjects = {
            voice: [own for each in nodes if each is not None for own in self.agreeing(each)]
            for voice, nodes in candidates.items()
            if nodes and all(map(self.is_instance, nodes))
        }
        needs_verb = word_class == "v" or (
            word_class in ("a", "j", "p")
            and self.is_finite(node)
            and ACTIVE in subjects
            and not self.is_asked_about(node)
        )
        return Clause(said, needs_verb, subjects, self.is_instance(arguments.get(_AGENT)), coordination)


def clauses(graph: AlignedGraph, is_conjunction: Callable[[str], bool]) -> Clauses:
    """Read the clauses of an EDS or a DMRS."""
    reader = ClauseReader(graph)
    joining = [node for node, label in reader.labels.items() if is_conjunction(label) or node in reader.negations]
    pairs = [(node, each) for node in joining for each in reader.arguments[node].values()]
    groups = partition(graph.hypergraph.size, pairs)
    found = {
        node: reader.clause(node, min(groups[node]) if len(groups[node]) > 2 else None)
        for node in reader.labels
        if node not in joining
    }
    by_node = {node: clause for node, clause in found.items() if clause}
    fronted = {right: left for left, relation, right in graph.icons or () if relation == FOCUS and right >= 0}
    subjects = {right for right, left in fronted.items() if _subject(reader, left) == right}
    impersonal = list(filter(reader.is_impersonal, by_node))
    for node in impersonal:
        reader.properties[node][SUBJECT] = "expletive"
    for node, clause in by_node.items():
        reader.properties[node].update({VOICE: clause.properties[VOICE]} if VOICE in clause.properties else {})
    for node, own in reader.properties.items() if graph.icons is not None else ():
        if node in fronted or node in fronted.values() or reader.is_finite(node):
            own[FOCUS] = SUBJECT if node in subjects else "fronted" if node in fronted else "none"
            own[FOCUS] = "after" if node in fronted.values() and node not in fronted else own[FOCUS]
    edges = [
        edge.with_properties(tuple(reader.properties[edge.nodes[0]].items())) if len(edge.nodes) == 1 else edge
        for edge in graph.hypergraph.edges
    ]
    main = [reader.properties[node] for node in (graph.index, graph.top) if node is not None]
    force = next((own[_FORCE] for own in main if _FORCE in own), "")
    return Clauses(
        attrs.evolve(graph, hypergraph=attrs.evolve(graph.hypergraph, edges=tuple(edges))),
        by_node,
        reader.negations,
        [
            *fronted.items(),
            *_before_arguments(reader, fronted),
            *_unfronted(reader, fronted),
            *_subjects_first(reader, by_node),
        ],
        {node: case for node, label in reader.labels.items() if label == _PRONOUN and (case := reader.case(node))},
        is_question=_QUESTIONS.get(force),
        inverted=_inverted(reader) if _QUESTIONS.get(force) else None,
        is_sentence=any(own.get(_TENSE, _UNTENSED) != _UNTENSED for own in main),
        is_command=force == "comm",
        expletives=len(subjects) + len({min(groups[node]) for node in impersonal}),
        may_be_cleft=bool(fronted),
        joining=frozenset(node for node in joining if len(reader.arguments[node]) > 1),
        adverbial=frozenset(filter(reader.may_be_adverb, by_node)),
        may_need_support=bool(fronted or reader.negations) or not force or reader.has_question(),
    )


def _unfronted(reader: ClauseReader, fronted: dict[int, int]) -> list[tuple[int, int]]:
    """Pair the main verb with each preposition that modifies it, if ICONS put nothing in focus."""
    verb = reader.graph.index
    if reader.graph.icons is None or fronted or verb is None or reader.properties[verb].get(_FORCE) != "prop":
        return []
    verbs = [verb, *(each for each in reader.arguments[verb].values() if reader.labels[verb].endswith(_MODAL))]
    phrases = [(each, user) for each in verbs for user in reader.users[each] if len(reader.arguments[user]) > 1]
    return [
        (each, user)
        for each, user in phrases
        if _word_class(reader.labels[user]) == "p" and reader.arguments[user].get(_AGENT) == each
    ]


def _before_arguments(reader: ClauseReader, fronted: dict[int, int]) -> list[tuple[int, int]]:
    """Pair an instance in focus with each other instance of its verb."""
    pairs = [(node, other) for node, verb in fronted.items() for other in reader.arguments[verb].values()]
    return [pair for pair in pairs if pair[0] != pair[1] and all(map(reader.is_instance, pair))]


def _subjects_first(reader: ClauseReader, by_node: dict[int, Clause]) -> list[tuple[int, int]]:
    """Pair the subject of each finite verb that has two instances with that verb, so that they cannot change places."""
    pairs = []
    for node, clause in by_node.items():
        arguments, voice = reader.arguments[node], clause.properties.get(VOICE)
        is_transitive = sum(map(reader.is_instance, arguments.values())) > 1 and not reader.labels[node].startswith(_BE)
        subject = reader.topics.get(node, arguments.get(_AGENT))
        if voice and is_transitive and subject is not None and reader.is_instance(subject):
            pairs += [(subject, node)] if reader.is_finite(reader.governed.get(node, node)) else []
    return pairs


def _inverted(reader: ClauseReader) -> tuple[int, frozenset[int]] | None:
    node = reader.graph.index
    if node is None or not reader.is_finite(node) or any("which_q" in label for label in reader.labels.values()):
        return None
    is_simple = node in reader.negations or _word_class(reader.labels[node]) in ("v", "a", "p")
    subject = _subject(reader, node)
    if not is_simple or subject is None or "id" in reader.labels.values():  # A tag question has `id`.
        return None
    return subject, frozenset({node, *reader.negations, *reader.users[subject]})


def _subject(reader: ClauseReader, node: int) -> int | None:
    """Return a clause's subject, looking through negation and modals."""
    for _ in reader.labels:
        argument = reader.topics.get(node, reader.arguments[node].get(_AGENT))
        if argument not in reader.labels or reader.is_instance(argument):
            return argument
        node = argument
    return None
