"""The directives that hold a grammar's settings: one row each, for the reader and the writer alike."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, get_args

import attrs

from grammar_io.formats import FORMATS
from grammar_io.shrg import inflections, predicates
from grammar_io.shrg.quoting import name_text, quote, read_name
from hrg.frameworks import GraphKind
from hrg.grammar import Labels, Recipe, Settings, Style, Trees
from hrg.text.cleaning import CLEANERS

_RECIPE = {"labels": get_args(Labels), "style": get_args(Style), "trees": get_args(Trees)}


class Directive(NamedTuple):
    """How one setting is read and written."""

    usage: str
    """What may follow the directive's name."""
    read: Callable[..., Settings]
    """Takes the settings so far and the arguments as written. It refuses them with `ValueError` or `TypeError`."""
    write: Callable[[Settings], Sequence[str]]
    """Returns the arguments of each line to write: none for a setting that has its default."""
    repeats: bool = False


def _one_of(value: str, choices: Sequence[str]) -> Any:
    return choices[choices.index(value)]


def _read_start(settings: Settings, name: str, rank: str = "") -> Settings:
    if not rank and (ranked := re.fullmatch(r"(.+)(/\d+)", name)):
        name, rank = ranked.groups()
    return attrs.evolve(settings, start=read_name(name), start_rank=int(rank.removeprefix("/")) if rank else None)


def _write_start(settings: Settings) -> list[str]:
    name = quote(settings.start, "`") if "/" in settings.start else name_text(settings.start)
    return [name if settings.start_rank is None else f"{name}/{settings.start_rank}"]


def _read_recipe(settings: Settings, *pairs: tuple[str, str]) -> Settings:
    values: dict[str, Any] = {key: int(v) if key == "seed" else _one_of(v, _RECIPE.get(key, ())) for key, v in pairs}
    return attrs.evolve(settings, recipe=Recipe(**values))


def _write_recipe(settings: Settings) -> list[str]:
    recipe = settings.recipe
    return [" ".join(f"{name}={getattr(recipe, name)}" for name in (*_RECIPE, "seed"))] if recipe else []


def _read_marked(settings: Settings, first: str, *others: str) -> Settings:
    if settings.recipe is None:
        raise ValueError("it needs a recipe")
    return attrs.evolve(settings, recipe=attrs.evolve(settings.recipe, marked=map(read_name, (first, *others))))


def _write_marked(settings: Settings) -> list[str]:
    return [" ".join(map(quote, settings.recipe.marked))] if settings.recipe and settings.recipe.marked else []


def _names(field: str, usage: str) -> Directive:
    def read(settings: Settings, first: str, *others: str) -> Settings:
        names: dict[str, Any] = {field: map(read_name, (first, *others))}
        return attrs.evolve(settings, **names)

    def write(settings: Settings) -> list[str]:
        return [" ".join(map(name_text, names))] if (names := getattr(settings, field)) else []

    return Directive(usage, read, write)


def _read_output(settings: Settings, name: str, *dialect: str) -> Settings:
    return attrs.evolve(settings, output=(_one_of(name, list(FORMATS)), *map(read_name, dialect)))


def _patterns(field: str) -> Directive:
    def read(settings: Settings, pattern: str) -> Settings:
        patterns = (*getattr(settings.tokenizer, field), read_name(pattern))
        return attrs.evolve(settings, tokenizer=attrs.evolve(settings.tokenizer, **{field: patterns}))

    return Directive('"PATTERN"', read, lambda settings: list(map(quote, getattr(settings.tokenizer, field))), True)


def _read_rewrite(settings: Settings, pattern: str, replacement: str) -> Settings:
    pairs = (*settings.tokenizer.rewrite, (read_name(pattern), read_name(replacement)))
    return attrs.evolve(settings, tokenizer=attrs.evolve(settings.tokenizer, rewrite=pairs))


def _write_rewrites(settings: Settings) -> list[str]:
    return [" ".join(map(quote, pair)) for pair in settings.tokenizer.rewrite]


def _read_cleaners(settings: Settings, first: str, *others: str) -> Settings:
    names = tuple(_one_of(name, CLEANERS) for name in (first, *others))
    return attrs.evolve(settings, tokenizer=attrs.evolve(settings.tokenizer, clean=names))


DIRECTIVES = {
    "%start": Directive("NAME or NAME/RANK", _read_start, _write_start),
    "%graph": Directive(
        " or ".join(get_args(GraphKind)),
        lambda settings, kind: attrs.evolve(settings, graph=_one_of(kind, get_args(GraphKind))),
        lambda settings: [settings.graph] if settings.graph else [],
    ),
    "%repeatable": _names("repeatable", "ROLE..."),
    "%output": Directive("FORMAT, and perhaps its dialect", _read_output, _names("output", "").write),
    "%fallback": Directive(
        "on or off",
        lambda settings, on: attrs.evolve(settings, fallback=_one_of(on, ["on", "off"]) == "on"),
        lambda settings: ["on"] if settings.fallback else [],
    ),
    "%extracted": Directive(
        "labels=coarse|fine|none style=construction|lexicalized trees=gold|learned|fuzzy seed=N",
        _read_recipe,
        _write_recipe,
    ),
    "%marked": Directive('"ENTRY"..., after %extracted', _read_marked, _write_marked),
    "%skip": _patterns("skip"),
    "%cling": _patterns("cling"),
    "%clip": _patterns("clip"),
    "%clean": Directive(
        f"some of {', '.join(CLEANERS)}",
        _read_cleaners,
        lambda settings: [" ".join(settings.tokenizer.clean)] if settings.tokenizer.clean else [],
    ),
    "%rewrite": Directive('"PATTERN" "REPLACEMENT"', _read_rewrite, _write_rewrites, repeats=True),
    "%token": _patterns("token"),
    "%nonbreaking": _patterns("nonbreaking"),
    "%inflection": Directive(inflections.USAGE, inflections.read, inflections.write, repeats=True),
    "%predicates": Directive(predicates.USAGE, predicates.read, predicates.write, repeats=True),
}
"""In the order of writing."""
