"""What the rows of one grammar's networks stand for."""

from functools import cached_property

import attrs

from hrg.compiled.tables import numbered
from hrg.frameworks.naming import Naming
from hrg.hypergraph import Properties


def _rates(given: dict[str, float]) -> dict[str, float]:
    return {key: float(value) for key, value in dict(given).items()}


@attrs.frozen(slots=False)
class Vocabulary:
    """Rows are named, so that a model can go on training with another grammar."""

    labels: tuple[str, ...] = attrs.field(converter=tuple[str, ...])
    """All of the grammar's, in its order."""
    leaf_labels: tuple[str, ...] = attrs.field(converter=tuple[str, ...])
    phrase_labels: tuple[str, ...] = attrs.field(converter=tuple[str, ...])
    features: tuple[str, ...] = attrs.field(converter=tuple[str, ...])
    """What the bag that describes a rule may hold."""
    predicates: tuple[str, ...] = attrs.field(converter=tuple[str, ...])
    """Frequent predicates and classes of rare ones. Row 0 is for all others."""
    roles: tuple[str, ...] = attrs.field(converter=tuple[str, ...])
    properties: tuple[str, ...] = attrs.field(converter=tuple[str, ...])
    """Each is all the properties of one predicate."""
    absences: dict[str, float] = attrs.field(factory=dict, converter=_rates, hash=False)
    """How rarely a sense stands without the word that it names, for `absorbed`."""
    fixed: tuple[str, ...] = attrs.field(default=(), converter=tuple[str, ...])
    """The predicates whose properties are all but always those that their rule has, as with pronouns."""
    strandings: dict[str, float] = attrs.field(factory=dict, converter=_rates, hash=False)
    """How rarely a word such as *down* adds nothing where no sense names it."""

    @cached_property
    def _predicate_rows(self) -> dict[str, int]:
        return numbered(self.predicates)

    def predicate_row(self, label: str, naming: Naming) -> int:
        return self._predicate_rows.get(label) or self._predicate_rows.get(naming.word_class(label), 0)

    def label_numbers(self, names: tuple[str, ...]) -> list[int]:
        numbers = numbered(self.labels)
        return [numbers[name] for name in names]


def write_properties(properties: Properties) -> str:
    return " ".join(f"{name}={value}" for name, value in properties)


def read_properties(text: str) -> Properties:
    return tuple((name, value) for name, _, value in (pair.partition("=") for pair in text.split()))
