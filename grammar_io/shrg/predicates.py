"""The directive `%predicates`, which holds a SEM-I: synopses in quotes, then the predicates that have them."""

import re
from collections import defaultdict

import attrs

from grammar_io.shrg.quoting import name_text, quote, read_name
from hrg.frameworks.semi import Argument, SemI, Synopsis
from hrg.grammar import Settings

USAGE = '"ARG0 e, ARG1 x, [ARG2 x]" ... PREDICATE ...'
_SEEN = "seen: "
_ARGUMENT = re.compile(r"\s*(?:(\[)\s*)?([^\s\[\]]+)\s+([^\s\[\]]+)((?:\s+[^\s\[\]=]+=[^\s\[\]=]+)*)\s*(?(1)\]\s*)")


def _read_synopsis(text: str) -> Synopsis:
    arguments = []
    for written in filter(None, text.removeprefix(_SEEN).split(",")):
        if (found := _ARGUMENT.fullmatch(written)) is None:
            raise ValueError(written)
        properties = tuple(sorted(re.findall(r"(\S+)=(\S+)", found[4])))
        arguments.append(Argument(found[2], found[3], bool(found[1]), properties))
    return Synopsis(tuple(arguments), declared=not text.startswith(_SEEN))


def _synopsis_text(synopsis: Synopsis) -> str:
    texts = ((" ".join([each.role, each.sort, *map("=".join, each.properties)]), each) for each in synopsis.arguments)
    arguments = (f"[{text}]" if each.optional else text for text, each in texts)
    return quote(("" if synopsis.declared else _SEEN) + ", ".join(arguments))


def read(settings: Settings, *arguments: str) -> Settings:
    """Add one line's predicates to the settings' SEM-I."""
    synopses = tuple([_read_synopsis(read_name(each)) for each in arguments if each.startswith('"')])
    names = [read_name(each) for each in arguments if not each.startswith('"')]
    if not names:
        raise ValueError("no predicate")
    known = dict(settings.semi.items()) if settings.semi else {}
    added = {name: known.get(name, ()) + synopses for name in names}
    return attrs.evolve(settings, semi=SemI.of(known | added))


def write(settings: Settings) -> list[str]:
    """Return a line for each signature. The longest come last, as reading a line takes time for all those before."""
    sharing = defaultdict(list)
    for name, synopses in settings.semi.items() if settings.semi else ():
        sharing[synopses].append(name_text(name))
    lines = sorted(sharing.items(), key=lambda line: len(line[1]))
    return [" ".join([*map(_synopsis_text, synopses), *names]) for synopses, names in lines]
