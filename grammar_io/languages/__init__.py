"""The tables of the languages that we know. Each is a TOML file of this package."""

import tomllib
from collections.abc import Mapping
from functools import cache
from importlib import resources
from typing import Any

from hrg.text.language import Language
from hrg.text.tokens import Tokenizer


@cache
def _table(name: str) -> dict[str, Any]:
    return tomllib.loads(resources.files(__name__).joinpath(f"{name}.toml").read_text("utf-8"))


def english() -> Language:
    return Language(**_table("english")["language"])


def english_tokenizer() -> Tokenizer:
    return Tokenizer(**_table("english")["tokenizer"])


def upgraded_tokenizer(fields: Mapping[str, Any]) -> Tokenizer:
    """Return the tokenizer of a grammar of format 1 or 2, with the English patterns that those formats implied."""
    implied, clean = _table("formats-1-and-2"), fields.get("clean", ())
    tokenizer = Tokenizer(**{**fields, "clean": ["characters" if name == "english" else name for name in clean]})
    for name in ("always", *sorted({"penn", "characters"} & {*tokenizer.clean}, reverse=True)):
        tokenizer = tokenizer.joined(Tokenizer(**implied[name]))
    return tokenizer
