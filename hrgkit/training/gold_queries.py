"""From a treebank to what a scorer can learn from."""

from collections.abc import Iterator
from os import PathLike

from grammar_io.treebanks import Treebanks
from grammar_io.treebanks.preparation import conventions_for, records_for
from hrg.compiled.tables import compile_grammar
from hrg.errors import ExtractionError, UsageError
from hrg.extraction import derive
from hrg.frameworks import GraphKind
from hrg.grammar import Grammar
from hrgkit.options import ParserOptions
from hrgkit.progress import SILENT, Progress
from hrgkit.runtime.loading import load_pipeline
from scorers.training.queries import GoldQueries, QueryBuilder


def gold_queries(
    treebank: Treebanks,
    grammar: str | PathLike[str] | Grammar | None = None,
    *,
    graph: GraphKind | None = None,
    leave_out: bool = True,
    progress: Progress = SILENT,
) -> Iterator[GoldQueries]:
    """Yield each sentence of a treebank with the scorer protocol's queries about it, and their right answers.

    Args:
        treebank: Profiles, export files, or folders of them.
        grammar: An extracted grammar, as for `Parser.load`; by default the bundled model's.
        graph: The kind of graph that the scorer will see, as for `Parser.load`.
        leave_out: Whether each sentence's own counts are taken from its `weights`. Give `False` if the grammar was
            extracted from other sentences.
        progress: Told of each item that cannot be used.

    Raises:
        UsageError: The grammar was not extracted from a treebank.
        ExtractionError: No item can be used.
    """
    path, given = (None, compile_grammar(grammar)) if isinstance(grammar, Grammar) else (grammar, None)
    loaded = load_pipeline(ParserOptions(path, graph, syntax="count", scorer="count"), given)
    tables, kind = loaded.pipeline.tables, loaded.kind
    own, recipe = tables.grammar.settings.graph, tables.grammar.settings.recipe
    if not (own and recipe):
        raise UsageError("gold queries need a grammar that was extracted from a treebank")
    builder, used, cause = QueryBuilder(tables, kind, leave_out=leave_out), False, "it is empty"
    for record in records_for(tables.grammar, treebank, progress.note):
        try:
            [item] = record.items([own])
            tokens, derivation = derive.extract(item, recipe, conventions_for(own))
        except ExtractionError as error:
            cause = f"{record.source} item {record.id}: {error}"
            progress.note(f"skipped {cause}")
        else:
            used = True
            yield builder.queries(item, tokens, derivation)
    if not used:
        raise ExtractionError(f"none of the treebank's analyses can be used; {cause}")
