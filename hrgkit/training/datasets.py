"""What a run learns from: a grammar, the treebanks' derivations in it, and any text that a teacher has parsed."""

from collections.abc import Sequence
from pathlib import Path

from grammar_io.treebanks import Treebanks
from grammar_io.treebanks.dictionary import read_dictionary
from hrg.compiled.tables import compile_grammar
from hrg.errors import UsageError
from hrg.extraction.induction import merged
from hrg.frameworks import GraphKind, gives
from hrg.views import view_grammar
from hrgkit.progress import Progress
from hrgkit.runtime.parallel import Workers
from hrgkit.training.extraction import count_rules
from scorers.neural.model import Model
from scorers.training.dataset import Dataset, treebank_size
from scorers.training.examples import Example
from scorers.training.options import TrainingOptions

_LEAST_GOLD = 0.5
"""An epoch has at least this many tokens of the treebanks for each token of a teacher's text."""
_CHOSEN_SHARE, _MOST_SHOWINGS = 0.12, 10
"""Chosen readings are repeated until they add this share to an epoch, but not more often than that."""


def treebank_dataset(
    sources: Treebanks,
    kind: GraphKind,
    options: TrainingOptions,
    earlier: Model | None,
    workers: Workers,
    progress: Progress,
) -> Dataset:
    """Extract the treebanks. Their grammar is merged with that of an `earlier` model, unless the options differ."""
    dictionary = read_dictionary(options.semi, options.words)
    fixed = Model(Path(options.grammar_of), kind) if options.grammar_of else None if options.parser else earlier
    if fixed and fixed.kind != kind:
        raise UsageError(f"the grammar of {fixed.folder} is for {fixed.kind}, and this run is for {kind}")
    found = count_rules(sources, kind, options.recipe, workers, progress, keep_examples=True)
    progress.stage("Building the grammar")
    if fixed:
        dataset = Dataset.of(fixed.tables, found.examples_for(fixed.tables.grammar))
        if not dataset.examples:
            raise UsageError(f"the grammar of {fixed.folder} derives none of the treebanks' analyses")
        if left_out := found.used - len(dataset.examples):
            progress.note(f"{left_out} items need a rule that the grammar lacks, and are left out")
        return dataset
    if earlier and gives(earlier.kind, kind) and not options.new_grammar:
        is_larger = found.used > treebank_size(earlier.tables)  # Templates that few words gave would fit too many.
        grammar = merged(view_grammar(earlier.tables.grammar, kind), found.grammar(kind, dictionary, guesses=is_larger))
    else:
        grammar = found.grammar(kind, dictionary)
    return Dataset(compile_grammar(grammar), found.examples_for(grammar))


def with_text(dataset: Dataset, taught: Sequence[Example]) -> Dataset:
    """Add a teacher's examples. The treebanks' are shown more often if they would be drowned."""
    weight = max(1, _LEAST_GOLD * _tokens(taught) / _tokens(dataset.examples))
    return Dataset(dataset.tables, [example._replace(weight=weight) for example in dataset.examples], taught)


def with_readings(dataset: Dataset, chosen: Sequence[Example]) -> Dataset:
    """Add the examples that a user has chosen. They are few, and show what all the others fail to."""
    weight = min(max(1, _CHOSEN_SHARE * _tokens(dataset.shown) / (_tokens(chosen) or 1)), _MOST_SHOWINGS)
    return dataset._replace(examples=[*dataset.examples, *(example._replace(weight=weight) for example in chosen)])


def _tokens(examples: Sequence[Example]) -> float:
    """Return how many tokens some examples add to an epoch."""
    return sum(example.weight * len(example.tokens) for example in examples)
