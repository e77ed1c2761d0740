"""What each kind of graph allows. The algorithms take a `Framework`, and know no kind by its name."""

from typing import Final, Literal

from hrg.frameworks.amr import AMR
from hrg.frameworks.banks import ANCHORED, SDP, UD
from hrg.frameworks.base import Framework, GraphView
from hrg.frameworks.delphin import DMRS, EDS, EDS_VIEW, PLAIN

__all__ = ["DEFAULT_KIND", "DMRS", "EDS", "FRAMEWORKS", "PLAIN", "VIEWS", "Framework", "GraphKind", "gives"]

GraphKind = Literal["eds", "dmrs", "amr", "sdp", "ud", "mrp"]
DEFAULT_KIND: Final = "eds"
"""What is made or read where nothing names a kind."""

FRAMEWORKS: dict[GraphKind | None, Framework] = {
    "eds": EDS,
    "dmrs": DMRS,
    "amr": AMR,
    "sdp": SDP,
    "ud": UD,
    "mrp": ANCHORED,
    None: PLAIN,
}
"""By a grammar's `%graph`."""
VIEWS: dict[tuple[GraphKind | None, GraphKind | None], GraphView] = {("dmrs", "eds"): EDS_VIEW}
"""By the kind that a grammar builds, and the kind that it is read as."""


def gives(own: GraphKind | None, wanted: GraphKind | None) -> bool:
    """Tell whether a grammar of one kind can give graphs of another. `None` is any kind."""
    return own is None or wanted in (None, own) or (own, wanted) in VIEWS
