"""What an interrupted `learn` leaves behind: the domains and the finished runs, as JSON."""

import json
from pathlib import Path
from typing import Any

import attrs

from cxg.errors import CxgError
from cxg.grammar import Construction, Kind, Level, Slot
from cxg.learning import Run
from grammar_io.files import read_text, write_text
from hrg.errors import FormatError


@attrs.define
class Checkpoint:
    """The work done so far on the job that `key` identifies."""

    key: str
    domains: dict[str, str] | None = None
    runs: list[Run] = attrs.field(factory=list)


def dump(checkpoint: Checkpoint, path: Path) -> None:
    """Write a checkpoint atomically."""
    write_text(path, json.dumps(attrs.asdict(checkpoint)))


def load(path: Path, key: str) -> Checkpoint | None:
    """Read a checkpoint, or return None if it is damaged or belongs to another job."""
    try:
        data = json.loads(read_text(path))
        return Checkpoint(key, data["domains"], list(map(_run, data["runs"]))) if data["key"] == key else None
    except (CxgError, FormatError, LookupError, TypeError, ValueError):
        return None


def _run(data: dict[str, Any]) -> Run:
    constructions = tuple(
        Construction(tuple(Slot(Kind(slot["kind"]), slot["value"]) for slot in each["slots"]))
        for each in data["constructions"]
    )
    return Run(**data | {"level": Level(data["level"]), "constructions": constructions})
