"""The words that may say each node of a graph, learned from a treebank and a list of irregular forms."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import attrs

from hrg.frameworks.naming import UNDERSCORED, Naming, SurfacePredicate
from hrg.generation.search.orthography import Alternation, Written, learn_alternations
from hrg.generation.search.prefixes import Prefixes
from hrg.grammar import Template, as_stem
from hrg.hypergraph import AlignedGraph, Edge
from hrg.scoring import WordChoice
from hrg.spelling import change, productive, spelled

NO_NODE = -1
END = WordChoice(NO_NODE, "")
_MOST_FORMS, _MOST_EMPTY = 40, 250
"""Of one lexeme, and of the words that say no node."""
_LEMMAS_OF_A_CHANGE, _SMALL = 4, 2000
"""How many lemmas must show a change of spelling. Among fewer than `_SMALL` lexemes, two are enough."""
_ANY_LETTER = 12
"""A change that follows so many different last letters may follow any."""
_SILENT_SHARE = 0.003
"""A predicate may go without a word of its own if more than this share of its uses do."""


class Utterance(NamedTuple):
    """A graph, with the words that say it."""

    graph: AlignedGraph
    words: Sequence[Written]


def lexeme_of(edge: Edge) -> str:
    """Return a predicate with its constant."""
    return edge.label if edge.constant is None else f"{edge.label}({edge.constant.lower()})"


@attrs.frozen(slots=False)
class Wording:
    """Plain values, which JSON can hold."""

    forms: Mapping[str, Mapping[str, int]]
    """How often each lexeme had each form, in its usual case. The empty lexeme has the words that say no node."""
    changes: Mapping[str, Sequence[tuple[str, str, str, str]]]
    """By part of speech: the fields of each regular `Template`, and the last letters of its lemmas, if few."""
    listed: Mapping[str, Sequence[tuple[str, str]]]
    """By lemma: each irregular form, with the name of its inflection."""
    silent: Sequence[str]
    """The predicates that a construction, or another predicate's word, may say."""
    alternations: Mapping[str, Alternation]
    """By the commoner form of a word whose form depends on the next."""
    naming: Naming = UNDERSCORED
    """The grammar's, so it is not stored."""

    @cached_property
    def _silent(self) -> frozenset[str]:
        return frozenset(self.silent)

    @cached_property
    def lemma_forms(self) -> dict[tuple[str, str], Counter[str]]:
        """By lemma and part of speech, the counts of the forms of all its senses, in lower case."""
        found: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for lexeme, forms in self.forms.items():
            if named := self.naming.split(lexeme):
                found[named.lemma, named.part_of_speech].update({form.lower(): n for form, n in forms.items()})
        return dict(found)

    @cached_property
    def empty_words(self) -> list[WordChoice]:
        """`END`, and then the words that say no node."""
        return [END, *(WordChoice(NO_NODE, text) for text in list(self.forms.get("", ()))[:_MOST_EMPTY])]

    def needs_word(self, edge: Edge) -> bool:
        """Whether a sentence that has no word for this predicate leaves it out."""
        return edge.label not in self._silent

    def texts(self, edge: Edge) -> list[str]:
        """Return the words that may say a predicate: its constant, its seen forms, and the forms of its lemma."""
        texts = [spelled(edge.constant).replace("_", " ")] if edge.constant else []
        texts += list(self.forms.get(lexeme_of(edge), ()))[:_MOST_FORMS]
        if edge.constant is None and (named := self.naming.split(edge.label)):
            texts += self._inflected(named)
        distinct: dict[str, str] = {}
        for text in filter(None, (" ".join(each.split()) for each in texts)):
            distinct.setdefault(text.lower(), text)
        others = {each.other for each in self.alternations.values() if each.usual in distinct}
        return [text for lower, text in distinct.items() if lower not in others]

    def _inflected(self, named: SurfacePredicate) -> list[str]:
        lemma, texts = named.lemma, [spelled(named.lemma)]
        if named.is_unknown:
            return texts
        texts += [form for form, _ in self.listed.get(lemma, ())]
        for shape, ending, replacement, letters in self.changes.get(named.part_of_speech, ()):
            if (not letters or lemma[-1] in letters) and (form := Template(shape, ending, replacement).form(lemma)):
                texts.append(spelled(form))
        seen = self.lemma_forms.get((lemma, named.part_of_speech), Counter())
        return texts + [form for form, _ in seen.most_common(_MOST_FORMS)]

    @cached_property
    def prefixes(self) -> Prefixes:
        """Those that say a predicate."""
        beginnings = {ending.partition("{")[0] for changes in self.changes.values() for _, ending, _, _ in changes}
        return Prefixes(self.silent, beginnings, self.naming)

    def choices(self, graph: AlignedGraph) -> list[WordChoice]:
        """Return `empty_words`, and then the words of each node, without the prefixes that `prefixed` adds."""
        choices, loose = list(self.empty_words), self.prefixes.placed(graph).loose
        for edge, _ in graph.predicates():
            named = self.naming.split(edge.label)
            for text in self.texts(edge):
                if not (named and self.prefixes.is_prefixed(text, named.lemma)) or text.startswith(loose):
                    choices.append(WordChoice(edge.nodes[0], text))
        return choices

    def prefixed(self, graph: AlignedGraph, words: Sequence[Written]) -> list[Written]:
        """Return the words with the prefixes that the graph gives their nodes."""
        prefixes, found = self.prefixes.placed(graph).by_host, []
        edges = {edge.nodes[0]: edge for edge, _ in graph.predicates()}
        for word in words:
            if prefix := prefixes.get(word.node):
                forms = self.forms.get(lexeme_of(edges[word.node]), ())
                word = word._replace(text=self.prefixes.attached(prefix, word.text, forms))
            found.append(word)
        return found

    def unprefixed(self, utterance: Utterance) -> Utterance:
        """Return an utterance as the scorer is shown it: without the prefixes that `prefixed` adds."""
        placed, words = self.prefixes.placed(utterance.graph), []
        for word in utterance.words:
            prefix = placed.by_host.get(word.node, "")
            stem = word.text[len(prefix) :].removeprefix("-")
            if word.node in placed.hosts or (prefix and not (stem and word.text.lower().startswith(prefix))):
                return utterance
            words.append(word._replace(text=stem) if prefix else word)
        return Utterance(self.prefixes.removed(utterance.graph), words)

    def usual(self, text: str) -> str:
        """Return a word in lower case; of two forms that depend on the next word, the commoner."""
        lower = text.lower()
        return next((each.usual for each in self.alternations.values() if each.other == lower), lower)


def learn_wording(utterances: Sequence[Utterance], listed: Iterable[tuple[str, str, str]], naming: Naming) -> Wording:
    """Count the treebank's words. `listed` has rows of a form, its stem or predicate, and its inflection's name."""
    uses: Counter[str] = Counter()
    said: Counter[str] = Counter()
    sentences = []
    for graph, words in utterances:
        edges = {edge.nodes[0]: edge for edge, _ in graph.predicates()}
        uses.update(edge.label for edge in edges.values())
        said.update(edges[word.node].label for word in words if word.node != NO_NODE)
        sentences.append([(lexeme_of(edges[word.node]) if word.node != NO_NODE else "", word.text) for word in words])
    alternations = learn_alternations(sentences)
    irregular = defaultdict(list)
    for form, meaning, inflection in listed:
        named = naming.split(meaning)
        irregular[named.lemma if named else as_stem(meaning)].append((form.lower(), inflection))
    silent = sorted(label for label, count in uses.items() if count - said[label] > _floor(label, count, naming))
    forms = _forms(sentences, {each.other: each.usual for each in alternations.values()}, naming)
    return Wording(forms, _changes(forms, naming), dict(irregular), silent, alternations, naming)


def _floor(label: str, count: int, naming: Naming) -> float:
    """A predicate that is named for a word must have lacked it twice."""
    return max(_SILENT_SHARE * count, 1 if naming.is_surface(label) and count > 1 else 0)


def _forms(
    sentences: Iterable[Sequence[tuple[str, str]]], usual: Mapping[str, str], naming: Naming
) -> dict[str, dict[str, int]]:
    """A form has the case that is commonest inside a sentence."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    cases: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        for place, (lexeme, text) in enumerate(sentence):
            text = usual.get(text.lower(), text)
            counts[lexeme][text.lower()] += 1
            if place and sentence[place - 1][1][-1].isalnum():
                cases[lexeme, text.lower()][text] += 1

    def cased(lexeme: str, form: str) -> str:
        seen = cases.get((lexeme, form), Counter())
        return next((text for text, n in seen.most_common(1) if n > 1 or not naming.is_surface(lexeme)), form)

    return {
        lexeme: {cased(lexeme, form): count for form, count in own.most_common()}
        for lexeme, own in sorted(counts.items())
    }


def _changes(forms: Mapping[str, Mapping[str, int]], naming: Naming) -> dict[str, list[tuple[str, str, str, str]]]:
    pairs: dict[str, set[tuple[Template | None, str]]] = defaultdict(set)
    for lexeme, own in forms.items():
        if (named := naming.split(lexeme)) and not named.is_unknown:
            pairs[named.part_of_speech].update((change(form.lower(), named.lemma), named.lemma) for form in own)
    changes: dict[str, list[tuple[str, str, str, str]]] = defaultdict(list)
    for part_of_speech, seen in sorted(pairs.items()):
        for template in sorted(productive(seen, _LEMMAS_OF_A_CHANGE if len(forms) >= _SMALL else 2)):
            letters = "".join(sorted({lemma[-1] for found, lemma in seen if found == template}))
            is_general = len(letters) >= _ANY_LETTER or len(forms) < _SMALL
            changes[part_of_speech].append((*template, "" if is_general else letters))
    return dict(changes)
