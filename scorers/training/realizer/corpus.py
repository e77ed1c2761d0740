"""What the realizer learns from a dataset by counting, and the sentences that its network then trains on."""

from collections import Counter
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import attrs

from hrg.extraction.lexicon import ListedWord
from hrg.frameworks import VIEWS
from hrg.frameworks.clauses import VOICE
from hrg.generation.search.choices import Chooser
from hrg.generation.search.rule_index import RuleIndex
from hrg.generation.search.selection import RoleFrames, learn_selection
from hrg.generation.search.syntax import SyntaxTable
from hrg.generation.search.wording import Utterance, learn_capitalised, learn_wording
from hrg.hypergraph import AlignedGraph, Edge
from scorers.realizer.features import predicate_features, word_named
from scorers.realizer.files import RealizerManifest, Shape
from scorers.realizer.scorer import morphology_for
from scorers.training.dataset import Dataset
from scorers.training.examples import Example
from scorers.training.loader import LONGEST
from scorers.training.realizer.utterances import ShownSentence, choose_features, selected_words, shown, utterance

_WITH_ICONS, _VIEWED = 0.5, 0.2
"""The shares of graphs that are shown with their ICONS, and as another framework sees them, as EDS sees DMRS."""
_SMALL, _SMALL_SHAPE = 1000, Shape(64, 2, 2, 1, 64)
"""A treebank of fewer sentences gets this small a network."""
_SAMPLE, _NEW_USES = 4000, 8
"""A finished network gets the features that have so many uses in a sample of this many sentences."""
_LEAST_WORD_USES, _MOST_FEATURES = 3, 40_000
"""It also gets the commonest lemmas and constants that have so many uses in all, until it has this many features."""


class CorpusSentence(NamedTuple):
    said: Utterance
    variant: int
    """0 with its ICONS, 1 without them, and then one for each view of its graph."""
    weight: float
    is_counted: bool


class RealizerCorpus:
    """A treebank's sentence is there in each variant. One of a teacher's, which are many, is there in one."""

    def __init__(
        self, dataset: Dataset, listed: Sequence[ListedWord], earlier: RealizerManifest | None, syntax: SyntaxTable
    ) -> None:
        grammar, examples = dataset.tables.grammar, [each for each in dataset.shown if _is_edited(each)]
        self._framework = grammar.settings.framework
        self._views = [view for (kind, _), view in VIEWS.items() if kind == grammar.settings.graph]
        pairs = [(example, utterance(example, grammar)) for example in examples]
        wording = learn_wording([said for each, said in pairs if each.is_counted], listed, self._framework.naming)
        wording = earlier.wording.merged(wording) if earlier else wording
        known = {text.lower() for text in wording.forms.get("", ())}
        frames = RoleFrames(grammar.settings)
        selection = learn_selection((selected_words(*pair, frames) for pair in pairs), known)
        capitalised = learn_capitalised((said for _, said in pairs), self._framework.naming).union(wording.capitalised)
        self._wording = attrs.evolve(
            wording, selection=selection.merged(wording.selection), capitalised=sorted(capitalised)
        )
        self._chooser = Chooser(self._wording, syntax, RuleIndex(dataset.tables, morphology_for(grammar), None))
        viewed = [_VIEWED / len(self._views) for _ in self._views]
        shares, random = [_WITH_ICONS, 1 - _WITH_ICONS - sum(viewed), *viewed], Random(0)
        drawn = [
            CorpusSentence(self._wording.unprefixed(said), variant, example.weight, example.is_counted)
            for example, said in pairs
            if len(said.words) <= LONGEST and example.predicates
            for variant in random.choices(range(len(shares)), shares)
        ]
        self.manifest = self._manifest(earlier, drawn)
        self.sentences = [each for each in drawn if not each.is_counted] + [
            each._replace(variant=variant, weight=share * each.weight)
            for each in drawn
            for variant, share in enumerate(shares)
            if each.is_counted
        ]

    def _manifest(self, earlier: RealizerManifest | None, sentences: Sequence[CorpusSentence]) -> RealizerManifest:
        """The features and roles of an earlier realizer keep their numbers."""
        count = len(sentences)
        sample = Random(0).sample(sentences, min(count, _SAMPLE)) if earlier else sentences
        names = choose_features(self._wording, map(self.shown, sample), least=_NEW_USES if earlier else None)
        graphs = [each.said.graph for each in sentences]
        if earlier:
            known = names.union(earlier.features)
            names.update(
                [name for name in self._words(graphs) if name not in known][: max(0, _MOST_FEATURES - len(known))]
            )
        graphs += [view.graph(graph) for view in self._views for graph in graphs[:_SAMPLE]]
        roles = {edge.label for graph in graphs for edge in graph.roles()}
        old = earlier or RealizerManifest(self._wording, [], [], Shape() if count >= _SMALL else _SMALL_SHAPE)
        return attrs.evolve(
            old,
            wording=self._wording,
            features=[*old.features, *sorted(names - {*old.features})],
            roles=[*old.roles, *sorted(roles - {*old.roles})],
        )

    def _words(self, graphs: Sequence[AlignedGraph]) -> list[str]:
        """Return the features that are a lemma or a constant, commonest first."""
        nodes = Counter((edge.label, edge.constant) for graph in graphs for edge, _ in graph.predicates())
        uses: Counter[str] = Counter()
        for (label, constant), count in nodes.items():
            for name in filter(word_named, predicate_features(Edge(label, (), constant), self._framework.naming)):
                uses[name] += count
        return [name for name, count in uses.most_common() if count >= _LEAST_WORD_USES]

    def shown(self, sentence: CorpusSentence) -> ShownSentence:
        (graph, words), variant = sentence.said, sentence.variant
        bare = self._views[variant - 2].graph(graph) if variant > 1 else attrs.evolve(graph, icons=None)
        clauses = self._framework.clauses(bare if variant else graph)
        if variant or graph.icons is None:
            known = None if graph.icons is None else self._framework.clauses(graph).graph
            clauses = clauses._replace(graph=_with_true_voices(clauses.graph, known))
        return shown(self._chooser, self._wording, clauses, words)


def _is_edited(example: Example) -> bool:
    """Whether a sentence is fit to imitate. Raw text that lacks its capital or its stop is not."""
    first, last = example.tokens[0].text, example.tokens[-1].text
    return example.is_counted or not (first[0].islower() or last[-1].isalnum())


def _with_true_voices(graph: AlignedGraph, known: AlignedGraph | None) -> AlignedGraph:
    """Without ICONS a verb's voice is a default, which its sentence may not have. Keep it only if it is known to."""
    true = {(edge.nodes, pair) for edge, _ in (known.predicates() if known else ()) for pair in edge.properties}
    edges = [
        edge.with_properties(tuple([p for p in edge.properties if p[0] != VOICE or (edge.nodes, p) in true]))
        for edge in graph.hypergraph.edges
    ]
    return attrs.evolve(graph, hypergraph=attrs.evolve(graph.hypergraph, edges=tuple(edges)))
