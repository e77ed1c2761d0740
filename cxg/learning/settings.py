"""What a user may choose about learning."""

from enum import StrEnum

import attrs

from cxg.errors import CxgError
from cxg.grammar import Level

LEAST_FLOOR = 4
_STEADY_FLOOR, _WORDS_A_USE = 10, 2_000
"""Under the true code, rarer candidates differ most from one sample to the next. A small text cannot spare them."""


class Goal(StrEnum):
    """The description length that learning minimises."""

    PAPER = "paper"
    CODE = "code"


FLOOR_PER_MILLION = {Goal.PAPER: 80, Goal.CODE: 15}
"""The frequency floor in a million words. The first is c2xg's 1,000 to 2,000 in a million sentences."""


@attrs.frozen
class Settings:
    """The same settings and corpus give the same grammar."""

    objective: Goal = attrs.field(default=Goal.PAPER, converter=Goal)
    seed: int = 0
    domains: int = 100
    """The number of semantic domains; 0 for none."""
    floor: int | None = None
    """How often a candidate must occur. By default it is scaled to the corpus."""

    @property
    def levels(self) -> tuple[Level, ...]:
        """The passes. The true code prices all kinds of slot alike, so it needs only the last."""
        return tuple(Level) if self.objective is Goal.PAPER else (Level.FULL,)

    def floor_at(self, level: Level, words: int) -> int:
        """Return the floor for a text of so many words. It is doubled for sequences that are to be fused."""
        steady = min(_STEADY_FLOOR, words // _WORDS_A_USE) if self.objective is Goal.CODE else 0
        floor = self.floor or max(LEAST_FLOOR, steady, round(words * FLOOR_PER_MILLION[self.objective] / 1e6))
        return 2 * floor if level is Level.LEXICAL else floor

    def check(self) -> None:
        """Refuse settings that mean nothing."""
        if not 0 <= self.seed < 2**32:
            raise CxgError(f"the seed must be from 0 to {2**32 - 1}")
        if self.domains < 0:
            raise CxgError("the number of domains cannot be negative")
        if self.floor is not None and self.floor < 2:
            raise CxgError("the floor must be at least 2")
