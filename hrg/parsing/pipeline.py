"""The way of a batch of sentences from tokens to graphs."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import accumulate, groupby
from math import inf
from typing import TypeVar, cast

import attrs

from hrg.arrays import ints
from hrg.compiled.lexicon import Leaves, Lexicon
from hrg.compiled.tables import Tables
from hrg.derivation import Derivation, align, expand
from hrg.errors import HrgError, LimitError, ModelError, NoParseError
from hrg.forest.packed import BUDGET, Forest
from hrg.hypergraph import AlignedGraph, Hypergraph
from hrg.parsing.confidence import Calibration
from hrg.parsing.constraints import Constraint, facts_of
from hrg.parsing.decoded import Decoded
from hrg.parsing.decoder import DEFAULT_BEAM, EncodedBatch, GraphDecoder
from hrg.parsing.repair import Expansion, repaired
from hrg.policy import DecoderName
from hrg.scoring import (
    Annotation,
    AnnotationState,
    GraphQuery,
    RuleState,
    Scorer,
    Sentence,
    SyntaxState,
)
from hrg.text import LONGEST_LINE
from hrg.text.tokens import Token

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
    """The sum of the scores of its derivation's steps."""
    confidence: float | None = None
    """The probability that the whole graph is right, if the decoder can tell."""
    confidences: tuple[float | None, ...] = ()
    """Then also, for each edge of the graph that is a predicate, the probability that it is right on its span."""


class Pipeline:
    """A grammar with its scorers and decoder. The stages are `tokenize`, `encode`, `decoder` and `annotate`."""

    def __init__(
        self, tables: Tables, syntax: Scorer, scorer: Scorer, decoder: DecoderName = "greedy", beam: int = DEFAULT_BEAM
    ) -> None:
        self.tables, self.syntax, self.scorer = tables, syntax, scorer
        self.lexicon = Lexicon.of(tables)
        self.decoder = GraphDecoder(tables, decoder, beam)
        is_calibrated = syntax is scorer and decoder == "joint"
        self.calibration: Calibration | None = getattr(scorer, "calibration", None) if is_calibrated else None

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
        self, batch: Sequence[tuple[Token, ...]], trees: Sequence[Derivation] | None = None
    ) -> list[Analysis | HrgError]:
        """Return each sentence's best analysis, or why it has none.

        With `trees`, their leaves and labels are used in place of CKY's.
        """

        def work(group: list[int]) -> list[Analysis | HrgError]:
            encoded = self.encode([batch[number] for number in group], syntax=not trees)
            return self.analyses(encoded, self.decoder.decode(encoded, trees and [trees[number] for number in group]))

        return in_groups(batch, work)

    def constrained(
        self, tokens: tuple[Token, ...], constraints: Sequence[Constraint], budget: int = BUDGET
    ) -> tuple[EncodedBatch, Analysis, Decoded | None]:
        """Return a sentence's best analysis under constraints, and the search for it unless it is the plain one.

        Raises `NoParseError`, which names a constraint that cannot be met, or `LimitError`.
        """
        if error := refusal(tokens):
            raise error
        guide, batch = self.decoder.guide(constraints, tokens), self.encode([tokens], budget)
        [plain] = self.analyses(batch, self.decoder.decode(batch))
        if isinstance(plain, HrgError):
            raise plain
        batch = batch._replace(guide=guide)
        facts = facts_of(plain.derivation, plain.graph, tokens, self.tables.grammar.settings)
        if all(each.is_obeyed(facts, tokens) for each in constraints):
            return batch, plain, None
        if found := self.decoder.obeying(batch, plain.score):
            return batch, cast(Analysis, self.analyses(batch, [found])[0]), found

        def fails(some: Sequence[Constraint]) -> bool:
            is_plain = all(each.is_obeyed(facts, tokens) for each in some)
            return not (is_plain or self.decoder.obeying(batch._replace(guide=self.decoder.guide(some, tokens)), -inf))

        count = bisect_left(range(len(constraints)), True, key=lambda count: fails(constraints[:count]))
        others = "" if count == 1 or fails([constraints[count - 1]]) else ", with the constraints before it,"
        raise NoParseError(f"{constraints[count - 1]}{others} leaves the sentence no analysis")

    def forest(self, batch: EncodedBatch) -> Forest:
        """Return the derivations of a batch's one sentence, or raise `NoParseError` or `LimitError`."""
        [found], [chart] = self.decoder.widened(batch), batch.charts
        if isinstance(found, HrgError):
            raise found
        is_whole = not (self.tables.grammar.settings.policy.prunes or found.parts)
        is_whole = is_whole and not any(found.shortlist.question.query.fallback)
        return attrs.evolve(found.forest(), pruned=not is_whole or isinstance(chart, HrgError) or chart.scores.prunes)

    def leaves(self, tokens: Sequence[Token]) -> Leaves:
        leaves = self.lexicon.leaves(tokens)
        return self.lexicon.with_fallback(leaves, tokens) if self.tables.grammar.settings.fallback else leaves

    def encode(self, batch: Sequence[tuple[Token, ...]], budget: int = BUDGET, *, syntax: bool = True) -> EncodedBatch:
        """Find the leaves, run the scorers' encoders and fill the charts. Without `syntax`, no trees are scored."""
        leaves = [self.leaves(tokens) for tokens in batch]
        sentences = [Sentence(tokens, ints(list(spans), 2)) for tokens, spans in zip(batch, leaves, strict=True)]
        state = self.scorer.encode(sentences)
        if not isinstance(state, RuleState):
            raise ModelError("the scorer does not score rules: its state has no method rules()")
        if not syntax:
            return EncodedBatch(batch, leaves, [], state)
        syntax_state = state if self.syntax is self.scorer else self.syntax.encode(sentences)
        if not isinstance(syntax_state, SyntaxState):
            raise ModelError("the syntax scorer does not score trees: its state has no method syntax()")
        return self.decoder.charted(EncodedBatch(batch, leaves, [], state, syntax_state, budget=budget))

    def analyses(self, batch: EncodedBatch, searches: Sequence[Decoded | HrgError]) -> list[Analysis | HrgError]:
        """Annotate the best derivation of each search, and say how sure it is."""
        derivations = [each.derivation(each.best) if isinstance(each, Decoded) else None for each in searches]
        graphs = [self.interpret(one, own) if one else None for one, own in zip(derivations, batch.tokens, strict=True)]
        results: list[Analysis | HrgError] = []
        for found, derivation, graph in zip(searches, derivations, self.annotate(batch, graphs), strict=True):
            if isinstance(found, HrgError):
                results.append(found)
            elif derivation:
                confidences = self.calibration.confidences(found, graph) if self.calibration and batch.syntax else ()
                results.append(Analysis(derivation, graph, found.score, *confidences))
        return results

    def interpret(self, derivation: Derivation, tokens: Sequence[Token]) -> Expansion:
        """Return a derivation's graph, less any edges that clash, and the step of each edge."""
        settings, (graph, steps) = self.tables.grammar.settings, expand(derivation, tokens)
        if settings.fallback and settings.framework.has_roles:
            return repaired(graph, steps, self.tables)
        return graph, steps

    def annotate(self, encoded: EncodedBatch, graphs: Sequence[Expansion | None]) -> list[AlignedGraph]:
        """Let the scorer annotate what `interpret` has returned for each sentence, if anything."""
        settings, batch, state = self.tables.grammar.settings, encoded.tokens, encoded.state
        expanded = [each or (Hypergraph(0, ()), []) for each in graphs]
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
