"""The tables of the languages that we know. Each is a TOML file of this package."""

import tomllib
from collections.abc import Callable, Mapping
from functools import cache
from importlib import resources
from typing import Any

from hrg.text.language import Language, Substitution
from hrg.text.tokens import Tokenizer

_LANGUAGES = ("english",)


@cache
def _table(name: str) -> dict[str, Any]:
    return tomllib.loads(resources.files(__name__).joinpath(f"{name}.toml").read_text("utf-8"))


@cache
def _language(name: str) -> Language:
    table = dict(_table(name))
    informal = [Substitution(words=[word], forms=forms) for word, forms in table.pop("informal").items()]
    table["substitutions"] = (*informal, *(Substitution(**each) for each in table["substitutions"]))
    table["tokenizer"] = Tokenizer(**table["tokenizer"])
    return Language(**table)


def language_with(has_word: Callable[[str], object]) -> Language:
    """Return the tables for the treebank or grammar that has these words. They are empty if we have none."""
    known = map(_language, _LANGUAGES)
    return next((each for each in known if all(map(has_word, each.common_words))), Language())


def treebank_tokenizer() -> Tokenizer:
    """Return the tokenizer that reads a treebank, whose language is not yet known."""
    return Tokenizer(**_table("treebanks"))


def upgraded_tokenizer(fields: Mapping[str, Any]) -> Tokenizer:
    """Return the tokenizer of a grammar of format 1 or 2, with the English patterns that those formats implied."""
    implied, clean = _table("formats-1-and-2"), fields.get("clean", ())
    tokenizer = Tokenizer(**{**fields, "clean": ["characters" if name == "english" else name for name in clean]})
    for name in ("always", *sorted({"penn", "characters", "brackets"} & {*tokenizer.clean}, reverse=True)):
        tokenizer = tokenizer.joined(Tokenizer(**implied[name]))
    return tokenizer
