"""The frame that the manual's plots share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from grammar_io.files import replacing


@contextmanager
def plot(path: Path, **settings: Any) -> Iterator[Any]:
    """Yield axes to draw on, then save them as an SVG that depends on the data alone."""
    import matplotlib
    from matplotlib.figure import Figure

    figure = Figure((7, 3.2), layout="constrained")
    axes = figure.add_subplot(**settings)
    yield axes
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=4, frameon=False)
    with replacing(path) as scratch, matplotlib.rc_context({"svg.hashsalt": "hrg", "svg.fonttype": "none"}):
        figure.savefig(scratch, metadata={"Date": None})
