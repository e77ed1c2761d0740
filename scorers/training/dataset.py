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

_EXAMPLES, _TABLES = "examples.jsonl.gz", "tables.npz"
_SOURCE = "checkpoint"


def treebank_size(tables: Tables) -> int:
    """Return how many sentences a grammar was extracted from."""
    return round(tables.label_weights[tables.start_labels].sum())


class Dataset(NamedTuple):
    """A grammar, and the treebank's derivations in its rules."""

    tables: Tables
    examples: Sequence[Example]

    def save(self, folder: Path) -> None:
        compiled.save_tables(folder / _TABLES, self.tables, _SOURCE)
        with replacing(folder / _EXAMPLES) as scratch, gzip.open(scratch, "wt", 1, "utf-8") as stream:
            stream.writelines(json.dumps(example, separators=(",", ":")) + "\n" for example in self.examples)

    @classmethod
    def load(cls, folder: Path) -> "Dataset":
        tables = compiled.load_tables(folder / _TABLES, _SOURCE)
        try:
            examples = [_example(*json.loads(line)) for _, line in numbered_lines(folder / _EXAMPLES)]
        except (OSError, FormatError, ValueError, TypeError):
            examples = []
        if tables is None or not examples:
            raise ModelError(
                f"the checkpoint in {folder} is damaged, or from another release: delete that folder, and start again"
            )
        grammar = attrs.evolve(tables.grammar, rules=tuple(tables.grammar.rules))
        return cls(attrs.evolve(tables, grammar=grammar), examples)


def _example(tokens: Any, steps: Any, predicates: Any, roles: Any, *rest: Any) -> Example:
    return Example(
        tuple([Token(sys.intern(text), *place) for text, *place in tokens]),
        [GoldStep(rule, start, end, sys.intern(chain)) for rule, start, end, chain in steps],
        [GoldPredicate(sys.intern(label), start, end, sys.intern(own)) for label, start, end, own in predicates],
        [GoldRole(source, sys.intern(label), target) for source, label, target in roles],
        *rest,
    )
