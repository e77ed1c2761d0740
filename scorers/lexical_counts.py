"""What a grammar's counts say about the lexical rules that fit a word."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hrg.arrays import Floats, Ints, ints
from hrg.compiled.lexicon import Lexicon
from hrg.compiled.rule_words import RuleWord
from hrg.compiled.tables import Tables
from hrg.grammar import Template, as_stem
from hrg.memo import memoized
from hrg.text import words
from hrg.text.forms import FORM

IS_TEMPLATE, RULE, LEXEME, LEMMA, WORD_LEXEME, WORD, LISTED = range(7)
"""The columns of `Evidence.counts`. The five after the first are the weights of the rule itself, of its predicate
and of its lemma in the whole grammar, of its predicate for this word, and of this word. The last is 1 if the predicate
is named for a word and the SEM-I's own files list it."""

_MOST_GUESSES = 24
"""How many templates are kept among those that give a predicate never seen."""
_RARE = 6
"""The labels of a word that was seen less often are also weighed by its templates."""
_CONTEXT = 2
"""How many letters before an ending tell whether a lemma is well spelled."""


class Evidence(NamedTuple):
    places: list[int]
    """Where the candidates worth scoring stand among those given."""
    lexemes: list[str]
    counts: Floats


class LabelEvidence(NamedTuple):
    labels: Ints
    seen: Floats
    """How often the word had each label."""
    listed: Floats
    """The weight of the templates that give it the label with a listed meaning."""


def is_known(counts: Sequence[float]) -> bool:
    """For a row of `Evidence.counts`, whether the treebank or the SEM-I has the predicate."""
    return counts[LEXEME] > 0 or counts[LISTED] > 0


class LexicalCounts:
    """Gathers evidence from one grammar."""

    def __init__(self, tables: Tables) -> None:
        self._tables, self._lexicon = tables, Lexicon.of(tables)
        self._semi, self._naming = tables.grammar.settings.semi, tables.grammar.settings.framework.naming
        self._morphology = tables.grammar.settings.morphology
        self._of_lexeme = memoized(self._lexeme_counts, 1 << 13)
        self._of_word = memoized(self._word_lexemes, 1 << 10)

    @cached_property
    def _lemma_weight(self) -> dict[str, float]:
        weights: dict[str, float] = defaultdict(float)
        for lemma, weight in zip(
            map(self._naming.lemma, self._tables.lexemes), self._tables.lexeme_weights.tolist(), strict=True
        ):
            weights[lemma] += weight
        return weights

    @cached_property
    def _lemma_ends(self) -> set[str]:
        return {lemma[-size:] for lemma in self._lemma_weight for size in range(_CONTEXT, 2 * _CONTEXT + 2)}

    def _unlikely(self, word: str, templates: set[Template]) -> set[Template]:
        """Return the templates that would give an unseen word a lemma that is spelled as no known one is.

        `stopped` teaches the ending `ped` beside `ed`, and `hoped` teaches `d`. Neither is for `glorped`: the first
        needs a doubled letter, and lemmas end in `rp` but not in `rpe`.
        """
        endings = {template[1:] for template in templates}
        doubling = {t for t in templates if len(t.ending) > 2 and (t.ending[1:], t.replacement) in endings}
        wrong = {template for template in doubling if not word.endswith(template.ending[0] + template.ending)}
        others = templates - wrong
        start = max(0, len(word) - max((len(template.ending) for template in others), default=0) - _CONTEXT)
        strange = {template for template in others if template.lemma(word)[start:] not in self._lemma_ends}
        return wrong if strange == others else wrong | strange

    def _lexeme_counts(self, lexeme: str) -> tuple[float, float, bool]:
        """Return a lexeme's weight, that of its lemma, and whether the SEM-I's own files list it."""
        semi = self._semi
        is_listed = semi is not None and semi.declares(lexeme) and self._naming.is_surface(lexeme)
        return (
            self._tables.lexeme_weight.get(lexeme, 0),
            self._lemma_weight.get(self._naming.lemma(lexeme), 0),
            is_listed,
        )

    def _word_lexemes(self, text: str) -> dict[str, float]:
        """Return the weight of each lexeme among the rules that name this very word."""
        tables = self._tables
        weights: dict[str, float] = {}
        for production in self.word_productions(text).values():
            for number in tables.production_rules.row(production).tolist():
                lexeme = tables.rule_word(number).lexeme
                weights[lexeme] = weights.get(lexeme, 0) + tables.weights.item(number)
        return weights

    def word_productions(self, text: str) -> dict[int, int]:
        """Return, by their labels, the productions of the rules that name this very word."""
        entry = self._tables.entry_numbers.get(words.key(text))
        return {} if entry is None else self._lexicon.productions(entry)

    def labels(self, text: str, left_out: int = -1) -> LabelEvidence:
        """Return the weights of a word's labels, as if one use with the label `left_out` had not been counted."""
        weight = self._tables.production_weights.item
        seen = {label: weight(each) - (label == left_out) for label, each in self.word_productions(text).items()}
        listed: dict[int, float] = defaultdict(float)
        for entry in self._lexicon.listed(text) if sum(seen.values()) < _RARE else ():
            for label, production in self._lexicon.productions(entry).items():
                listed[label] += weight(production)
        labels = list(seen | listed)
        own = np.array([*seen.values(), *[0] * (len(labels) - len(seen))], np.float32)
        return LabelEvidence(ints(labels), own, np.array([listed.get(label, 0) for label in labels], np.float32))

    def evidence(self, text: str, rules: list[int]) -> Evidence:
        """Return the counts for a word's candidate rules. Under a SEM-I all are kept, in order."""
        described = list(map(self._tables.rule_word, rules))
        lexemes = [word.lexeme_for(text) for word in described]
        weights = list(map(self._tables.weights.item, rules))
        places = list(range(len(rules))) if self._semi else self._plausible(text, described, lexemes, weights)
        has_choice = len(places) > 1 or any(described[place].template for place in places)
        of_word = self._of_word(text) if has_choice else {}
        total, of_lexeme = sum(of_word.values()), self._of_lexeme
        counts: list[float] = []
        for place in places:
            own, of_lemma, is_listed = of_lexeme(name := lexemes[place])
            is_template = described[place].template is not None
            counts += (is_template, weights[place], own, of_lemma, of_word.get(name, 0), total, is_listed)
        kept = lexemes if self._semi else [lexemes[place] for place in places]
        return Evidence(places, kept, np.array(counts, np.float32).reshape(-1, LISTED + 1))

    def misspelled(self, text: str, places: list[int], lexemes: list[str], counts: Floats) -> list[int]:
        """Return the places of the predicates that lack this form, where another stem has it: *scar* for *scared*.

        The arguments are a word and its `Evidence`. A predicate that the word was seen with has the form.
        """
        named = {each: found for each in set(lexemes) if (found := self._naming.split(each)) and not found.is_unknown}
        if len({found.lemma for found in named.values()}) < 2:
            return []
        fitting = {each for each, found in named.items() if self._morphology.inflections_of(text, found)}
        stems = {(named[each].part_of_speech, named[each].lemma) for each in fitting}
        wrong = {
            each
            for each, found in named.items()
            if each not in fitting and any(kind == found.part_of_speech and stem != found.lemma for kind, stem in stems)
        }
        rows = zip(places, lexemes, counts[:, WORD_LEXEME].tolist(), strict=True)
        return [place for place, lexeme, seen in rows if lexeme in wrong and not seen]

    def non_words(self, text: str, evidence: Evidence, is_word: Callable[[str], bool]) -> list[int]:
        """Return the places of the new lemmas that are no words, where another is one: *bak* for *baked*.

        A grammar has met the words of two letters, and an encoder's vocabulary has nearly every such pair.
        """
        rows = zip(evidence.places, map(self._naming.lemma, evidence.lexemes), evidence.counts[:, LEMMA], strict=True)
        lemmas = {place: lemma for place, lemma, weight in rows if lemma.isalpha() and not weight}
        wrong = [place for place, lemma in lemmas.items() if lemma != text and (len(lemma) < 3 or not is_word(lemma))]
        return wrong if any(map(is_word, lemmas.values())) else []

    def share_of_lemmas(self, is_word: Callable[[str], bool]) -> float:
        """Return the share of the grammar's lemmas that are words."""
        lemmas = list(filter(str.isalpha, self._lemma_weight))
        return sum(map(is_word, lemmas)) / max(len(lemmas), 1)

    def _plausible(self, text: str, rules: list[RuleWord], lexemes: list[str], weights: list[float]) -> list[int]:
        """Return the places of the rules for known predicates, and then those of the best guesses at new ones."""
        known = self._tables.lexeme_weight
        guesses = {n: rule.template for n, rule in enumerate(rules) if rule.template and lexemes[n] not in known}
        suffixed = {template for template in guesses.values() if template.ending and template.shape != FORM}
        unlikely = self._unlikely(as_stem(text), suffixed)
        plausible = sorted((n for n, each in guesses.items() if each not in unlikely), key=lambda n: -weights[n])
        return [place for place in range(len(rules)) if place not in guesses] + plausible[:_MOST_GUESSES]
