"""What is learned from a whole treebank before any one item can be extracted: spans, marked entries, or trees."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import attrs

from grammar_io.treebanks import Record, Treebanks, read_treebanks
from grammar_io.treebanks.entries import with_marked_entries
from grammar_io.treebanks.erg import CONVENTIONS
from grammar_io.treebanks.graphbank import StoredGraph, output_of
from grammar_io.treebanks.spans import with_spans
from hrg.errors import ExtractionError
from hrg.extraction.conventions import Conventions
from hrg.extraction.derive import Item
from hrg.frameworks import DEFAULT_KIND, FRAMEWORKS, GraphKind
from hrg.grammar import Grammar, Recipe
from hrg.text.tokens import Tokenizer
from hrg.traversal import postorder

if TYPE_CHECKING:
    from hrg.extraction.learned import Summary

_BANK_CONVENTIONS = Conventions(Tokenizer(token=(r"['’](?:\p{L}{1,2}\b)?",)))
"""A graph bank's text is taken as it is. A word is cut at an apostrophe, which goes with a short ending."""
_MOST_NAMED = 10


def conventions_for(kind: GraphKind | None) -> Conventions:
    """Return how the text of a treebank with this kind of graph is read."""
    return _BANK_CONVENTIONS if FRAMEWORKS[kind].is_learned else CONVENTIONS


class Prepared(NamedTuple):
    """A treebank that is ready to be extracted item by item."""

    records: Iterable[Record]
    recipe: Recipe
    """As it applies to this treebank."""
    output: tuple[str, ...] = ()
    """The grammar's `%output`."""


class DecodedRecord(NamedTuple):
    """A record whose item is at hand."""

    source: str
    id: str
    text: str
    item: Item | ExtractionError
    with_mrs: Record | None
    """The record that it was decoded from, if that has an MRS."""

    def items(self, kinds: Sequence[GraphKind]) -> list[Item]:
        if isinstance(self.item, ExtractionError):
            raise self.item
        return [self.item] * len(kinds)


def prepared(treebanks: Treebanks, kind: GraphKind, recipe: Recipe, note: Callable[[str], None]) -> Prepared:
    """Read treebanks for extraction by a recipe. Trees are learned if it says so, or if the first item has none."""
    rest = read_treebanks(treebanks, kind)
    if (first := next(rest, None)) is None:
        return Prepared((), recipe)
    records: Iterable[Record] = chain([first], rest)
    if not isinstance(first, StoredGraph) and recipe.trees != "learned":
        recipe, records = with_marked_entries(recipe, records)
        return Prepared(with_spans(records, note), recipe)
    from hrg.extraction.learned import learn  # It loads the compiler.

    records = list(with_spans(records, note))
    recipe = attrs.evolve(recipe, trees="learned") if recipe.trees == "gold" else recipe
    stored = [each for each in records if isinstance(each, StoredGraph) and each.record.graph and each.kind == kind]
    output = output_of(stored) if stored else ()
    decoded = [_decoded(record, kind) for record in records]
    del records, stored
    items = [each.item for each in decoded if isinstance(each.item, Item)]
    results, summary = learn(items, recipe, FRAMEWORKS[kind], conventions_for(kind).tokenizer)
    for line in _described(summary):
        note(line)
    learned = iter(results)
    return Prepared(
        [e._replace(item=next(learned)) if isinstance(e.item, Item) else e for e in decoded], recipe, output
    )


def records_for(grammar: Grammar, treebanks: Treebanks, note: Callable[[str], None]) -> Iterable[Record]:
    """Read treebanks as they were read for a grammar. If its trees were learned, they are learned again."""
    kind, recipe = grammar.settings.graph or DEFAULT_KIND, grammar.settings.recipe
    if recipe is None or recipe.trees == "gold":
        return with_spans(read_treebanks(treebanks, kind), note)
    records = prepared(treebanks, kind, recipe, lambda _: None).records
    if recipe.trees == "learned":
        items = (each.item for each in records if isinstance(each, DecodedRecord) and isinstance(each.item, Item))
        labels = {node.label for item in items if item.tree for node in postorder(item.tree)}
        if not labels <= {rule.name for rule in grammar.rules}:
            note("this is not the bank that the grammar was learned from, so the labels learned from it are others")
    return records


def _decoded(record: Record, kind: GraphKind) -> DecodedRecord:
    try:
        item: Item | ExtractionError = record.items([kind])[0]
    except ExtractionError as error:
        item = ExtractionError(str(error))
    has_mrs = not isinstance(record, StoredGraph) or record.record.mrs is not None
    return DecodedRecord(record.source, record.id, record.text, item, record if has_mrs else None)


def _described(summary: "Summary") -> Iterator[str]:
    from hrg.extraction.learned import HIGHEST_RANK

    if summary.inferred:
        scopes = f"; {' and '.join(summary.scopes)} may go with a phrase" if summary.scopes else ""
        yield f"aligned {summary.inferred} predicates and attributes, and {summary.given} had their words{scopes}"
    if not (total := summary.ranks.total()):
        return
    shares = (f"{rank}: {count / total:.1%}" for rank, count in sorted(summary.ranks.items()))
    yield f"ranks of {total} constituents: {', '.join(shares)}"
    saved = f", which shorten the description by {summary.saved:.0%}" if summary.saved else ""
    yield f"learned {summary.labels} labels{saved}"
    if dropped := summary.dropped:
        names = ", ".join(list(dropped)[:_MOST_NAMED]) + ", …" * (len(dropped) > _MOST_NAMED)
        yield f"dropped {dropped.total()} roles to keep ranks within {HIGHEST_RANK}, in {len(dropped)} items: {names}"
    else:
        yield "dropped no role: each graph's derivation gives it back whole"
