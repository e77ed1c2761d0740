"""Showing the derivation that extraction chooses for an item of a treebank."""

from collections.abc import Collection

from grammar_io import graphs
from grammar_io.graphs import GraphRecord
from grammar_io.treebanks import Treebanks
from grammar_io.treebanks.preparation import conventions_for, records_for
from hrg.errors import ExtractionError, UsageError
from hrg.extraction import derive
from hrg.frameworks import DEFAULT_KIND
from hrg.grammar import Grammar
from hrgkit.progress import SILENT, Progress


def item_derivations(grammar: Grammar, treebanks: Treebanks, ids: Collection[str], progress: Progress = SILENT) -> str:
    """Return each item that has one of the `ids`, with its derivation under the recipe of an extracted grammar.

    Raises `UsageError` if the grammar was written by hand, or no item has one of the ids.
    """
    if (recipe := grammar.settings.recipe) is None:
        raise UsageError("--item needs a grammar that was extracted from a treebank")
    kind, shown = grammar.settings.graph or DEFAULT_KIND, []
    names: dict[str, None] = {}
    progress.stage("Reading")
    for record in records_for(grammar, treebanks, progress.note):
        names[record.id] = None
        if record.id in ids:
            try:
                tokens, derivation = derive.extract(record.items([kind])[0], recipe, conventions_for(kind))
                body = graphs.dumps(GraphRecord(None, derivation=derivation, tokens=tokens), "derivation")
            except ExtractionError as error:
                body = f"# skipped: {error}\n"
            shown.append(f"# {record.source} item {record.id}: {record.text}\n{body}")
    if missing := [name for name in ids if name not in names]:
        raise UsageError(f"no item has the id {missing[0]}; the first has {next(iter(names), 'none')}")
    return "\n".join(shown)
