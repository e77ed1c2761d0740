"""What a treebank shows of words: the forms that say each predicate, the words that say none, and who selects them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import attrs

from hrg.frameworks.naming import UNDERSCORED, Naming
from hrg.generation.search.orthography import Alternation, Written, learn_alternations
from hrg.generation.search.prefixes import Prefixes
from hrg.generation.search.selection import Selection
from hrg.grammar import as_stem
from hrg.hypergraph import AlignedGraph, Edge
from hrg.scoring import WordChoice

NO_NODE = -1
END = WordChoice(NO_NODE, "")
_SILENT_SHARE = 0.003
"""A predicate may go without a word of its own if more than this share of its uses do."""
_CAPITAL_ODDS = 4
"""A lemma is capitalised if it has a capital of its own more than so many times as often as none."""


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
    listed: Mapping[str, Sequence[tuple[str, str]]]
    """By lemma: each irregular form, with the name of its inflection."""
    silent: Sequence[str]
    """The predicates that a construction, or another predicate's word, may say."""
    alternations: Mapping[str, Alternation]
    """By the commoner form of a word whose form depends on the next."""
    selection: Selection = attrs.field(factory=Selection)
    capitalised: Sequence[str] = ()
    """The lemmas that have a capital wherever they stand, as *Welsh* does."""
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
    def _capitalised(self) -> frozenset[str]:
        return frozenset(self.capitalised)

    def has_capital(self, edge: Edge) -> bool:
        """Whether a predicate's lemma has a capital wherever it stands."""
        named = self.naming.split(edge.label)
        return named is not None and named.lemma in self._capitalised

    def needs_word(self, edge: Edge) -> bool:
        """Whether a sentence that has no word for this predicate leaves it out."""
        return edge.label not in self._silent

    @cached_property
    def prefixes(self) -> Prefixes:
        """Those that say a predicate."""
        return Prefixes(self.silent, self.forms, self.naming)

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

    def merged(self, other: "Wording") -> "Wording":
        """Add what another treebank shows. Of two counts the larger stands, as the treebanks may be the same."""
        forms = dict(self.forms)
        for lexeme, own in other.forms.items():
            cases = {text.lower(): text for text in forms.get(lexeme, ())}
            counts = Counter(forms.get(lexeme)) | Counter({cases.get(text.lower(), text): n for text, n in own.items()})
            forms[lexeme] = dict(counts.most_common())
        silent = {*self.silent, *(label for label in other.silent if label not in self.forms)}
        listed, alternations = {**other.listed, **self.listed}, {**other.alternations, **self.alternations}
        return attrs.evolve(self, forms=forms, listed=listed, silent=sorted(silent), alternations=alternations)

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
    return Wording(forms, dict(irregular), silent, alternations, naming=naming)


def learn_capitalised(utterances: Iterable[Utterance], naming: Naming) -> set[str]:
    """Find the lemmas that have a capital between words without one, where no name or title explains it."""
    odds: Counter[str] = Counter()
    for graph, words in utterances:
        labels, texts = {edge.nodes[0]: edge.label for edge, _ in graph.predicates()}, [word.text for word in words]
        for before, word, after in zip(["", *texts], words, [*texts[1:], ""], strict=False):
            if word.node != NO_NODE and (named := naming.split(labels[word.node])):
                is_own = word.text.istitle() and before.isalpha() and before.islower() and not after[:1].isupper()
                odds[named.lemma] += is_own - _CAPITAL_ODDS * word.text[0].islower()
    return set(+odds)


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
