"""Patterns of word forms, in which `{1}`, `{2}`... stand for stems: `di{1}kan`, `{1}-{1}`, `{1} {2}s`."""

from functools import lru_cache

import regex

FORM = "form"
"""The template shape whose ending is a pattern of the whole word."""

STEM = regex.compile(r"\{([1-9])\}")
RUN = r"[\p{L}\p{M}\p{N}]+"
"""What a stem may be."""
_RUNS = regex.compile(RUN)


def has_stems(pattern: str) -> bool:
    """Whether a pattern stands for many words, and not for one."""
    return "{" in pattern and STEM.search(pattern) is not None


def affixes(pattern: str) -> tuple[str, str]:
    """Return what comes before the first stem of a pattern, and after the last."""
    parts = STEM.split(pattern)
    return parts[0], parts[-1]


def marks(text: str) -> str:
    """Return all of a text that no stem can hold. A word has the marks of any pattern that it matches."""
    return "" if text.isalnum() else _RUNS.sub("", text)


@lru_cache(maxsize=1 << 10)
def _compiled(pattern: str) -> regex.Pattern[str]:
    first, *parts = STEM.split(pattern)
    written, seen = regex.escape(first), set()
    for stem, literal in zip(parts[::2], parts[1::2], strict=True):
        written += (f"(?P=s{stem})" if stem in seen else f"(?P<s{stem}>{RUN})") + regex.escape(literal)
        seen.add(stem)
    return regex.compile(written)


@lru_cache(maxsize=1 << 12)
def rewrite(text: str, source: str, target: str) -> str | None:
    """Return `target` with the stems that `text` has under the pattern `source`, or `None` if it does not match."""
    found = _compiled(source).fullmatch(text)
    if found is None:
        return None
    stems = found.groupdict()
    return STEM.sub(lambda stem: stems.get(f"s{stem[1]}", ""), target)
