"""What a new word takes over from the words that a grammar knows: their frames and their synopses."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import product

import attrs

from hrg.compiled.lexicon import Lexicon
from hrg.compiled.tables import Tables
from hrg.frameworks.naming import SurfacePredicate
from hrg.frameworks.semi import Synopsis
from hrg.grammar import Rule, Template, as_stem, main_predicate, without_properties
from hrg.memo import memoized
from hrg.morphology import Inflection, Morphology
from hrg.text import words

_MODELS = 5
"""How many known words of a sense lend their rules."""
_WEIGHT = 0.2
"""What a new word's frames weigh together in an extracted grammar, where one use in the treebank weighs 1."""
_OTHER_SENSE = 0.3
"""The weight of the frames of a commoner sense, beside those of the word's own."""
_USUAL_SYNOPSIS = 0.02
"""A new word has each synopsis that this share of its sense's predicates have."""
_FUNCTION_WORD = 0.02
"""A word is a function word if this share of its uses add no predicate."""


def sense_of(predicate: SurfacePredicate) -> SurfacePredicate:
    """Return a predicate with a slot in place of its lemma."""
    return predicate._replace(lemma="{lemma}")


class Analogies:
    """Finds the known words that are like a new one."""

    def __init__(self, tables: Tables, morphology: Morphology) -> None:
        self._tables, self._morphology, self._lexicon = tables, morphology, Lexicon(tables)
        self._settings = tables.grammar.settings
        self._known: dict[SurfacePredicate, list[SurfacePredicate]] = defaultdict(list)
        """By sense, the commonest first."""
        self.senses: dict[str, list[SurfacePredicate]] = defaultdict(list)
        """By lemma."""
        split, semi = self._settings.framework.naming.split, self._settings.semi
        seen = sorted(tables.lexemes, key=tables.lexeme_weight.__getitem__, reverse=True)
        for predicate in filter(None, map(split, dict.fromkeys([*seen, *(semi.predicates if semi else ())]))):
            if not predicate.is_unknown:
                self._known[sense_of(predicate)].append(predicate)
                self.senses[predicate.lemma].append(predicate)
        self.is_function_word = memoized(self._is_function_word, 1 << 16)
        self.like = memoized(self._like, 1 << 12)
        self.has_frames = memoized(self._has_frames, 1 << 12)
        self.synopses = memoized(self._synopses, 1 << 12)

    def parts_of_speech(self) -> list[str]:
        return sorted({sense.part_of_speech for sense in self._known})

    def _is_function_word(self, word: str) -> bool:
        tables, weights = self._tables, {True: 0.0, False: 0.0}
        if (entry := tables.entry_numbers.get(words.key(word))) is not None:
            for production in self._lexicon.productions(entry).values():
                for number in tables.production_rules.row(production).tolist():
                    weights[not tables.rule_word(number).lexeme] += tables.weights.item(number)
        return weights[True] > _FUNCTION_WORD * sum(weights.values())

    def _like(self, sense: SurfacePredicate) -> list[SurfacePredicate]:
        """Return the sense, if it is known, and the commonest of its part of speech that selects a word if it does."""

        def selects(each: SurfacePredicate) -> bool:
            return any(map(self.is_function_word, each.sense.split("-")))

        others = [each for each in self._known if each.part_of_speech == sense.part_of_speech]
        others.sort(key=lambda each: (selects(each) == selects(sense), len(self._known[each])))
        return list(dict.fromkeys([*([sense] if sense in self._known else []), *others[-1:]]))

    def _has_frames(self, sense: SurfacePredicate) -> bool:
        """Whether any known word has rules to lend to a sense."""
        pairs = product(self.like(sense), self._morphology.paradigm(sense.part_of_speech))
        return any(True for pair in pairs for _ in self._rules_of_models(*pair))

    def _synopses(self, sense: SurfacePredicate) -> tuple[Synopsis, ...]:
        """Return the usual ways to use a sense's predicates, without their properties."""
        semi, counts, total = self._settings.semi, Counter[Synopsis](), 0
        for predicate in self._known[self.like(sense)[0]] if semi else ():
            declared = (each.arguments for each in (semi.synopses(predicate.label) if semi else ()) if each.declared)
            counts.update({Synopsis(tuple(each._replace(properties=()) for each in own)) for own in declared})
            total += 1
        return tuple(sorted(each for each, count in counts.items() if count >= _USUAL_SYNOPSIS * total))

    def rules(self, sense: SurfacePredicate, inflection: Inflection, symbol: Template) -> list[tuple[Rule, int]]:
        """Return the templates for one inflection of a sense, each with the number of the rule that it is made from."""
        tables, found = self._tables, dict[Rule, tuple[Rule, int]]()
        for like, share in zip(self.like(sense), (1, _OTHER_SENSE), strict=False):
            numbers = list(dict.fromkeys(self._rules_of_models(like, inflection)))
            numbers = [number for number in numbers if tables.rule_word(number).template] or numbers
            is_counted = self._settings.policy.weights_are_counts and numbers
            scale = share * _WEIGHT / tables.weights[numbers].sum() if is_counted else share
            for number in sorted(numbers, key=lambda number: -tables.weights[number]):
                rule = self._with_slot(tables.grammar.rules[number], sense, symbol, scale)
                found.setdefault(without_properties(rule), (rule, number))
        return sorted(found.values(), key=lambda pair: (pair[0].label, -pair[0].weight))

    def _rules_of_models(self, sense: SurfacePredicate, inflection: Inflection) -> Iterator[int]:
        """Yield the rules that give some regular words of a sense their predicates, in one inflection."""
        tables, lexicon, known = self._tables, self._lexicon, self._known[sense]
        regular = [each for each in known if each.lemma.isalpha() and each.lemma not in inflection.irregular]
        for model in (regular or known)[:_MODELS]:
            for form in self._morphology.forms(model).get(inflection, ())[:1]:
                for entry in lexicon.entries(form, " " not in form):
                    for production in lexicon.productions(entry).values():
                        for number in tables.production_rules.row(production).tolist():
                            if tables.rule_word(number).lexeme_for(as_stem(form)) == model.label.lower():
                                yield number

    def _with_slot(self, rule: Rule, sense: SurfacePredicate, symbol: Template, scale: float) -> Rule:
        main = main_predicate(rule.edges, rule.text, self._settings.framework)
        edges = [edge._replace(label=sense.label) if edge is main else edge for edge in rule.edges]
        return attrs.evolve(rule.with_edges(edges, [symbol]), weight=float(scale * rule.weight))
