import hrgkit


class Notes(hrgkit.Progress):
    """Keeps what a job says."""

    def __init__(self):
        self.notes = []

    def note(self, message):
        self.notes.append(message)
