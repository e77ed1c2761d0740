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


@lru_cache(maxsize=1 << 11)
def _parts(pattern: str) -> tuple[str, ...]:
    """Return the pattern's own text and the numbers of its stems, in turn."""
    return tuple(STEM.split(pattern))


def affixes(pattern: str) -> tuple[str, str]:
    """Return what comes before the first stem of a pattern, and after the last."""
    parts = _parts(pattern)
    return parts[0], parts[-1]


def marks(text: str) -> str:
    """Return all of a text that no stem can hold. A word has the marks of any pattern that it matches."""
    return "" if text.isalnum() else _RUNS.sub("", text)


@lru_cache(maxsize=1 << 10)
def _compiled(pattern: str) -> regex.Pattern[str]:
    first, *parts = _parts(pattern)
    written, seen = regex.escape(first), set()
    for stem, literal in zip(parts[::2], parts[1::2], strict=True):
        written += (f"(?P=s{stem})" if stem in seen else f"(?P<s{stem}>{RUN})") + regex.escape(literal)
        seen.add(stem)
    return regex.compile(written)


def _stems(text: str, pattern: str) -> dict[str, str] | None:
    """Return the stems by their numbers. Most patterns have one, and are not worth compiling."""
    if len(parts := _parts(pattern)) == 3:
        prefix, number, suffix = parts
        stem = text.removeprefix(prefix).removesuffix(suffix)
        return {number: stem} if stem and prefix + stem + suffix == text and not marks(stem) else None
    found = _compiled(pattern).fullmatch(text)
    return {name[1:]: stem for name, stem in found.groupdict().items()} if found else None


@lru_cache(maxsize=1 << 12)
def rewrite(text: str, source: str, target: str) -> str | None:
    """Return `target` with the stems that `text` has under the pattern `source`, or `None` if it does not match."""
    if (stems := _stems(text, source)) is None:
        return None
    return "".join([stems.get(part, "") if place % 2 else part for place, part in enumerate(_parts(target))])
