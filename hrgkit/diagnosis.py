"""Saying, in its author's terms, why a hand-written grammar has no derivation for a sentence or a graph."""

from collections.abc import Sequence
from functools import cached_property

from grammar_io.shrg.writer import shown_text
from hrg.compiled.tables import compile_grammar
from hrg.diagnosis.clashes import Clash, fewest_clashes, for_graph, skeleton
from hrg.errors import LimitError, NoParseError
from hrg.forest.packed import Budget
from hrg.generation.graph_parsing.graph_parser import GraphParser
from hrg.grammar import Grammar
from hrg.hypergraph import Edge, Hypergraph
from hrg.parsing.pipeline import Pipeline
from hrg.text import words
from hrg.text.near import nearest
from hrg.text.tokens import Token
from hrgkit.options import ParserOptions
from hrgkit.runtime.loading import load_pipeline

_STEPS = 100_000
"""Of search for one explanation."""
_MOST_NAMED = 3


class SentenceFeedback:
    """Explains the failures of one pipeline."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline, self._grammar = pipeline, pipeline.tables.grammar

    @cached_property
    def _skeleton(self) -> Pipeline:
        return load_pipeline(ParserOptions(), compile_grammar(skeleton(self._grammar.as_written)))[0]

    def explain(self, tokens: tuple[Token, ...], error: NoParseError) -> NoParseError:
        """Return an error that adds a near match to an unknown word, or names the features that clash."""
        if self._grammar.settings.recipe or not tokens:
            return error
        leaves = self._pipeline.leaves(tokens)
        covered = {place for (start, end), entries in leaves.items() if entries for place in range(start, end)}
        if unknown := list(dict.fromkeys(token.text for place, token in enumerate(tokens) if place not in covered)):
            return NoParseError("; ".join([str(error), *filter(None, map(self._near, unknown[:_MOST_NAMED]))]))
        if not (written := self._grammar.written):
            return error
        try:
            forest = self._skeleton.forest(self._skeleton.encode([tokens], _STEPS))
        except NoParseError as plainer:
            return plainer
        except LimitError:
            return _clashing(())
        return _clashing(fewest_clashes(forest, written.rules, tokens))

    def _near(self, word: str) -> str:
        key, entries = words.key(word), self._pipeline.tables.entries
        if phrase := next((entry for entry in entries if " " in entry and key in entry.split()), None):
            return f"the grammar has {word!r} only as in {phrase!r}"
        close = nearest(key, (e for e in entries if abs(len(e) - len(key)) < 3 and e[0] != "\0"), 0.7)
        return f"did you mean {close!r}?" if close else ""


def _clashing(clashes: Sequence[Clash]) -> NoParseError:
    """The error has the place of the first clash's rule."""
    if not clashes:
        return NoParseError("features clash in each of its derivations")
    parts = []
    for rule, one, other in clashes[:_MOST_NAMED]:
        where = f" ({rule.origin.place})" if rule.origin else ""
        parts.append(f"{one} clashes with {other} in {shown_text(rule, weighted=False)}{where}")
    error = NoParseError("; and ".join(parts))
    if origin := clashes[0].rule.origin:
        error.file, error.line = origin.file, origin.line
    return error


def explain_graph(grammar: Grammar, graph: Hypergraph, error: NoParseError) -> NoParseError:
    """Return an error that names the features that clash, or adds what the grammar has in place of an edge."""
    if grammar.settings.recipe:
        return error
    if any(rule.features for rule in grammar.rules):
        filled, bound = for_graph(grammar, graph)
        try:
            forest = GraphParser(skeleton(filled)).parse(graph, Budget(_STEPS))
            return _clashing(fewest_clashes(forest, filled.rules, bound=bound))
        except NoParseError as plainer:
            error, grammar = plainer, filled
        except LimitError:
            pass
    known: dict[str, list[Edge]] = {}
    for rule in grammar.rules:
        for edge in rule.edges:
            known.setdefault(edge.label, []).append(edge)
    hints = dict.fromkeys(filter(None, (_instead(edge, known) for edge in graph.edges[:100])))
    return NoParseError("; ".join([str(error), *list(hints)[:_MOST_NAMED]]))


def _instead(edge: Edge, known: dict[str, list[Edge]]) -> str:
    if edge.label not in known:
        close = None if any("{" in label for label in known) else nearest(edge.label, known, 0.7)
        return f"for {edge.label}, did you mean {close}?" if close else ""
    for name, value in edge.properties:
        values = [{p.lower(): v for p, v in each.properties}.get(name.lower()) for each in known[edge.label]]
        if all(other and other.lower() != value.lower() for other in values):
            others = " or ".join(dict.fromkeys(map(str, values)))
            return f"{edge.label} has {name}={value} in the graph, but {name}={others} in the grammar"
    return ""
