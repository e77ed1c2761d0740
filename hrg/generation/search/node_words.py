"""The words that may say each predicate of a graph, in the forms that its properties allow."""

from collections import Counter
from collections.abc import Mapping, Sequence

from hrg.frameworks.naming import SurfacePredicate
from hrg.generation.search.orthography import capitalised
from hrg.generation.search.portmanteaus import predicate_of
from hrg.generation.search.rule_index import RuleIndex
from hrg.generation.search.syntax import PREDICATIVE, SyntaxTable
from hrg.generation.search.wording import Wording, lexeme_of
from hrg.hypergraph import VARIABLE_TYPE, Edge
from hrg.memo import memoized
from hrg.morphology import STEM, Inflection
from hrg.spelling import spelled
from hrg.text.words import plain

_WELL_KNOWN = 20
"""A verb that has so many uses keeps its commonest form, whatever the morphology says, as *born* for `_bear_v_2`."""
_RARE = 0.02
"""A form that the morphology does not give is a slip if it has a smaller share of its lexeme's uses."""
_MARKED, _UNMARKED = 0.9, 0.1
"""An inflection marks a value if the first share of its uses have it, and at most the second of the stem's."""

_Texts = dict[str, tuple[str, ...] | None]
"""A predicate's words, each with its forms in a verb group, or `None` if those are unknown."""


class NodeWords:
    """Takes forms from the grammar's morphology, and from the treebank's words where that has none."""

    def __init__(self, wording: Wording, syntax: SyntaxTable, index: RuleIndex) -> None:
        self._wording, self._syntax, self._index = wording, syntax, index
        self._settings, self._morphology = index.tables.grammar.settings, index.morphology
        self._texts = memoized(self._find_texts, 1 << 15)
        self._inflected, self._marks = memoized(self._inflect, 1 << 14), memoized(self._find_marks, 1 << 6)

    def of(self, edges: Sequence[Edge], loose_prefixes: tuple[str, ...]) -> list[tuple[Edge, _Texts]]:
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
