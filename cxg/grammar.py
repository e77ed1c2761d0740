"""Slots, constructions and grammars, in the paper's notation (section 2)."""

import json
from collections.abc import Mapping
from enum import IntEnum, StrEnum

import attrs

from cxg.corpus import TAG_IDS, TAGS
from cxg.errors import CxgError

MAX_SLOTS = 12
"""The most slots in a construction. Learned ones have at most five."""

MAX_UNIT_WORDS = 5
"""The most words in a fused word or a constituent."""


class Kind(IntEnum):
    """The three types of representation, from the widest to the narrowest."""

    TAG = 0
    DOMAIN = 1
    WORD = 2


class Level(StrEnum):
    """The three passes, each of which has its own constructions."""

    LEXICAL = "lexical"
    SYNTACTIC = "syntactic"
    FULL = "full"

    @property
    def kinds(self) -> tuple[Kind, ...]:
        """The kinds of slot at this level."""
        return {Level.LEXICAL: (Kind.WORD,), Level.SYNTACTIC: (Kind.TAG,), Level.FULL: tuple(Kind)}[self]


@attrs.frozen(order=True, cache_hash=True)
class Slot:
    """A constraint on one unit. The value of a fused word has a space between its words."""

    kind: Kind
    value: str

    def __attrs_post_init__(self) -> None:
        if self.kind is Kind.TAG and self.value not in TAG_IDS:
            raise CxgError(f"{self.value} is not a Universal POS tag ({' '.join(TAGS)}); a word needs quotes")

    def __str__(self) -> str:
        if self.kind is Kind.WORD:
            return json.dumps(self.value, ensure_ascii=False)
        return self.value if self.kind is Kind.TAG else f"({self.value})"


@attrs.frozen(cache_hash=True)
class Construction:
    """A sequence of slots. With a `tag`, what it matches is one unit of that tag at later levels."""

    slots: tuple[Slot, ...]
    tag: str | None = attrs.field(default=None, eq=False)

    def __attrs_post_init__(self) -> None:
        most = MAX_UNIT_WORDS if self.tag else MAX_SLOTS
        least = 2 if self.tag else 1
        if not least <= len(self.slots) <= most:
            what = "a construction with an arrow" if self.tag else "a construction"
            raise CxgError(f"{what} has {least} to {most} slots, not {len(self.slots)}")
        if self.tag:
            Slot(Kind.TAG, self.tag)

    @property
    def fused(self) -> str:
        """The word that a lexical construction is at later levels."""
        return " ".join(slot.value for slot in self.slots)

    def __str__(self) -> str:
        return f"[{' — '.join(map(str, self.slots))}]"


def _with_tags(constructions: tuple[Construction, ...]) -> tuple[object, ...]:
    return tuple((construction, construction.tag) for construction in constructions)


@attrs.frozen
class Grammar:
    """The constructions of each level, and all else that matching needs."""

    lexical: tuple[Construction, ...] = attrs.field(default=(), eq=_with_tags)
    syntactic: tuple[Construction, ...] = attrs.field(default=(), eq=_with_tags)
    full: tuple[Construction, ...] = ()
    domains: Mapping[str, str] = attrs.field(factory=dict, hash=False)
    """The name of each word's semantic domain."""
    vocabulary: int = 0
    """The number of word types that a word slot chooses among, which sets its cost."""

    def at(self, level: Level) -> tuple[Construction, ...]:
        """Return the constructions of a level."""
        return {Level.LEXICAL: self.lexical, Level.SYNTACTIC: self.syntactic, Level.FULL: self.full}[level]

    def having(self, level: Level, constructions: tuple[Construction, ...]) -> "Grammar":
        """Return this grammar with other constructions at one level."""
        lexical, syntactic, full = (constructions if each is level else self.at(each) for each in Level)
        return Grammar(lexical, syntactic, full, self.domains, self.vocabulary)

    def rules(self, level: Level) -> tuple[Construction, ...]:
        """Return the constructions of a level that make units, in order of precedence."""
        return tuple(construction for construction in self.at(level) if construction.tag)

    def words(self) -> list[str]:
        """Return the words, fused or not, that the constructions name."""
        slots = (slot for level in Level for construction in self.at(level) for slot in construction.slots)
        named = [slot.value for slot in slots if slot.kind is Kind.WORD]
        return list(dict.fromkeys(named + [rule.fused for rule in self.rules(Level.LEXICAL)]))
