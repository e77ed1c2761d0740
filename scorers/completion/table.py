"""The completion table, and its file: JSON, keyed by names."""

import json
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Final

import attrs

from grammar_io.delphin.additions import Additions, Place, Variable
from grammar_io.files import read_text, write_text
from hrg.errors import ModelError
from hrg.frameworks.scopes import Scopes
from hrg.frameworks.semi import SemI
from scorers.completion.context import Context
from scorers.completion.frames import ArgumentFrames, Frame, PredicateUse, uses
from scorers.completion.relations import FactPattern, Relations

KIND: Final = "dmrs"
"""The kind of graph that a table completes."""


@attrs.frozen(repr=False)
class Completion:
    """What a treebank's MRSs say that their DMRSs do not."""

    frames: ArgumentFrames
    relations: Relations
    sentences: int
    """How many it was learned from."""

    def additions(self, context: Context, semi: SemI | None = None) -> Additions:
        """Return what the MRS of a parse has beyond its DMRS."""
        unexpressed = self.unexpressed(context.scopes, semi)
        return Additions(unexpressed, self.relations.facts(context, unexpressed))

    def unexpressed(self, scopes: Scopes, semi: SemI | None = None) -> dict[Place, Variable]:
        """Return the arguments that no predicate of a graph stands for."""
        frame = self._frame
        return {Place(node, role): each for node, use in uses(scopes).items() for role, each in frame(use, semi)}

    @cached_property
    def _frame(self) -> Callable[[PredicateUse, SemI | None], Frame]:
        return lru_cache(maxsize=1 << 14)(self.frames.frame)

    def merged(self, other: "Completion") -> "Completion":
        """Return the table that more sentences taught, with the other's frames for the predicates that it lacks."""
        larger, smaller = (self, other) if self.sentences >= other.sentences else (other, self)
        return attrs.evolve(larger, frames=larger.frames.extended(smaller.frames))

    def save(self, path: Path) -> None:
        """Write the table, gzipped if `path` is named `*.gz`."""
        by_role_sets = defaultdict(list)
        for predicate, role_sets in self.frames.role_sets.items():
            by_role_sets[role_sets].append(predicate)
        fields = {
            "sentences": self.sentences,
            "frames": self.frames.by_key,
            "role_sets": list(by_role_sets.items()),
            "patterns": self.relations.patterns,
            "weights": self.relations.weights,
        }
        write_text(path, json.dumps(fields, ensure_ascii=False, separators=(",", ":")))

    @classmethod
    def load(cls, path: Path) -> "Completion":
        """Read what `save` wrote. Raises `ModelError` if the file is damaged."""
        try:
            return cls._of(json.loads(read_text(path)))
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
            raise ModelError(f"{path} is damaged") from error

    @classmethod
    def _of(cls, fields: dict[str, Any]) -> "Completion":
        by_key = {
            key: tuple([(role, Variable(sort, tuple(map(tuple, properties)))) for role, (sort, properties) in frame])
            for key, frame in fields["frames"].items()
        }
        role_sets: dict[str, tuple[tuple[str, ...], ...]] = {}
        for sets, predicates in fields["role_sets"]:
            role_sets |= dict.fromkeys(predicates, tuple(map(tuple, sets)))
        patterns = tuple([FactPattern(kind, tuple(path), *rest) for kind, path, *rest in fields["patterns"]])
        weights = {family: {k: float(v) for k, v in own.items()} for family, own in fields["weights"].items()}
        return cls(ArgumentFrames(by_key, role_sets), Relations(patterns, weights), int(fields["sentences"]))
