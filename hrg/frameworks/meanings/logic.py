"""A scope reading of a DMRS as a first-order formula.

A sentence may be premise or conclusion, and may be negated, so no part of it is ever dropped. What is not first-order
becomes an `opaque` atom. If something does follow from it, the formula has both that and the atom.
"""

from collections.abc import Sequence
from functools import partial

from hrg.frameworks.delphin import MODIFIED, is_conjunction
from hrg.frameworks.dominance import Placement
from hrg.frameworks.meanings import inferences, vocabulary
from hrg.frameworks.meanings.formulas import (
    ALL,
    AND,
    EQUAL,
    EXISTS,
    IF,
    NOT,
    OR,
    PRESUPPOSED,
    TRUE,
    Formula,
    atom,
    exists,
    joined,
    narrowed,
    opaque,
    replaced,
    suffixed,
    symbol,
    variable,
    written,
)
from hrg.frameworks.meanings.inferences import EXISTENCE, IDENTITY, is_hedge, time_of
from hrg.frameworks.meanings.nodes import EP, Nodes
from hrg.frameworks.meanings.scoping import ScopedGraph
from hrg.frameworks.scopes import RESTRICTION

_CONNECTIVES = inferences.BOTH | {"_or_c", "_nor_c"}
_MOST_DISTRIBUTED = 3
"""Each coordinated noun phrase repeats its clause, so a sentence with more of them has groups instead."""
_ITSELF = "itself"
"""Within an opaque atom, what a modifier of an adjective or a quantifier is about."""


def formula(nodes: Nodes, scoped: ScopedGraph, placement: Placement) -> str:
    """Return the formula of one reading of a DMRS, as NLTK reads it."""
    meaning = _Translation(nodes, scoped, placement).clause(top := scoped.dominance.top)
    forces = {node.properties.get("SF") for node in nodes if scoped.fragment[node.number] == top}
    if any(node.properties.get("SF") == "comm" for node in nodes):
        meaning = opaque("command", meaning)
    elif "ques" in forces or nodes.text.rstrip(" \"'”’)").endswith("?"):
        meaning = opaque("question", meaning)
    return written(meaning)


def _name(node: EP) -> str:
    """`dog_n_1`, `card_3`; a pronoun by its properties, and an unknown word by its lemma."""
    if node.label == "pron":
        return "_".join(["pron", *[node.properties.get(name, "") for name in ("PERS", "NUM", "GEND", "PT")]])
    label = f"{node.lemma}_{node.part_of_speech}" if node.label.endswith("_unknown") else node.label.lstrip("_")
    return symbol(label.replace("+", "_") + (f"_{node.constant}" if node.constant else ""))


def _term(node: EP) -> str:
    return variable("x" if node.is_instance else "e", node.number)


class _Translation:
    """Formulas for the parts of one graph."""

    def __init__(self, nodes: Nodes, scoped: ScopedGraph, placement: Placement) -> None:
        self._nodes, self._scoped, self._placement = nodes, scoped, placement
        self._scopal = {(source, link.role) for source, _, link in scoped.scopes.links if link.is_scopal}
        self._members: dict[int, list[EP]] = {number: [] for number in scoped.dominance.fragments}
        for node in nodes:
            self._members[scoped.fragment[node.number]] += [] if node.binds else [node]
        self._parent: dict[EP, EP] = {}
        """Within a fragment, the node whose formula holds each other's."""
        self._attached: dict[EP, list[EP]] = {node: [] for node in nodes}
        """The modifiers among those."""
        for node in sorted(nodes, key=lambda node: not is_conjunction(node.label)):
            self._attach(node)
        self._constants: dict[EP, str] = {}
        self._absorbed: set[EP] = set()
        """What a constant already says: the titles and other words of a name."""
        for node in nodes:
            self._find_constant(node)

    def _is_beside(self, node: EP, other: EP) -> bool:
        return self._scoped.fragment[node.number] == self._scoped.fragment[other.number]

    def _conjunct(self, conjunction: EP, target: EP) -> EP:
        """In *sang or did not dance*, a role may point to the verb. The conjunct is the operator above it."""
        above = target
        while not self._is_beside(above, conjunction):
            if above.binds or (holder := self._scoped.holders.get(self._scoped.fragment[above.number])) is None:
                return target
            above = self._nodes[holder[0]]
        return target if above is conjunction else above

    def _attach(self, node: EP) -> None:
        roles = node.roles
        if is_conjunction(node.label) and not node.is_instance:
            roles |= {role: self._conjunct(node, target) for role, target in roles.items() if not target.is_instance}
        for role, target in roles.items():
            if (node.number, role) in self._scopal or node.binds or target.binds or not self._is_beside(node, target):
                continue
            is_modifier = role == MODIFIED and not (is_conjunction(node.label) or node.is_verb or node.is_instance)
            if target.is_instance and not (is_modifier and not node.is_tensed):
                continue
            child, parent = (node.coordination(), target) if is_modifier else (target, node)
            line = [parent]
            while line[-1] in self._parent:
                line.append(self._parent[line[-1]])
            if child not in self._parent and child not in line:
                self._parent[child] = parent
                self._attached[parent] += self._conjoined(child) if is_modifier else []

    def _conjoined(self, modifier: EP) -> list[EP]:
        """Modifiers that *and* joins each apply alone."""
        if modifier.connective not in inferences.BOTH:
            return [modifier]
        parts = [each for each in modifier.roles.values() if self._parent.get(each) is modifier]
        return [each for part in parts for each in self._conjoined(part)]

    def _quantifier(self, node: EP) -> EP | None:
        return self._nodes[self._scoped.binder[node.number]] if node.number in self._scoped.binder else None

    def _find_constant(self, node: EP) -> None:
        quantifier = self._quantifier(node)
        if quantifier is None or not (quantifier.label in vocabulary.DEFINITE or quantifier.label == "udef_q"):
            return
        if node.label == "pron" and (person := node.properties.get("PERS")) in ("1", "2"):
            self._constants[node] = (
                "hearer" if person == "2" else "speaker" + "s" * (node.properties.get("NUM") == "pl")
            )
        elif node.label in inferences.NAMES and node.constant:
            words = [node]
            for word in words:
                for compound in self._attached[word]:
                    other = compound.roles.get("ARG2") if compound.label == "compound" else None
                    if other and (own := self._quantifier(other)) and not other.roles and other not in words:
                        members = self._members[self._scoped.fragment[other.number]]
                        if all(each is other or each.label == "compound" for each in members):
                            words.append(other)
                            self._absorbed |= {compound, own}
            self._constants[node] = symbol(" ".join(w.lemma for w in sorted(words, key=lambda w: w.span or (0, 0))))

    def clause(self, number: int, added: Sequence[EP] = ()) -> Formula:
        """Return the formula of a node's fragment, under its quantifiers. `added` are more modifiers of that node."""
        fragment = self._scoped.fragment[number]
        head = self._nodes[number]
        while head in self._parent:
            head = self._parent[head]
        roots = [node for node in self._members[fragment] if node not in self._parent]
        body = joined(AND, *[self._predication(node, added if node is head else ()) for node in roots])
        for quantifier in reversed(self._placement[fragment]):
            if self._nodes[quantifier] not in self._absorbed:
                body = self._quantified(self._nodes[quantifier], body)
        return body

    def _argument(self, node: EP, role: str, added: Sequence[EP] = (), subject: str | None = None) -> Formula:
        """Return the formula of an argument that is no instance."""
        target = node.roles[role]
        if (node.number, role) in self._scopal:
            return self.clause(target.number, added)
        return self._predication(target, added, subject) if self._parent.get(target) is node else atom(_name(target))

    def _predication(self, node: EP, added: Sequence[EP] = (), subject: str | None = None) -> Formula:
        """Return the formula of a node with its modifiers. If it is a modifier itself, its `ARG1` is `subject`."""
        modifiers = [each for each in (*self._attached[node], *added) if each not in self._absorbed]
        terms = {MODIFIED: subject} if subject and not is_conjunction(node.label) else {}
        for role, target in node.roles.items():
            if target.is_instance and (node.number, role) not in self._scopal:
                terms.setdefault(role, _term(target))
        roles = sorted(node.roles.keys() - terms.keys())
        is_plain = not terms and not any(map(is_hedge, modifiers))
        if is_plain and node.label == vocabulary.NEGATION and roles == [MODIFIED]:
            return joined(NOT, self._argument(node, MODIFIED, modifiers))
        if is_plain and len(roles) > 1 and node.connective in _CONNECTIVES:
            return _connected(node, [self._argument(node, role, modifiers, subject) for role in roles])
        is_identity = node.label == "appos" or (node.label == IDENTITY and time_of(node) == "pres")
        if is_identity and len(terms) == 2 and not modifiers:
            return atom("", *terms.values(), operator=EQUAL)
        clauses = {role: self._argument(node, role, (), None if terms else subject) for role in roles}
        if not modifiers and not terms and len(roles) == 2 and node.label in ("_if_x_then", "_unless_p_1"):
            main, condition = clauses.values()
            return joined(IF, condition if node.label == "_if_x_then" else joined(NOT, condition), main)
        if is_plain and not modifiers and len(roles) == 1 and node.label in inferences.BOTH:
            return clauses[roles[0]]
        build = self._noun if node.is_instance else self._event if node.is_verb else self._property
        whole = build(node, dict(sorted(terms.items())), clauses, modifiers)
        entailed = [clause for role, clause in clauses.items() if inferences.is_entailed(node, role)]
        entailed += [joined(NOT, clause) for clause in clauses.values() if node.label == "_never_a_1"]
        return whole if any(map(is_hedge, modifiers)) else joined(AND, *entailed, whole)

    def _event(self, node: EP, terms: dict[str, str], clauses: dict[str, Formula], modifiers: list[EP]) -> Formula:
        """A verb's event has an atom for each role and each modifier, so that any of them can be left out."""
        event, time, is_hedged = _term(node), time_of(node), any(map(is_hedge, modifiers))
        if time == "pres" and node.label == EXISTENCE and MODIFIED in terms and not is_hedged:
            about = [self._predication(each, subject=terms[MODIFIED]) for each in modifiers]
            return joined(AND, atom("", terms[MODIFIED], operator=TRUE), *about)
        parts = [atom(name, event) for name in (_name(node), time) if name]
        parts += [atom(role, event, term) for role, term in terms.items()]
        parts += [opaque(role, atom(role, event), clause) for role, clause in clauses.items()]
        whole = exists(event, *parts, *[self._predication(each, subject=event) for each in modifiers])
        return opaque(_name(node), whole) if is_hedged else whole

    def _property(self, node: EP, terms: dict[str, str], clauses: dict[str, Formula], modifiers: list[EP]) -> Formula:
        """Adjectives, prepositions and the like have no event, so *a dog is brown* is *a brown dog*."""
        name = "_".join(filter(None, (_name(node), time_of(node).removeprefix("pres"))))
        if list(terms) not in ([MODIFIED], [MODIFIED, "ARG2"]) or (node.part_of_speech == "a" and len(terms) > 1):
            name = symbol(" ".join([name, *terms]))
        plain = atom(name, *terms.values())
        if clauses:
            plain = opaque(name, plain, *[joined(IF, atom(symbol(role)), clause) for role, clause in clauses.items()])
        if not modifiers:
            return plain
        modified = [opaque(name, plain, self._predication(each, subject=_ITSELF)) for each in modifiers]
        if all(map(inferences.can_drop, modifiers)):
            return joined(AND, plain, *modified)
        return opaque(name, *modified) if len(modified) > 1 else modified[0]

    def _noun(self, node: EP, terms: dict[str, str], clauses: dict[str, Formula], modifiers: list[EP]) -> Formula:
        own, name = _term(node), _name(node)
        is_empty = node in self._constants or node.label == "thing"
        noun = atom("", own, operator=TRUE) if is_empty else atom(name, own)
        parts = [noun, *[atom(symbol(f"{name} {role}"), own, term) for role, term in terms.items()]]
        parts += [opaque(name, atom(symbol(role), own), noun, clause) for role, clause in clauses.items()]
        ranking = []
        for each in modifiers:
            part = self._predication(each, subject=own)
            if any(one.label in inferences.RANKING for one in (each, *self._attached[each])):
                ranking.append(part)
            else:
                parts.append(suffixed(part, name) if each.is_in(inferences.RELATIVE) and not is_empty else part)
        parts += [opaque("ranked", part, *parts) for part in ranking]
        words = [each.roles.get("ARG2", each) if each.label == "compound" else each for each in modifiers]
        is_privative = not is_empty and any(word.is_in(inferences.PRIVATIVE) or word.is_prefix for word in words)
        return opaque(name, *parts) if is_privative else joined(AND, *parts)

    def _quantified(self, quantifier: EP, body: Formula) -> Formula:
        """Return a formula under a quantifier. That takes only the conjuncts which mention its variable."""
        noun = self._nodes[self._scoped.scopes.binds[quantifier.number]]
        if not (modifiers := self._members[quantifier.number]):
            if self._distributes(quantifier, noun):
                return narrowed(_term(noun), body, partial(self._distributed, noun))
            users = [each for each in noun.holders if not each.binds and not self._is_beside(each, noun)]
            is_indefinite = quantifier.label in inferences.EXISTENTIAL and noun not in self._constants
            if is_indefinite and inferences.is_nonspecific(noun, users, is_bare=quantifier.label == "udef_q"):
                return narrowed(_term(noun), body, partial(self._opaque, quantifier, noun), (EXISTS,))
        # A definite goes under negation, so that *the dog did not bark* contradicts *the dog barked*.
        is_described = quantifier.label in vocabulary.DEFINITE and not (noun in self._constants or modifiers)
        return narrowed(_term(noun), body, partial(self._bound, quantifier, noun), (NOT,) * is_described)

    def _restriction(self, quantifier: EP, noun: EP) -> Formula:
        """Under one quantifier, *man or woman* is either. Any other coordination is an opaque group."""
        if not is_conjunction(noun.label):
            return self.clause(quantifier.roles[RESTRICTION].number)
        own = self._conjunct_quantifiers(noun)
        is_either = noun.connective == "_or_c" or quantifier.label in inferences.UNIVERSAL | inferences.NO
        if is_either and own and all(each.label == "udef_q" for each in own):
            pairs = zip(own, noun.roles.values(), strict=True)
            return joined(OR, *[replaced(self._restriction(q, part), _term(part), _term(noun)) for q, part in pairs])
        return opaque("group", self.clause(quantifier.roles[RESTRICTION].number))

    def _conjunct_quantifiers(self, noun: EP) -> list[EP]:
        """Return the conjuncts' quantifiers, if the restriction of a coordination has nothing else."""
        fragment = self._scoped.fragment[noun.number]
        own = list(filter(None, map(self._quantifier, noun.roles.values())))
        is_bare = self._members[fragment] == [noun] and {each.number for each in own} == {*self._placement[fragment]}
        return own if is_bare and len(own) == len(noun.roles) > 1 else []

    def _distributes(self, quantifier: EP, noun: EP) -> bool:
        """Tell whether a coordination gives a clause for each conjunct, as *Kim and Sandy left* does."""
        if quantifier.label != "udef_q" or noun.connective not in _CONNECTIVES or not self._conjunct_quantifiers(noun):
            return False
        lists = [each for each in self._nodes if each.is_instance and each.label in _CONNECTIVES]
        is_group = noun.connective in inferences.BOTH and (
            any(each.is_in(inferences.JOINTLY) for each in self._nodes)
            or any(inferences.is_collective(each, noun) for each in noun.holders)
        )
        return not is_group and sum(each.label == each.connective for each in lists) <= _MOST_DISTRIBUTED

    def _distributed(self, noun: EP, body: Formula) -> Formula:
        pairs = zip(self._conjunct_quantifiers(noun), noun.roles.values(), strict=True)
        return _connected(noun, [self._quantified(own, replaced(body, _term(noun), _term(one))) for own, one in pairs])

    def _bound(self, quantifier: EP, noun: EP, body: Formula) -> Formula:
        label, own, modifiers = quantifier.label, _term(noun), self._members[quantifier.number]
        is_denied = label in inferences.UNIVERSAL and [each.lemma for each in modifiers] in (["not"], ["not_x_deg"])
        is_some = label in inferences.EXISTENTIAL or (label == "_any_q" and self._is_licensed(quantifier))
        is_listed = label in vocabulary.DEFINITE | inferences.UNIVERSAL | inferences.NO | inferences.MARKED
        if (modifiers and not is_denied) or not (is_some or is_listed) or inferences.has_upper_limit(noun):
            return self._opaque(quantifier, noun, body)
        restriction = self._restriction(quantifier, noun)
        if noun in self._constants:
            return replaced(joined(AND, joined(PRESUPPOSED, restriction), body), own, self._constants[noun])
        if label in inferences.UNIVERSAL:
            whole = joined(ALL, joined(IF, restriction, body), name=own)
            return joined(NOT, whole) if is_denied else whole
        if label in inferences.NO:
            return joined(NOT, exists(own, restriction, body))
        is_predicate = any(each.label == IDENTITY and each.roles.get("ARG2") is noun for each in noun.holders)
        marks = ["plural"] * (noun.properties.get("NUM") == "pl" and not is_predicate and label != "_any_q")
        marks += [f"{quantifier.lemma}_{_name(noun)}"] * (not is_some and quantifier.is_word)
        restriction = joined(AND, restriction, *[atom(symbol(mark), own) for mark in marks])
        is_definite = label in vocabulary.DEFINITE
        return exists(own, joined(PRESUPPOSED, restriction, name=own) if is_definite else restriction, body)

    def _is_licensed(self, quantifier: EP) -> bool:
        """Tell whether *any* means *some*: directly under a negation, *no* or *if*."""
        fragment = next(number for number, above in self._placement.items() if quantifier.number in above)
        above = self._placement[fragment]
        if any(self._nodes[each].label in inferences.NO for each in above[: above.index(quantifier.number)]):
            return True
        holder, role, _ = self._scoped.holders.get(fragment, (quantifier.number, "", 0))
        label = self._nodes[holder].label
        return label in vocabulary.NEGATIONS or (label, role) == ("_if_x_then", "ARG2")

    def _opaque(self, quantifier: EP, noun: EP, body: Formula) -> Formula:
        roots = [each for each in self._members[quantifier.number] if each not in self._parent]
        parts = [self._predication(each, subject=_ITSELF) for each in roots]
        marks = [
            atom(symbol(each), _term(noun)) for each in (self._constants.get(noun), noun.properties.get("NUM")) if each
        ]
        whole = joined(IF, joined(AND, self._restriction(quantifier, noun), *marks), body)
        return opaque(_name(quantifier), *parts, joined(ALL, whole, name=_term(noun)))


def _connected(conjunction: EP, parts: list[Formula]) -> Formula:
    """In *neither a, b nor c*, the comma negates only its first part: *nor* has negated the rest."""
    if conjunction.connective != "_nor_c":
        return joined(OR if conjunction.connective == "_or_c" else AND, *parts)
    negated = len(parts) if conjunction.label == "_nor_c" else 1
    return joined(AND, *[joined(NOT, part) for part in parts[:negated]], *parts[negated:])
