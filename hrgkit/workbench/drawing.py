"""Pictures of graphs, rules and derivations, for files and for Jupyter."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import attrs

from grammar_io.drawing import figures
from grammar_io.files import write_text
from grammar_io.graphs import GraphRecord, dot, svg
from grammar_io.shrg.writer import shown_text
from hrg.derivation import Derivation
from hrg.errors import UsageError
from hrg.generation.realization import realize
from hrg.grammar import Grammar, Rule
from hrgkit.results import Parse, as_graph


@attrs.frozen(repr=False)
class Picture:
    """Jupyter shows one as it is."""

    _panels: tuple[str, ...]

    @property
    def dot(self) -> str:
        """A `digraph` for each thing drawn."""
        return "\n".join(self._panels)

    @property
    def svg(self) -> str:
        """This needs the extra `draw`."""
        return svg.sheet(self._panels)

    def _repr_svg_(self) -> str:
        return self.svg

    def save(self, path: str | PathLike[str]) -> None:
        """Write a file named `*.svg`, `*.dot` or `*.gv`."""
        suffix = Path(path).suffix.lower()
        if suffix not in (".svg", ".dot", ".gv"):
            raise UsageError(f"cannot draw {path}: its name must end in .svg, .dot or .gv")
        write_text(Path(path), (self.svg if suffix == ".svg" else self.dot) + "\n")


def draw(subject: object, *, tree: bool = False) -> Picture:
    """Draw a rule, a list of rules, a grammar, a derivation, or a graph as `Generator.generate` takes them.

    Of a `Parse`, draw its graph under its sentence, or else its `tree`.
    """
    return Picture(tuple(_panels(subject, tree)))


def _panels(subject: object, tree: bool) -> list[str]:
    if isinstance(subject, Parse):
        if tree:
            return [figures.tree_figure(subject.derivation, subject.tokens)]
        return [dot.encode(GraphRecord(subject.graph, kind=subject.kind), caption=subject.text)]
    if isinstance(subject, Derivation):
        _, tokens, spanned = realize(subject)
        return [figures.tree_figure(spanned, tokens)]
    rules = [subject] if isinstance(subject, Rule) else subject.rules if isinstance(subject, Grammar) else subject
    if isinstance(rules, Sequence) and rules and isinstance(rules[0], Rule):
        figures.check_count(len(rules))
        return [figures.rule_figure(rule, figures.letters(rule), shown_text(rule)) for rule in rules]
    return [dot.encode(GraphRecord(as_graph(subject)))]
