"""The learner's one error."""


class CxgError(Exception):
    """A corpus, grammar or setting cannot be used. The message is complete without a traceback."""
