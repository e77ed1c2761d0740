"""One message for a missing optional dependency."""

import sys
from importlib.util import find_spec

from hrg.errors import UsageError


def require(extra: str, *modules: str) -> None:
    """Refuse to go on unless the top-level `modules` of an extra are installed."""
    missing = [module for module in modules if find_spec(module) is None]
    if missing:
        raise UsageError(f"this needs the extra '{extra}' ({missing[0]} is missing): pip install \".[{extra}]\"")


def cannot_have_gensim() -> bool:
    """Whether gensim is missing because the extra leaves it out, on a Python where it cannot be installed."""
    return sys.version_info[:2] > (3, 13) and find_spec("gensim") is None


def require_gensim() -> None:
    """Refuse to go on without gensim."""
    if cannot_have_gensim():
        raise UsageError("binary word vectors need gensim, and so Python 3.13 or older: give --vectors a text file")
    require("cxg", "gensim")
