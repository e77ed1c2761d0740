"""Progress bars and messages, all on standard error."""

import sys
from collections.abc import Iterator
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
