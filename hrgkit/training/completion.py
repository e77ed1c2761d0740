"""Learning, from treebanks, the table that completes a model's MRSs."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from grammar_io.delphin.additions import additions_of
from grammar_io.treebanks import Record, Treebanks, read_treebanks
from grammar_io.treebanks.erg import CONVENTIONS
from grammar_io.treebanks.preparation import prepared
from grammar_io.treebanks.semantics import gold_mrs
from hrg.errors import ExtractionError
from hrg.extraction import derive
from hrg.grammar import Recipe
from hrgkit.progress import SILENT, Progress
from hrgkit.runtime.batching import batched
from hrgkit.runtime.parallel import Workers, ordered_map
from scorers.completion.context import phrases
from scorers.completion.learning import GoldMrs, learn
from scorers.completion.table import KIND, Completion

_CHUNK = 400


def learn_completion(treebanks: Treebanks, recipe: Recipe, workers: Workers, progress: Progress) -> Completion | None:
    """Return the table for a DMRS grammar that was extracted by `recipe`, or `None` if the treebanks hold no MRS."""
    examples: list[GoldMrs] = []
    progress.stage("Reading whole MRSs")
    is_learned = recipe.trees == "learned"
    records = prepared(treebanks, KIND, recipe, SILENT.note).records if is_learned else read_treebanks(treebanks, KIND)
    for part in ordered_map(partial(_worker, recipe), batched(records, _CHUNK), workers):
        examples += part
        progress.advance(len(part))
    if not examples:
        return None
    progress.stage("Learning unexpressed arguments and ICONS", 2 * len(examples))
    return learn(examples, partial(progress.advance, 1))


def _worker(recipe: Recipe) -> Callable[[Sequence[Record]], list[GoldMrs]]:
    return partial(gold_examples, recipe)


def gold_examples(recipe: Recipe, records: Sequence[Record]) -> list[GoldMrs]:
    """Describe the records that have an MRS. Extraction has already named those that cannot be used."""
    examples = []
    for record in records:
        with suppress(ExtractionError):
            [item] = record.items([KIND])
            if (structure := gold_mrs(record)) is not None:
                tokens, derivation = derive.extract(item, recipe, CONVENTIONS)
                tree, additions = phrases(derivation, tokens), additions_of(structure, item.graph)
                examples.append(GoldMrs(item.text, item.graph, tree, additions))
    return examples
