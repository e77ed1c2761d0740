"""The whole MRS of a treebank's item, of which its graph is only a view."""

from collections import Counter
from typing import Any

from delphin.mrs import is_isomorphic

from grammar_io.delphin.reading import decode_mrs
from grammar_io.treebanks import Record
from grammar_io.treebanks.erg import GoldAnalysis
from grammar_io.treebanks.graphbank import StoredGraph
from grammar_io.treebanks.preparation import DecodedRecord


def gold_mrs(record: Record) -> Any | None:
    """Return the PyDelphin MRS of a record whose items can be decoded, or `None` if its treebank has only graphs."""
    if isinstance(record, DecodedRecord):
        return record.with_mrs and gold_mrs(record.with_mrs)
    if isinstance(record, GoldAnalysis):
        return decode_mrs(record.mrs)
    return record.record.mrs if isinstance(record, StoredGraph) else None


def is_equal(gold: Any, found: Any | None) -> bool:
    """Whether two MRSs are the same but for the names of their variables, and their spans."""
    if found is None or Counter(each.predicate for each in gold.rels) != Counter(each.predicate for each in found.rels):
        return False
    return bool(is_isomorphic(gold, found))
