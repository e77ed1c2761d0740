"""The learner's errors, as this package's own."""

from collections.abc import Iterator
from contextlib import contextmanager

from cxg.errors import CxgError
from hrg.errors import UsageError


@contextmanager
def translated() -> Iterator[None]:
    """Raise a `UsageError` for a `CxgError`, which the pure core cannot derive from `HrgError`."""
    try:
        yield
    except CxgError as error:
        raise UsageError(str(error)) from error
