"""The way of a batch of sentences from tokens to graphs."""

from collections.abc import Callable, Sequence
from itertools import accumulate, groupby
from typing import TypeVar

import attrs

from hrg.arrays import ints
from hrg.compiled.lexicon import Leaves, Lexicon
from hrg.compiled.tables import Tables
from hrg.derivation import Derivation, align, expand
from hrg.errors import HrgError, LimitError, ModelError, NoParseError
from hrg.hypergraph import AlignedGraph, Hypergraph
from hrg.parsing.beam import Beam
from hrg.parsing.candidates import Candidates
from hrg.parsing.cky import Cky
from hrg.parsing.confidence import Calibration
from hrg.parsing.decoded import Decoded
from hrg.parsing.decoder import Joint
from hrg.parsing.decoders import DEFAULT_BEAM, Decoder, Greedy
from hrg.parsing.fallback import repaired
from hrg.parsing.tree import Encoding, Tree
from hrg.policy import DecoderName
from hrg.scoring import (
    Annotation,
    AnnotationState,
    GraphQuery,
    PartState,
    RuleState,
    Scorer,
    Sentence,
    SyntaxScores,
    SyntaxState,
)
from hrg.text import LONGEST_LINE
from hrg.text.tokens import Token
from hrg.traversal import postorder

T = TypeVar("T")
MOST_TOKENS = 250
"""CKY takes cubic time, so a longer sentence is refused."""
_AREA = 60_000
"""Scores take memory by the square of a sentence's length, so a batch is cut where those squares add up to this."""


@attrs.frozen
class Analysis:
    """One analysis of a sentence."""

    derivation: Derivation
    graph: AlignedGraph
    score: float
    confidence: float | None = None
    """The probability that the whole graph is right, if the decoder can tell."""
    confidences: tuple[float | None, ...] = ()
    """Then also, for each edge of the graph that is a predicate, the probability that it is right on its span."""


def _ignore(_stage: str) -> None:
    pass


class Pipeline:
    """A grammar with its scorers and decoder. The stages are `tokenize`, `encode`, `trees`, `decode` and `annotate`."""

    def __init__(
        self, tables: Tables, syntax: Scorer, scorer: Scorer, decoder: DecoderName = "greedy", beam: int = DEFAULT_BEAM
    ) -> None:
        self.tables, self.syntax, self.scorer = tables, syntax, scorer
        self.lexicon = Lexicon.of(tables)
        self.cky = Cky(tables)
        self.candidates = Candidates(tables, self.lexicon)
        self.decoder: Decoder = Greedy(self.candidates) if decoder == "greedy" else Beam(self.candidates, beam)
        """It chooses the rules of one tree. Under `joint`, that is only a tree that the caller gives."""
        self.joint = Joint(self.cky, self.candidates, beam) if decoder == "joint" else None
        self.calibration: Calibration | None = getattr(scorer, "calibration", None) if syntax is scorer else None

    def tokenize(self, text: str, *, tokenized: bool = False) -> tuple[Token, ...] | HrgError:
        """Split `text` as the grammar says, or at spaces if it is `tokenized`. A text past a limit gives the error."""
        if len(text) > LONGEST_LINE:
            return LimitError(f"the line is past the limit of {LONGEST_LINE:,} characters")
        settings = self.tables.grammar.settings
        try:
            tokens = settings.tokenizer(text, tokenized=tokenized)
        except LimitError as error:
            return error.with_traceback(None)
        if not settings.policy.splits_spaced_tokens:
            return tokens
        return tuple(part for token in tokens for part in self._split(text, token))

    def _split(self, text: str, token: Token) -> list[Token]:
        """`. . .` and `3 1/2` are one token, unless a hand-written grammar has their parts as words."""
        words = token.text.split(" ")
        if len(words) == 1 or text[token.start : token.end] != token.text:
            return [token]
        starts = accumulate((len(word) + 1 for word in words), initial=token.start)
        parts = [
            Token(w, at, at + len(w), token.glued and at == token.start) for w, at in zip(words, starts, strict=False)
        ]
        return parts if all(self.lexicon.entries(word, True) for word in words) else [token]

    def parse(
        self,
        batch: Sequence[tuple[Token, ...]],
        trees: Sequence[Derivation] | None = None,
        lap: Callable[[str], None] = _ignore,
    ) -> list[Analysis | HrgError]:
        """Return each sentence's best analysis, or why it has none.

        With `trees`, their leaves and labels are used in place of CKY's. `lap` hears the end of each stage.
        """
        return in_groups(
            batch, lambda group: self._parse([batch[n] for n in group], trees and [trees[n] for n in group], lap)
        )

    def leaves(self, tokens: Sequence[Token]) -> Leaves:
        leaves = self.lexicon.leaves(tokens)
        return self.lexicon.with_fallback(leaves, tokens) if self.tables.grammar.settings.fallback else leaves

    def _parse(
        self, batch: list[tuple[Token, ...]], given: Sequence[Derivation] | None, lap: Callable[[str], None]
    ) -> list[Analysis | HrgError]:
        encoding = self.encode(batch, syntax=not given, lap=lap)
        if self.joint and not given:
            charts = self.joint.charts(encoding)
            lap("cky")
            return self.joint_analyses(encoding, self.joint.decode(encoding, charts), lap)
        trees = [Tree(self.candidates.tree(each), 0.0) for each in given] if given else self.trees(encoding)
        lap("cky")
        return self.analyses(encoding, trees, lap)

    def encode(
        self, batch: Sequence[tuple[Token, ...]], *, syntax: bool = True, lap: Callable[[str], None] = _ignore
    ) -> Encoding:
        """Find the leaves and run the scorers' encoders. Without `syntax`, no trees are scored."""
        leaves = [self.leaves(tokens) for tokens in batch]
        sentences = [Sentence(tokens, ints(list(spans), 2)) for tokens, spans in zip(batch, leaves, strict=True)]
        lap("tokenize")
        state = self.scorer.encode(sentences)
        if not isinstance(state, RuleState):
            raise ModelError("the scorer does not score rules: its state has no method rules()")
        scores: Sequence[SyntaxScores] = ()
        if syntax:
            syntax_state = state if self.syntax is self.scorer else self.syntax.encode(sentences)
            if not isinstance(syntax_state, SyntaxState):
                raise ModelError("the syntax scorer does not score trees: its state has no method syntax()")
            scores = syntax_state.syntax()
        lap("network")
        return Encoding(batch, leaves, scores, state)

    def trees(self, encoding: Encoding) -> list[Tree | NoParseError]:
        """Return each sentence's best tree, or why it has none."""
        trees: list[Tree | NoParseError] = []
        for arguments in zip(encoding.batch, encoding.leaves, encoding.syntax, strict=True):
            try:
                trees.append(self.cky.parse(*arguments))
            except NoParseError as error:
                trees.append(error.with_traceback(None))
        return trees

    def decode(self, encoding: Encoding, trees: Sequence[Tree | NoParseError]) -> list[Derivation | None]:
        """Choose a rule for each node of each tree."""
        nodes = [tree.nodes if isinstance(tree, Tree) else [] for tree in trees]
        return self.decoder.decode(list(map(self.candidates.options, encoding.batch, nodes)), encoding.state)

    def analyses(
        self, encoding: Encoding, trees: Sequence[Tree | NoParseError], lap: Callable[[str], None] = _ignore
    ) -> list[Analysis | HrgError]:
        """Decode and annotate."""
        derivations = self.decode(encoding, trees)
        lap("decode")
        results: list[Analysis | HrgError] = []
        for tree, derivation, graph in zip(trees, derivations, self.annotate(encoding, derivations), strict=True):
            if isinstance(tree, NoParseError):
                results.append(tree)
            elif derivation:
                score = tree.score + sum([step.score for step in postorder(derivation)])
                results.append(Analysis(derivation, graph, score))
        lap("interpret")
        return results

    def joint_analyses(
        self, encoding: Encoding, searches: Sequence[Decoded | NoParseError], lap: Callable[[str], None] = _ignore
    ) -> list[Analysis | HrgError]:
        """Annotate the best derivation of each search, and say how sure it is."""
        derivations = [each.derivation(each.best.links) if isinstance(each, Decoded) else None for each in searches]
        lap("decode")
        results: list[Analysis | HrgError] = []
        for found, derivation, graph in zip(searches, derivations, self.annotate(encoding, derivations), strict=True):
            if isinstance(found, NoParseError):
                results.append(found)
            elif derivation:
                confidences = self.calibration.confidences(found, graph) if self.calibration else (None, ())
                results.append(Analysis(derivation, graph, found.score, *confidences))
        lap("interpret")
        return results

    def score(self, encoding: Encoding, derivation: Derivation) -> float:
        """Return what the decoder adds to a derivation's tree and rules, in an encoding of its sentence alone."""
        if isinstance(self.decoder, Beam) and isinstance(encoding.state, PartState):
            return self.decoder.part_score(encoding.batch[0], derivation, encoding.state)
        return 0.0

    def interpret(self, derivation: Derivation, tokens: Sequence[Token]) -> tuple[Hypergraph, list[Derivation]]:
        """Return a derivation's graph, less any edges that clash, and the step of each edge."""
        settings, (graph, steps) = self.tables.grammar.settings, expand(derivation, tokens)
        if settings.fallback and settings.framework.is_dependency:
            return repaired(graph, steps, settings.framework)
        return graph, steps

    def annotate(self, encoding: Encoding, derivations: Sequence[Derivation | None]) -> list[AlignedGraph]:
        """Interpret derivations, and let the scorer annotate the graphs."""
        settings, batch, state = self.tables.grammar.settings, encoding.batch, encoding.state
        pairs = zip(derivations, batch, strict=True)
        expanded = [self.interpret(each, tokens) if each else (Hypergraph(0, ()), []) for each, tokens in pairs]
        queries = [GraphQuery(graph, ints([(step.start, step.end) for step in steps], 2)) for graph, steps in expanded]
        annotations = state.annotations(queries) if isinstance(state, AnnotationState) else [Annotation()] * len(batch)
        if not settings.framework.has_index:
            annotations = [attrs.evolve(annotation, index=None) for annotation in annotations]
        return [
            _annotated(align(graph, steps, tokens), annotation)
            for (graph, steps), tokens, annotation in zip(expanded, batch, annotations, strict=True)
        ]


def in_groups(batch: Sequence[Sequence[Token]], work: Callable[[list[int]], Sequence[T]]) -> list[T | HrgError]:
    """Return each sentence's result, or its refusal. `work` is given the places of a few that fit in memory at once."""
    results: dict[int, T | HrgError] = {n: error for n, tokens in enumerate(batch) if (error := refusal(tokens))}
    live = [number for number in range(len(batch)) if number not in results]
    areas = dict(zip(live, accumulate(len(batch[number]) ** 2 for number in live), strict=True))
    for _, members in groupby(live, lambda number: areas[number] // _AREA):
        group = list(members)
        results.update(zip(group, work(group), strict=True))
    return [results[number] for number in range(len(batch))]


def refusal(tokens: Sequence[Token]) -> HrgError | None:
    """Say why a sentence cannot be encoded, if it cannot."""
    if len(tokens) > MOST_TOKENS:
        return LimitError(f"{len(tokens)} tokens are past the limit of {MOST_TOKENS}: split the text into sentences")
    return None if tokens else NoParseError("there are no words to parse")


def _annotated(graph: AlignedGraph, annotation: Annotation) -> AlignedGraph:
    edges = list(graph.hypergraph.edges)
    for place, properties in annotation.properties.items():
        edges[place] = edges[place].with_properties(properties)
    for place, constant in annotation.constants.items():
        edges[place] = edges[place]._replace(constant=constant)
    external = graph.hypergraph.external if annotation.top in (None, graph.top) else (annotation.top or 0,)
    return AlignedGraph(Hypergraph(graph.hypergraph.size, tuple(edges), external), graph.spans, annotation.index)
