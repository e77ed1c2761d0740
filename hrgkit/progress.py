"""How long jobs tell their caller what is happening."""


class Progress:
    """Receives a job's news and ignores it. Subclass it to show the news."""

    def stage(self, name: str, total: float | None = None) -> None:
        """Begin a stage of `total` steps, ending the one before."""

    def advance(self, steps: float = 1) -> None:
        """Count steps of the current stage."""

    def note(self, message: str) -> None:
        """Pass on a warning or a result."""


SILENT = Progress()
