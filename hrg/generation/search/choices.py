"""The words that a sentence for one graph may have: forms of each node's predicate, and words that say no node."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from hrg.frameworks.clauses import Clauses
from hrg.frameworks.naming import SurfacePredicate
from hrg.generation.search.orthography import capitalised
from hrg.generation.search.portmanteaus import Portmanteaus, predicate_of, saying_more
from hrg.generation.search.rule_index import RuleIndex
from hrg.generation.search.selection import NEEDED, POSSIBLE, RoleFrame, RoleFrames
from hrg.generation.search.syntax import PREDICATIVE, SyntaxTable
from hrg.generation.search.wording import END, NO_NODE, Wording, lexeme_of
from hrg.hypergraph import VARIABLE_TYPE, Edge
from hrg.memo import memoized
from hrg.morphology import STEM, Inflection
from hrg.scoring import WordChoice
from hrg.spelling import spelled
from hrg.text.words import plain

_COMMON = 0.0005
"""A word that says no node is always a choice if it has this share of all uses of such words."""
_NAMED_WEIGHT, _HIGHEST_COST = 2.0, -4.0
"""The weight of a named word's log-odds in its frame, and their floor. The network sees only that the word is named."""
_WELL_KNOWN = 20
"""A verb that has so many uses keeps its commonest form, whatever the morphology says, as *born* for `_bear_v_2`."""
_RARE = 0.02
"""A form that the morphology does not give is a slip if it has a smaller share of its lexeme's uses."""
_MARKED, _UNMARKED = 0.9, 0.1
"""An inflection marks a value if the first share of its uses have it, and at most the second of the stem's."""

_Texts = dict[str, tuple[str, ...] | None]
"""A predicate's words, each with its forms in a verb group, or `None` if those are unknown."""


class SentenceChoices(NamedTuple):
    """What a sentence for one graph may say, and what it must."""

    words: Sequence[WordChoice]
    """`END`, the other words that say no node, and then those of each node."""
    forms: Mapping[int, Sequence[str] | None]
    """By place in `words`: the forms that a node's word may be in a verb group, if they are known."""
    nodes: Sequence[int]
    """Those that need a word, and have one."""
    left_out: tuple[str, ...]
    """The predicates that need a word, and have none."""
    needed: Sequence[str]
    """The words that frames select, each as often as it is needed."""
    most: Mapping[str, int]
    """How often each bound word may stand."""
    costs: Mapping[int, float]
    """By place in `words`: a score for each word that a sense names, and that the sense's frame mostly lacks."""


class Chooser:
    """Takes forms from the grammar's morphology, and from the treebank's words where that has none."""

    def __init__(self, wording: Wording, syntax: SyntaxTable, index: RuleIndex) -> None:
        self._wording, self._syntax, self._index = wording, syntax, index
        self._settings, self._morphology = index.tables.grammar.settings, index.morphology
        self._texts, self._rates = memoized(self._find_texts, 1 << 15), memoized(self._find_rates, 1 << 15)
        self._frames = RoleFrames(self._settings)
        self._portmanteaus = Portmanteaus(wording, index)
        self._inflected, self._marks = memoized(self._inflect, 1 << 14), memoized(self._find_marks, 1 << 6)

    @cached_property
    def _empty_words(self) -> dict[str, str]:
        """By their lower case."""
        return {text.lower(): text for text in self._wording.forms.get("", ())}

    @cached_property
    def _common_words(self) -> list[str]:
        if (syntax := self._syntax).free:
            listed = [*syntax.free, *syntax.auxiliaries, *syntax.pairs, *syntax.pairs.values()]
            return [word for word in listed if word in self._empty_words]
        counts, bound = self._wording.forms.get("", {}), self._wording.selection.bound
        least = _COMMON * sum(counts.values())
        return [text.lower() for text, count in counts.items() if count >= least and text not in bound]

    def choices(self, clauses: Clauses, loose_prefixes: tuple[str, ...] = ()) -> SentenceChoices:
        """A form with a prefix is a choice only if that is among the `loose_prefixes`, which no word is given."""
        graph, wording = clauses.graph, self._wording
        frames = self._frames.of(graph)
        rates = [
            (word, min(rate, 1 / 2) if node in clauses.adverbial else rate)
            for node, frame in frames.items()
            for word, rate in self._rates(frame).items()
        ]
        rates += [(word, 1.0) for word in self._correlatives(clauses)]
        allowed = Counter(word for word, _ in rates)
        common = [w for w in self._common_words if clauses.may_need_support or w not in self._syntax.support_words]
        empty = dict.fromkeys([*common, *sorted(allowed)])
        words = [END, *(WordChoice(NO_NODE, self._empty_words[word]) for word in empty)]
        forms, nodes, left_out = {}, list[int](), list[str]()
        edges = [e.with_properties(()) if e.nodes[0] in clauses.adverbial else e for e, _ in graph.predicates()]
        joint = self._portmanteaus.fitting(edges)
        said_by_others = {other for own in joint for each in own for other in each.others}
        for (edge, texts), own_joint in zip(self._node_texts(edges, loose_prefixes), joint, strict=True):
            texts = texts | dict.fromkeys(saying_more(own_joint, map(wording.usual, texts)), (PREDICATIVE,))
            unfit = self._syntax.unfit.get(clauses.cases.get(edge.nodes[0], ""), ())
            for text, own in [pair for pair in texts.items() if pair[0].lower() not in unfit] or texts.items():
                forms[len(words)] = own
                words.append(WordChoice(edge.nodes[0], text))
            needs_word = (predicate_of(edge) not in said_by_others) if edge.constant else wording.needs_word(edge)
            if needs_word:
                nodes += edge.nodes if texts else ()
                left_out += () if texts else (edge.label,)
        needed = [word for word, rate in rates if rate >= NEEDED]
        most = {word: allowed[word] for word in allowed if word in wording.selection.bound}
        costs = {}
        for word in {word for frame in frames.values() for word in frame.named if word in empty}:
            if (rate := max([rate for each, rate in rates if each == word], default=0)) < 1 / 2:
                costs[1 + list(empty).index(word)] = max(
                    _NAMED_WEIGHT * math.log(max(rate, POSSIBLE) / (1 - rate)), _HIGHEST_COST
                )
        return SentenceChoices(words, forms, nodes, tuple(sorted(left_out)), needed, most, costs)

    def _correlatives(self, clauses: Clauses) -> list[str]:
        """Return the words that conjunctions call for, as *nor* does for *neither*. One serves a whole list."""
        labels = [edge.label for edge, _ in clauses.graph.predicates() if edge.nodes[0] in clauses.joining]
        words = [] if clauses.negations else [self._syntax.correlatives.get(label, "") for label in labels]
        return [word for word in dict.fromkeys(words) if word in self._empty_words]

    def _node_texts(self, edges: Sequence[Edge], loose_prefixes: tuple[str, ...]) -> list[tuple[Edge, _Texts]]:
        """Return each predicate's words. One that says two abstract instances, as *mine* does, must agree with both."""
        found = [(edge, self._texts(edge._replace(nodes=(), aligned=True), loose_prefixes)) for edge in edges]
        is_surface = self._settings.framework.naming.is_surface
        abstract = {n for n, e in enumerate(edges) if self._is_instance(e) and not (e.constant or is_surface(e.label))}
        if len(labels := {edges[n].label for n in abstract}) > 1:
            agreeing = {(edges[n].label, text) for n in abstract for text in found[n][1]}
            wrong = {t for label in labels for t in self._wording.forms.get(label, ()) if (label, t) not in agreeing}
            for n in abstract:
                found[n] = edges[n], {t: own for t, own in found[n][1].items() if t not in wrong} or found[n][1]
        return found

    def _find_rates(self, frame: RoleFrame) -> dict[str, float]:
        """Auxiliaries are left to the verb groups."""
        rates = self._wording.selection.rates(frame, self._empty_words)
        return {word: rate for word, rate in rates.items() if word not in self._syntax.auxiliaries}

    def _find_texts(self, edge: Edge, loose_prefixes: tuple[str, ...]) -> _Texts:
        wording, named = self._wording, self._settings.framework.naming.split(edge.label)
        seen = wording.forms.get(lexeme_of(edge), {})
        usual = [text for text, count in seen.items() if count >= _RARE * sum(seen.values())]
        texts: _Texts
        if edge.constant is not None:
            own = spelled(edge.constant).replace("_", " ")
            usual = [own, *(text for text in usual if not text.startswith(f"{own}'"))]
            texts = dict.fromkeys(self._inflected_names(edge, usual) or usual, (PREDICATIVE,))
        elif named is None:
            texts = dict.fromkeys(self._agreeing(edge, [text for text in seen if _is_clean(text)]), (PREDICATIVE,))
        else:
            texts = self._forms(edge, named, usual)
            attach = wording.prefixes.attached
            texts |= {attach(prefix, text, seen): own for prefix in loose_prefixes for text, own in texts.items()}
        others = {each.other for each in wording.alternations.values() if each.usual in texts}
        distinct = {" ".join(plain(text).lower().split()): text for text in reversed(texts) if text.strip()}
        return {" ".join(t.split()): texts[t] for lower, t in reversed(distinct.items()) if lower not in others}

    def _inflected_names(self, edge: Edge, usual: Sequence[str]) -> list[str]:
        """Return a constant's inflected words, if only their rules give it a value that it has, as *Mondays* do."""
        classes = {each.part_of_speech for each in self._morphology.inflections} if self._is_instance(edge) else ()
        for inflection, name, value in (mark for each in sorted(classes) for mark in self._marks(each)):
            if (name, value) in edge.properties:
                forms = [_cased_like(form, text) for text in usual for form in inflection.forms(text.lower())]
                giving = [text for text in [*usual, *forms] if self._gives(text, edge, name, value)]
                if giving and giving[0] not in usual:
                    return giving
        return []

    def _gives(self, text: str, edge: Edge, name: str, value: str) -> bool:
        says_it = any(predicate_of(edge) in body.predicates for body in self._index.words(text, edge.label))
        return says_it and value in self._index.values(text, edge.label, name)

    def _agreeing(self, edge: Edge, texts: list[str]) -> list[str]:
        """Drop the words whose rules contradict an abstract instance, as *hers* does a `pron` in the first person.

        A property counts only if the rules of another of the words give it the node's value.
        """
        for name, value in edge.properties if self._is_instance(edge) and len(texts) > 1 else ():
            given = {text: self._index.values(text, edge.label, name) for text in texts}
            if any(value in values for values in given.values()):
                texts = [text for text, values in given.items() if not values or values & {value, None}]
        return texts

    def _is_instance(self, edge: Edge) -> bool:
        return (VARIABLE_TYPE, self._settings.framework.bound_sort) in edge.properties

    def _inflect(self, named: SurfacePredicate) -> dict[str, list[Inflection]]:
        """Return each inflection's usual form, and any other that is about as common, with their inflections."""
        seen = self._wording.lemma_forms.get((named.lemma, named.part_of_speech), Counter())
        found: dict[str, list[Inflection]] = {}
        for inflection, own in self._morphology.forms(named).items():
            for form in [*own[:1], *(form for form in own[1:] if seen[form] > seen[own[0]] / 2)]:
                found.setdefault(form, []).append(inflection)
        return found

    def _forms(self, edge: Edge, named: SurfacePredicate, usual: Sequence[str]) -> _Texts:
        """Return the words of a predicate that is named for a word, in the case that the treebank has them in."""
        inflected, syntax = self._inflected(named), self._syntax
        some = next(iter(inflected.values()), [Inflection(named.part_of_speech, STEM)])[0]
        as_verb = syntax.inflections.get(some.part_of_speech)
        if as_verb and named.lemma in syntax.verbs:
            listed = syntax.verbs[named.lemma]
            words = [word for own in listed.values() for word in own]
            seen = self._wording.forms.get(edge.label, ())
            kept = [word for word in words if word in seen or word in inflected]
            return {word: tuple([form for form, own in listed.items() if word in own]) for word in kept}
        texts: _Texts = {}
        for form, inflections in inflected.items():
            if as_verb:
                texts[form] = tuple([each for inflection in inflections for each in as_verb.get(inflection.name, ())])
            elif any(self._fits(edge, form, some.part_of_speech, inflection) for inflection in inflections):
                texts[form] = (PREDICATIVE,)
        if as_verb and " " in spelled(named.lemma) and usual:
            texts = {}
        for text in usual:
            fits = not text.isalpha() or self._fits(edge, text, some.part_of_speech, None)
            if fits and self._is_variant(text.lower(), named, inflected, is_verb=bool(as_verb)):
                texts[text.lower()] = None if as_verb else (PREDICATIVE,)
        seen = self._wording.forms.get(edge.label, {})
        if as_verb and sum(seen.values()) >= _WELL_KNOWN and (commonest := max(seen, key=seen.__getitem__)).isalpha():
            texts.setdefault(commonest.lower(), None)
        cased = {text.lower(): text for text in seen}
        stem = cased.get(spelled(named.lemma), "")
        texts = texts or dict.fromkeys(list(inflected)[:1], None if as_verb else (PREDICATIVE,))
        texts = {cased.get(text) or _cased_like(text, stem): own for text, own in texts.items()}
        if not as_verb and self._wording.has_capital(edge):
            return {capitalised(text): own for text, own in texts.items()}
        return texts

    def _is_variant(
        self, text: str, named: SurfacePredicate, inflected: Mapping[str, object], *, is_verb: bool
    ) -> bool:
        """Whether a word of the treebank is another name for a predicate, as *%* is, and no form of its stem."""
        if " " in spelled(named.lemma) or not self._morphology:
            return is_verb or text not in inflected
        is_respelled = text not in inflected and text.replace("-", "").replace(" ", "") in inflected
        return not (
            (is_verb and text.isalpha())
            or text in inflected
            or is_respelled
            or self._wording.prefixes.is_prefixed(text, named.lemma)
        )

    def _find_marks(self, part_of_speech: str) -> list[tuple[Inflection, str, str]]:
        """Return each inflection that marks a property's value, as the plural does, with that name and value."""
        stem, *others = self._morphology.paradigm(part_of_speech)
        return [
            (inflection, *pair.partition("=")[::2])
            for inflection in others
            for pair, share in inflection.properties.items()
            if share >= _MARKED and stem.properties.get(pair, 0) <= _UNMARKED
        ]

    def _fits(self, edge: Edge, form: str, part_of_speech: str, inflection: Inflection | None) -> bool:
        """Whether an instance may be in an inflection: it has each value that this marks, and none that another does.

        A word's own rules overrule that, as for *five yen*, and they alone judge a word of no known inflection.
        Another node may be in an inflection unless that never has a value which the stem often has, as *-ly* no tense.
        """
        if inflection and not self._is_instance(edge):
            stem = self._morphology.paradigm(part_of_speech)[0].properties
            return inflection.fits(tuple(pair for pair in edge.properties if stem.get("=".join(pair), 0) >= _RARE))
        values = dict(edge.properties) if self._is_instance(edge) else {}
        for other, name, value in self._marks(part_of_speech):
            if name in values and (inflection is None or (values[name] == value) != (other is inflection)):
                usual = self._index.values(form, edge.label, name)
                if values[name] not in usual and (inflection or usual - {None}):
                    return False
        return True


def _is_clean(text: str) -> bool:
    """Whether a word is free of a neighbour's punctuation, which a few of a treebank's leaves include."""
    return text[0].isalnum() == text[-1].isalnum() or len(text) == 2 or text.count(".") > 1


def _cased_like(form: str, stem: str) -> str:
    """Give a form the capitals of its stem."""
    shared = next((at for at, (a, b) in enumerate(zip(form, stem.lower(), strict=False)) if a != b), len(stem))
    return stem[: min(shared, len(form))] + form[shared:]
