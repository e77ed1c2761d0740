"""From a graph to its derivations and sentences."""

from collections.abc import Generator as Coroutine
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from os import PathLike
from random import Random
from typing import TYPE_CHECKING, Any, NamedTuple

import attrs

from grammar_io.files import DEFAULT_ENCODING
from hrg.derivation import Derivation, interpret
from hrg.errors import FormatError, HrgError, LimitError, ModelError, NoParseError, UsageError
from hrg.features import as_written
from hrg.forest.kbest import best_derivations
from hrg.forest.packed import BUDGET, Budget, Forest
from hrg.forest.semirings import count
from hrg.frameworks import GraphKind
from hrg.generation.graph_parsing.graph_parser import GraphParser
from hrg.generation.realization import realize, string_name
from hrg.generation.sampling import SIZE, Sampler
from hrg.generation.search.sentences import Generated, SentenceSearch
from hrg.generation.search.word_search import checked, side_by_side
from hrg.grammar import Grammar
from hrg.hypergraph import AlignedGraph, Edge, Hypergraph
from hrg.scoring import GraphScorer, UseState, WordQuery, WordScores, WordState
from hrg.traversal import postorder
from hrgkit.diagnosis import explain_graph
from hrgkit.options import GeneratorOptions, Words, find_source
from hrgkit.responses import Processor
from hrgkit.results import Parse, Ranking, as_graph, check_k
from hrgkit.runtime.batching import batch_size, batched
from hrgkit.runtime.loading import load_generation
from scorers.choices import GraphScorerChoice

if TYPE_CHECKING:
    from scorers.realizer.scorer import RealizerScorer


class _Search(NamedTuple):
    """The trained generator's search for one graph, and the state of the scorer that answers its queries."""

    steps: Coroutine[WordQuery, WordScores, list[Generated]]
    state: Any


class Generator(Processor):
    """Runs a grammar from the graph side. Make one with `Generator.load`."""

    task = "generate"

    def __init__(
        self,
        grammar: Grammar,
        scorer: GraphScorer | None = None,
        sentence_search: SentenceSearch | None = None,
        realizer: "RealizerScorer | None" = None,
    ) -> None:
        self.grammar, self._scorer, self._sentence_search, self._realizer = grammar, scorer, sentence_search, realizer

    @classmethod
    def load(
        cls,
        source: str | PathLike[str] | Grammar | None = None,
        *,
        encoding: str = DEFAULT_ENCODING,
        scorer: "GraphScorerChoice | None" = None,
        scorer_options: Mapping[str, object] | None = None,
        words: Words = None,
    ) -> "Generator":
        """Load a generator.

        Args:
            source: A `.shrg` file, a model folder or a `Grammar`; by default the bundled English model.
            encoding: That of a grammar file.
            scorer: `"count"` for the grammar's weights alone, or a plug-in. By default it is the model's trained
                generator, if there is one.
            scorer_options: Keyword arguments for the plug-in.
            words: A table of further words, or pairs of a form and a predicate. A warning names each unusable row.

        Raises:
            ModelError: The model or the scorer cannot be used.
        """
        path, grammar = (None, source) if isinstance(source, Grammar) else (source, None)
        options = GeneratorOptions(path, encoding, scorer, scorer_options, words=words)
        generator = cls(*load_generation(options, grammar))
        generator.name = "" if grammar else find_source(path).name
        return generator

    def generate(self, graph: object, k: int = 1, *, budget: int = BUDGET) -> Ranking:
        """Return the `k` best different sentences for a graph, each with its best derivation.

        The graph may be a `Parse`, a PyDelphin object or text. Raise `NoParseError` or `LimitError` if there is none.
        """
        return self._rank(graph, k, budget, strings=True)

    def generate_all(
        self, graphs: Iterable[object], k: int = 1, *, budget: int = BUDGET
    ) -> Iterator[Ranking | HrgError]:
        """Yield each graph's ranking or, in its place, the error that `generate` would raise.

        A trained generator's network takes many graphs at once, which is faster and gives the same sentences.
        """
        if isinstance(graphs, str):
            raise UsageError("generate_all takes several graphs: use generate for one")
        for batch in batched(graphs, batch_size()):
            yield from self.rank_batch(batch, k, budget)

    def derive(self, graph: object, k: int = 1, *, budget: int = BUDGET) -> Ranking:
        """Return the `k` best derivations of a graph, whatever their words, if they have any.

        A trained generator gives one for each sentence, as `generate` does.
        """
        return self._rank(graph, k, budget, strings=False)

    def sample(self, number: int, *, seed: int = 0, size: int = SIZE, budget: int = BUDGET) -> Iterator[Parse]:
        """Yield derivations of at most `size` rules, drawn by weight, with their sentences and graphs."""
        sampler, random = Sampler(self.grammar, size), Random(seed)
        for _ in range(number):
            derivation = sampler.draw(random, Budget(budget))
            yield self._parse(derivation, sum([step.score for step in postorder(derivation)]))

    def _results(self, datum: str, n: int) -> Ranking:
        if not datum.strip():
            raise FormatError("it has no MRS")
        return self.generate(datum, n)

    @property
    def wanted_kind(self) -> GraphKind | None:
        """What an MRS is converted to. This is not public."""
        return self._sentence_search.kind if self._sentence_search else self.grammar.settings.graph

    @cached_property
    def _parser(self) -> GraphParser:
        return GraphParser(self.grammar)

    def rank_batch(
        self, graphs: Sequence[object], k: int, budget: int, *, strings: bool = True
    ) -> list[Ranking | HrgError]:
        """Return each graph's ranking, or the error that it raises. This is not public."""
        check_k(k)
        results: dict[int, Ranking | HrgError] = {}
        searches: dict[int, _Search] = {}
        for place, given in enumerate(graphs):
            try:
                graph = as_graph(given, self.wanted_kind)
                if self._sentence_search:
                    searches[place] = self._search(self._sentence_search, graph, k, budget)
                else:
                    results[place] = self._parse_graph(graph, k, budget, strings=strings)
            except (NoParseError, LimitError, FormatError, UsageError) as error:
                results[place] = error
        found = side_by_side([each.steps for each in searches.values()], partial(self._words, list(searches.values())))
        results |= {place: _ranking(each) for place, each in zip(searches, found, strict=True)}
        return [results[place] for place in range(len(graphs))]

    def _rank(self, graph: object, k: int, budget: int, *, strings: bool) -> Ranking:
        [result] = self.rank_batch([graph], k, budget, strings=strings)
        if isinstance(result, HrgError):
            raise result
        return result

    def _plugin_state(self, graph: AlignedGraph) -> object:
        state = self._scorer.encode_graph(graph) if self._scorer else None
        if self._scorer and not isinstance(state, UseState | WordState):
            raise ModelError("the scorer's state has neither of the methods uses() and words()")
        return state

    def _search(self, search: SentenceSearch, graph: AlignedGraph, k: int, budget: int) -> _Search:
        _refuse_amr(graph, search.kind)
        prepared = search.prepare(graph, k)
        state = self._plugin_state(prepared.graph)
        steps = search.sentences(prepared, state if isinstance(state, UseState) else None, k, Budget(budget))
        assert self._realizer is not None
        return _Search(steps, state if isinstance(state, WordState) else self._realizer.state(prepared.clauses.graph))

    def _words(self, searches: Sequence[_Search], places: list[int], queries: list[WordQuery]) -> list[WordScores]:
        """Answer the queries of some searches. The model's own scorer answers all of them at once."""
        states = [searches[place].state for place in places]
        if self._realizer and not any(isinstance(state, WordState) for state in states):
            return self._realizer.words(states, queries)
        return [checked(state.words(query), query) for state, query in zip(states, queries, strict=True)]

    def _parse_graph(self, graph: AlignedGraph, k: int, budget: int, *, strings: bool) -> Ranking:
        state = self._plugin_state(graph)
        if state is not None and not isinstance(state, UseState):
            raise ModelError("a scorer of words needs a model with a trained generator, which has the words to choose")
        forest = self._forest(graph.hypergraph, budget, state)
        best = best_derivations(forest, k, string_name if strings else None)
        return Ranking(tuple([self._parse(each, score) for score, each in best]), count(forest), forest.pruned)

    def _forest(self, graph: Hypergraph, budget: int, uses: UseState | None) -> Forest:
        """If the roles as they are written give no derivation, their synonyms may."""
        try:
            return self._parser.parse(graph, Budget(budget), state=uses)
        except NoParseError as error:
            if any(map(self.grammar.settings.framework.synonym, graph.edges)):
                with suppress(NoParseError):
                    merged = attrs.evolve(graph, edges=self._merged(graph.edges))
                    return self._merged_parser.parse(merged, Budget(budget), state=uses)
            raise explain_graph(self.grammar.as_written, graph, error) from None

    def _merged(self, edges: Sequence[Edge]) -> tuple[Edge, ...]:
        """Of two roles that are synonyms, write always the first."""
        synonym = self.grammar.settings.framework.synonym
        return tuple([min(edge, synonym(edge) or edge) for edge in edges])

    @cached_property
    def _merged_parser(self) -> GraphParser:
        rules = [attrs.evolve(rule, edges=self._merged(rule.edges)) for rule in self.grammar.as_written.rules]
        return GraphParser(Grammar(tuple(rules), self.grammar.settings))

    def _parse(self, derivation: Derivation, score: float) -> Parse:
        text, tokens, spanned = realize(as_written(derivation))
        return Parse(text, tokens, spanned, interpret(spanned, tokens), score, self.grammar.settings.graph)


def _refuse_amr(graph: AlignedGraph, kind: GraphKind | None) -> None:
    """Of the graphs that have no index, only an AMR has neither properties nor a predicate with an underscore."""
    is_bare = not any(edge.properties or "_" in edge.label for edge in graph.hypergraph.edges)
    if kind in ("eds", "dmrs") and is_bare and graph.predicates() and graph.index is None:
        advice = "give a grammar for it, such as --grammar english-amr.shrg"
        raise UsageError(f"this looks like an AMR, and the model generates from EDS, DMRS and MRS: {advice}")


def _ranking(found: list[Generated] | HrgError) -> Ranking | HrgError:
    if isinstance(found, HrgError):
        return found
    parses = [
        Parse(text, tokens, derivation, graph, score, kind, left_out=left_out, faults=faults)
        for score, text, tokens, derivation, graph, kind, left_out, faults in found
    ]
    return Ranking(tuple(parses), len(parses), pruned=True)
