"""How much each kind of search prunes."""

from math import inf
from typing import NamedTuple

from hrg.parsing.candidates import ALL


class SearchLimits(NamedTuple):
    """How much of a forest is searched. A margin is a distance below the best score."""

    tree_margin: float = inf
    glue_margin: float = 0
    """For the steps that fallback makes."""
    steps: int = ALL
    """The most steps for each token."""
    candidates: int = ALL
    """How many of a production's heaviest rules are scored."""
    rule_margin: float = inf
    rules: int = ALL
    """The most rules that are kept at a step."""
    arcs: int = ALL
    """The most arcs for each token."""
    slack: float = ALL
    """How far below the best of its item a subgraph may score, less the item's own deficit."""
    widening: int = 1
    """The beam's width is multiplied by it."""
    breadth: float = 1
    """The scorers' own margins are multiplied by it."""


NARROW = SearchLimits(tree_margin=6, steps=8, candidates=40, rule_margin=7, rules=6, arcs=14, slack=9)
"""For the joint decoder."""
WIDE = NARROW._replace(tree_margin=11, glue_margin=3, steps=20, rule_margin=20, rules=10, arcs=80, slack=26, widening=2)
"""For a sentence whose narrow search finds no sound graph."""
LISTING = WIDE._replace(tree_margin=20, steps=14, rule_margin=25, arcs=40, slack=30, widening=1, breadth=2)
"""For lists of readings: another attachment often lies far below the best tree, and outside the scorer's margins."""
CHOOSING = WIDE._replace(tree_margin=24, steps=32, rule_margin=30, arcs=100, slack=36, breadth=2.5)
"""For discriminants, and for constraints that cost much."""
WIDER = WIDE._replace(
    tree_margin=30, glue_margin=6, steps=80, rule_margin=40, rules=12, arcs=250, slack=50, widening=3, breadth=3
)
"""For the later readings of a list, and for constraints that leave no sound graph or no likely discriminant."""
LISTING_SHORT = LISTING._replace(tree_margin=40, glue_margin=0, steps=24, rule_margin=40, arcs=80, slack=50, breadth=4)
"""For the readings of a short sentence. A model is surest there, so that its second attachment lies far below."""
WIDEST = SearchLimits(
    tree_margin=80, glue_margin=80, steps=500, rule_margin=120, rules=20, arcs=1000, slack=150, widening=4, breadth=8
)
"""For constraints that leave no derivation at all."""
BY_RULES = SearchLimits(tree_margin=30, steps=150, rules=12)
"""For lists, where only trees and rules are scored: such a search is cheap."""
EXHAUSTIVE = SearchLimits(widening=8)
"""For lists under a hand-written grammar."""
