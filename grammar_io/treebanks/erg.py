"""One treebank analysis: from its derivation and MRS as text to a tree and graphs over character offsets."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import attrs
from delphin.exceptions import PyDelphinException
from delphin.lnk import Lnk

from grammar_io.delphin import convert, repair
from grammar_io.delphin.reading import decode_mrs
from grammar_io.languages import language_with, treebank_tokenizer
from grammar_io.treebanks.udf import read_tree
from hrg.errors import ExtractionError
from hrg.extraction.alignment import Binding, Unaligned
from hrg.extraction.conventions import Conventions
from hrg.extraction.derive import START, Item
from hrg.extraction.trees import Tree
from hrg.frameworks import GraphKind
from hrg.hypergraph import AlignedGraph, Span
from hrg.text.tokens import Tokenizer
from hrg.traversal import postorder

_CHARACTER_SPAN = re.compile(r"<\d+:[1-9]\d*>")

_UNUSABLE = (PyDelphinException, LookupError, ValueError, TypeError, AttributeError, StopIteration, RecursionError)
"""PyDelphin reports most ill-formed structures by whichever error they happen to cause."""

TREEBANK_TOKENIZER = Tokenizer(
    skip=(r'⌊[>=#•∗δ⇥"]|(?:¦\d)?[>=#•∗δ⇥"]⌋|(?<=⌊)λ.{0,500}?λ⌋',),
    cling=(r"⌊/|/⌋",),
    clip=(r"-{2,}|\.(?: ?\.){2}|&#?\w+;",),
).joined(treebank_tokenizer())
"""The markup of the ERG's Wikipedia text, and how it aligns dashes, ellipses and entities.

A grammar keeps what it needs.
"""


def _coarse_label(name: str) -> str:
    """Return the family of one of the ERG's constructions: `hd-cmp` for `hd-cmp_u_c`."""
    return name.partition("_")[0]


def is_erg_tree(tree: Tree) -> bool:
    """Whether a tree's constructions are named as the ERG's are."""
    return any(node.label.endswith("_c") for node in postorder(tree) if node.children)


CONVENTIONS = Conventions(
    TREEBANK_TOKENIZER,
    markup_signs=("⌋",),
    copied_markup=r"⌊/|(?<=\w)/⌋",
    coarse_label=_coarse_label,
    language=language_with,
)
"""Every treebank is read with these. The ERG's markup does not occur in the text of other grammars."""


class GoldAnalysis(NamedTuple):
    """An item of a treebank, still as text: cheap to read, hold and send to a worker."""

    source: str
    id: str
    text: str
    derivation: str
    mrs: str
    rejected: bool = False
    """Whether the annotator found it wrong."""
    inferred: Sequence[Span] = ()
    """A span for each predicate, where the treebank gives none."""

    @property
    def lacks_spans(self) -> bool:
        return not self.rejected and _CHARACTER_SPAN.search(self.mrs) is None

    @property
    def is_ours(self) -> bool:
        """Whether one of our extracted grammars made the derivation."""
        return self.derivation.lstrip().startswith(f"({START} ")

    def tree(self) -> Tree | None:
        """Return the derivation's tree, or `None` if it cannot be read."""
        try:
            return read_tree(self.derivation, self.text)[0]
        except ExtractionError:
            return None

    def unaligned(self) -> Unaligned | None:
        """Return what the aligner needs, or `None` if the analysis cannot be read or has no predicate."""
        try:
            predications = self._structure().rels
        except ExtractionError:
            return None
        if (tree := self.tree()) is None:
            return None
        owners = {each.iv: place for place, each in enumerate(predications) if not each.is_quantifier()}
        bindings = [
            Binding(place, owners[each.iv], [n for n, user in enumerate(predications) if each.iv in user.args.values()])
            for place, each in enumerate(predications)
            if each.is_quantifier() and each.iv in owners
        ]
        predicates = [(each.predicate, each.carg) for each in predications]
        return Unaligned(self.text, tree, predicates, bindings) if predicates else None

    def _structure(self) -> Any:
        try:
            structure = repair.with_top(repair.with_intrinsic_arguments(decode_mrs(self.mrs)))
        except _UNUSABLE as error:
            raise ExtractionError(f"PyDelphin cannot convert its MRS ({type(error).__name__})") from error
        for predication, span in zip(structure.rels, self.inferred, strict=False):
            predication.lnk = Lnk.charspan(*span)
        return structure

    def items(self, kinds: Sequence[GraphKind]) -> list[Item]:
        """Return the item once for each kind of graph."""
        if self.rejected:
            raise ExtractionError("its annotator rejected it")
        structure = self._structure()
        graphs = [_converted(structure, kind) for kind in kinds]
        try:
            tree, words = read_tree(self.derivation, self.text)
        except ExtractionError as error:
            return [Item(self.id, self.text, graph, None, str(error)) for graph in graphs]
        if not self.inferred:
            graphs = [_in_characters(graph, tree, words) for graph in graphs]
        return [Item(self.id, self.text, graph, tree, is_condensed=self.is_ours) for graph in graphs]


def _converted(structure: Any, kind: GraphKind) -> AlignedGraph:
    def converts(changed: Any) -> bool:
        with suppress(*_UNUSABLE):
            convert.from_mrs(changed, kind)
            return True
        return False

    try:
        return convert.from_mrs(structure, kind)
    except _UNUSABLE as error:
        predicate = repair.culprit(structure, converts)
        cause = f"the arguments of {predicate} are ill-formed" if predicate else f"{type(error).__name__}: {error}"
        raise ExtractionError(f"PyDelphin cannot convert its MRS ({cause})") from error


def _in_characters(graph: AlignedGraph, tree: Tree, words: list[Span]) -> AlignedGraph:
    """Some processors number the gaps between words where others count characters. Convert such spans."""
    spans = {span for span in graph.spans if span}
    if any(end > words[-1][1] for _, end in spans):
        return graph
    starts = {word[0]: leaf.start for word, leaf in zip(words, tree.leaves(), strict=True)}
    ends = {word[1]: leaf.end for word, leaf in zip(words, tree.leaves(), strict=True)}
    converted = {span: (starts.get(span[0], span[0]), ends.get(span[1], span[1])) for span in spans}
    constituents = {(node.start, node.end) for node in postorder(tree)}
    if sum(span in constituents for span in converted.values()) <= len(spans & constituents):
        return graph
    return attrs.evolve(graph, spans=tuple(span and converted[span] for span in graph.spans))
