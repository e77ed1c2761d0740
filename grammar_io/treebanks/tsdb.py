"""[incr tsdb()] profiles."""

from collections.abc import Iterator
from pathlib import Path

from grammar_io.delphin import profiles
from grammar_io.files import read_text
from grammar_io.treebanks.erg import GoldAnalysis
from grammar_io.treebanks.udf import keep_offsets
from hrg.errors import FormatError


def is_profile(path: Path) -> bool:
    return (path / "relations").is_file() or (path / "virtual").is_file()


def members(path: Path) -> list[Path]:
    """Return the profiles that a virtual profile names, which lie beside it; or the profile itself."""
    if not (path / "virtual").is_file():
        return [path]
    named = [
        path.resolve().parent / name
        for line in read_text(path / "virtual").splitlines()
        if (name := line.strip('" \t'))
    ]
    for member in named:
        if not (member / "relations").is_file():
            raise FormatError(f"{path / 'virtual'} names {member.name}, which is not a profile beside it")
    return named


def read_profile(path: Path) -> Iterator[GoldAnalysis]:
    """Yield the preferred result of each item that has one: the latest annotation's, or else the first.

    It is marked as rejected if the latest annotation accepts no result.
    """
    with profiles.reading(path) as schema:
        yield from _analyses(path, schema)


def _analyses(path: Path, schema: profiles.Schema) -> Iterator[GoldAnalysis]:
    def rows(relation: str, *columns: str) -> Iterator[list[str]]:
        lines = profiles.lines(path, relation)
        return profiles.columns(schema, relation, map(keep_offsets, lines) if relation == "result" else lines, *columns)

    text_of = dict(rows("item", "i-id", "i-input"))
    item_of = dict(rows("parse", "parse-id", "i-id"))
    choices = sorted(rows("preference", "t-version", "parse-id", "result-id"), key=lambda row: int(row[0] or 0))
    preferred = {parse: result for _, parse, result in choices}
    verdicts = sorted(rows("tree", "t-version", "parse-id", "t-active"), key=lambda row: int(row[0] or 0))
    accepted = {parse: active for _, parse, active in verdicts}
    seen = set()
    passed_over: dict[str, GoldAnalysis] = {}
    for parse, result, derivation, mrs in rows("result", "parse-id", "result-id", "derivation", "mrs"):
        item = item_of.get(parse, parse)
        if item in seen:
            continue
        text = text_of[item].replace("\n", " ")
        analysis = GoldAnalysis(path.name, item, text, derivation, mrs, rejected=accepted.get(parse) == "0")
        if preferred.get(parse, result) == result:
            seen.add(item)
            passed_over.pop(item, None)
            yield analysis
        else:
            passed_over.setdefault(item, analysis)
    yield from passed_over.values()
