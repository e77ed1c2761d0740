"""One message for a missing optional dependency."""

import sys
from importlib.util import find_spec

from hrg.errors import UsageError


def require(extra: str, *modules: str) -> None:
    """Refuse to go on unless the top-level `modules` of an extra are installed."""
    missing = [module for module in modules if find_spec(module) is None]
    if missing:
        raise UsageError(f"this needs the extra '{extra}' ({missing[0]} is missing): pip install \".[{extra}]\"")


def require_gensim() -> None:
    """Refuse to go on without gensim, which the extra leaves out where it cannot be installed."""
    if sys.version_info[:2] > (3, 13) and find_spec("gensim") is None:
        raise UsageError(
            "training word vectors, or reading binary ones, needs gensim, which needs Python 3.13 or older: "
            "use that, or give --vectors a text file, or --domains 0"
        )
    require("cxg", "gensim")
