"""One message for a missing optional dependency."""

from importlib.util import find_spec

from hrg.errors import UsageError


def require(extra: str, *modules: str) -> None:
    """Refuse to go on unless the top-level `modules` of an extra are installed."""
    missing = [module for module in modules if find_spec(module) is None]
    if missing:
        raise UsageError(f"this needs the extra '{extra}' ({missing[0]} is missing): pip install \".[{extra}]\"")
