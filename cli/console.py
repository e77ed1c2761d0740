"""Progress bars and messages, all on standard error."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from hrgkit.progress import Progress


def say(message: str) -> None:
    """Write one message to standard error."""
    print(message, file=sys.stderr, flush=True)


class _Notes(Progress):
    def note(self, message: str) -> None:
        say(message)


class _Bars(_Notes):
    def __init__(self) -> None:
        from rich import console, progress

        self.display = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeElapsedColumn(),
            console=console.Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )

    def stage(self, name: str, total: float | None = None) -> None:
        for task in self.display.task_ids:
            self.display.remove_task(task)
        self.display.add_task(name, total=total)

    def advance(self, steps: float = 1) -> None:
        for task in self.display.task_ids:
            self.display.advance(task, steps)


@contextmanager
def progress_bars(*, wanted: bool = True) -> Iterator[Progress]:
    """Yield a `Progress` that prints notes, and draws bars too on a terminal."""
    if not (wanted and sys.stderr.isatty()):
        yield _Notes()
        return
    bars = _Bars()
    with bars.display:
        yield bars


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a table of results to standard output, and a blank line."""
    from rich import box, console, table

    shown = table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for place, title in enumerate(header):
        shown.add_column(title, justify="right" if place else "left")
    for row in rows:
        shown.add_row(*(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row))
    console.Console(markup=False, emoji=False, highlight=False, width=1000).print(shown, "")
