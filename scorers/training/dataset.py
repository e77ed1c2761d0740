"""What a run trains on, and its copy beside the checkpoints, which spares a resumed run the extraction."""

import gzip
import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import attrs

from grammar_io.files import replacing
from grammar_io.lines import numbered_lines
from grammar_io.shrg import compiled
from hrg.compiled.tables import Tables
from hrg.errors import FormatError, ModelError
from hrg.text.tokens import Token
from scorers.training.examples import Example, GoldPredicate, GoldRole, GoldStep

DATASET_FILES = _EXAMPLES, _TABLES = "examples.jsonl.gz", "tables.npz"
_SOURCE = "checkpoint"


def treebank_size(tables: Tables) -> int:
    """Return how many sentences a grammar was extracted from."""
    return round(float(tables.label_weights[tables.start_labels].sum()))


class Dataset(NamedTuple):
    """A grammar, and the treebank's derivations in its rules."""

    tables: Tables
    examples: Sequence[Example]
    text: Sequence[Example] = ()
    """What a teacher has parsed. It gives a parser's networks no new rows, so their size does not grow with it."""

    @property
    def shown(self) -> list[Example]:
        """All that the networks train on."""
        return [*self.examples, *self.text]

    @classmethod
    def of(cls, tables: Tables, examples: Sequence[Example]) -> "Dataset":
        """Decode the rules of stored tables, as training reads each many times."""
        return cls(
            attrs.evolve(tables, grammar=attrs.evolve(tables.grammar, rules=tuple(tables.grammar.rules))), examples
        )

    def save(self, folder: Path) -> None:
        compiled.save_tables(folder / _TABLES, self.tables, _SOURCE)
        save_examples(folder / _EXAMPLES, self.examples)

    @classmethod
    def load(cls, folder: Path) -> "Dataset":
        return cls.of(load_tables(folder), load_examples(folder / _EXAMPLES))


def save_examples(path: Path, examples: Sequence[Example]) -> None:
    with replacing(path) as scratch, gzip.open(scratch, "wt", 1, "utf-8") as stream:
        stream.writelines(json.dumps(example, separators=(",", ":")) + "\n" for example in examples)


def load_examples(path: Path) -> list[Example]:
    try:
        return [_example(*json.loads(line)) for _, line in numbered_lines(path)]
    except (OSError, FormatError, ValueError, TypeError) as error:
        raise _damaged(path.parent) from error


def load_tables(folder: Path) -> Tables:
    """Return the grammar of the dataset in `folder`."""
    if (tables := compiled.load_tables(folder / _TABLES, _SOURCE)) is None:
        raise _damaged(folder)
    return tables


def _damaged(folder: Path) -> ModelError:
    return ModelError(
        f"the checkpoint in {folder} is damaged, or from another release: delete that folder, and start again"
    )


def _example(tokens: Any, steps: Any, predicates: Any, roles: Any, *rest: Any) -> Example:
    return Example(
        tuple([Token(sys.intern(text), *place) for text, *place in tokens]),
        [GoldStep(rule, start, end, sys.intern(chain)) for rule, start, end, chain in steps],
        [GoldPredicate(sys.intern(label), start, end, sys.intern(own)) for label, start, end, own in predicates],
        [GoldRole(source, sys.intern(label), target) for source, label, target in roles],
        *rest,
    )
