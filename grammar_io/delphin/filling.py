"""Writing [incr tsdb()] profiles: filling one with a processor's responses, and saving chosen analyses as one."""

import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from delphin import itsdb, tsdb

from grammar_io.delphin.profiles import Input, check_profile, columns, files, lines, reading, sentences
from grammar_io.delphin.responses import APPLICATION
from grammar_io.delphin.schema import STANDARD
from grammar_io.files import writing
from hrg.errors import FormatError, UsageError

_FILLED = ("run", "parse", "result")
_DECISIONS = ("tree", "decision", "preference")
"""The relations that hold annotators' choices among the results."""
_OF_A_RUN = (*_FILLED, "rule", "edge", *_DECISIONS)
"""The relations that a new run replaces. All others are kept as they are."""

_Row = tuple[str, Mapping[str, Any]]
"""The name of a relation, and values by their fields."""


@contextmanager
def skeleton(items: Iterable[Input]) -> Iterator[Path]:
    """Yield a temporary profile that holds only `items`."""
    with TemporaryDirectory() as name:
        tsdb.write_schema(name, STANDARD)
        _write(Path(name), STANDARD, ["item"], map(_item, items))
        yield Path(name)


def _item(each: Input) -> _Row:
    return "item", {"i-id": each.item, "i-input": each.datum, "i-length": len(each.datum.split())}


def check_target(profile: Path, source: Path, *, generate: bool, force: bool) -> None:
    """Refuse, before any work, a profile that cannot take the results for `source`, or would lose what it holds."""
    check_profile(source)
    if not _is_new(profile):
        check_profile(profile)
        if profile.resolve() != source.resolve() and sentences(profile) != sentences(source):
            raise UsageError(f"{profile} has other items than its --source: give a new folder")
        if not force and (loss := _loss(profile, generate=generate)):
            raise UsageError(f"{profile} holds {loss}, which this would erase: fill a new profile, or add --force")
    with reading(described := source if _is_new(profile) else profile) as schema:
        if lacking := [relation for relation in _FILLED if relation not in schema]:
            raise FormatError(f"{described} cannot hold results: its relations file lacks {lacking[0]}")


def _is_new(profile: Path) -> bool:
    if not profile.parent.is_dir():
        raise UsageError(f"cannot write {profile}: there is no folder {profile.parent}")
    return not profile.exists() or (profile.is_dir() and not any(profile.iterdir()))


def _has_rows(profile: Path, relations: Iterable[str]) -> bool:
    return any(next(lines(profile, relation), None) for relation in relations)


def _loss(profile: Path, *, generate: bool) -> str | None:
    """Name what a profile holds that the run would not make anew."""
    with reading(profile) as schema:
        if _has_rows(profile, _DECISIONS):
            return "treebank decisions"
        has_sentences = any(field.name == "surface" for field in schema.get("result", ())) and any(
            surface for [surface] in columns(schema, "result", lines(profile, "result"), "surface")
        )
        if has_sentences:
            return None if generate else "generated sentences"
        return "parses" if generate and _has_rows(profile, ["result", "edge"]) else None


def fill(profile: Path, source: Path, responses: Iterable[Any]) -> None:
    """Replace a profile's results, but only once all are in. A new profile gets the rest of `source`."""
    is_new = _is_new(profile)
    schema = tsdb.read_schema(source if is_new else profile)
    with _staged(profile) as scratch:
        replaced = [relation for relation in _OF_A_RUN if relation in schema]
        packed = [relation for relation in _FILLED if (profile / f"{relation}.gz").is_file()]
        _write(scratch, schema, replaced, _results(responses), packed)
        if is_new:
            shutil.copyfile(source / tsdb.SCHEMA_FILENAME, scratch / tsdb.SCHEMA_FILENAME)
            for relation in schema.keys() - replaced:
                with reading(source), writing(scratch / relation) as stream:
                    stream.writelines(lines(source, relation))


def write_treebank(folder: Path, responses: Sequence[Any], *, force: bool) -> None:
    """Write a profile in which each response is an item, and its first result is the accepted one.

    Without `force`, the folder must be new or hold nothing but an earlier treebank of ours.
    """
    if not _is_new(folder) and not force and not _is_our_treebank(folder):
        raise UsageError(f"{folder} holds other work than a treebank that hrg saved: give a new folder, or force=True")
    rows = [*_results(responses)]
    for response in responses:
        number, date = response["keys"]["i-id"], response["date"]
        choice = {"parse-id": number, "t-version": 1, "result-id": 0}
        tree = choice | {"t-active": 1, "t-author": APPLICATION, "t-start": date, "t-end": date}
        rows += [_item(Input(number, response["input"])), ("preference", choice), ("tree", tree)]
    with _staged(folder) as scratch:
        tsdb.write_schema(scratch, STANDARD)
        _write(scratch, STANDARD, STANDARD, rows)


def _is_our_treebank(folder: Path) -> bool:
    if not (folder / tsdb.SCHEMA_FILENAME).is_file():
        return False
    with reading(folder) as schema:
        authors = {author for [author] in columns(schema, "tree", lines(folder, "tree"), "t-author")}
        others = schema.keys() - {"item", *_FILLED, "tree", "preference"}
        return authors == {APPLICATION} and not _has_rows(folder, others)


def _results(responses: Iterable[Any]) -> Iterator[_Row]:
    mapper = itsdb.FieldMapper()
    for response in responses:
        yield from mapper.map(response)
    yield from mapper.cleanup()


def _write(
    folder: Path, schema: Mapping[str, Any], relations: Iterable[str], rows: Iterable[_Row], packed: Sequence[str] = ()
) -> None:
    """Write a file for each of `relations`, gzipped if it is among the `packed`."""
    with ExitStack() as stack:
        streams = {each: stack.enter_context(writing(folder / (each + ".gz" * (each in packed)))) for each in relations}
        for relation, values in rows:
            fields = schema[relation]
            streams[relation].write(tsdb.join(tsdb.make_record(dict(values), fields), fields) + "\n")


@contextmanager
def _staged(profile: Path) -> Iterator[Path]:
    """Yield a scratch folder, whose files take the place of the profile's only if the block ends well."""
    with TemporaryDirectory(prefix=".", dir=profile if profile.is_dir() else profile.parent) as name:
        yield Path(name)
        profile.mkdir(exist_ok=True)
        try:
            _move_in(Path(name), profile)
        finally:
            _move_in(Path(name), profile)  # An interruption must not leave old rows among the new.


def _move_in(scratch: Path, profile: Path) -> None:
    for path in list(scratch.iterdir()):
        for old in files(profile, path.name.removesuffix(".gz")):
            if old.name != path.name:
                old.unlink()
        path.replace(profile / path.name)
