"""What an interrupted `learn` leaves behind: a checksum, then the domains and the finished runs as JSON."""

import json
import re
from hashlib import sha256
from pathlib import Path
from typing import Any

import attrs

from cxg.errors import CxgError
from cxg.grammar import CompoundSlot, Construction, Kind, Level, Slot
from cxg.learning.passes import Run
from grammar_io.files import replacing


@attrs.define
class SavedWork:
    """The work done so far on the job that `key` identifies."""

    key: str
    domains: dict[str, str] | None = None
    runs: list[Run] = attrs.field(factory=list)


def dump(checkpoint: SavedWork, path: Path) -> None:
    """Write a checkpoint atomically."""
    body = json.dumps(attrs.asdict(checkpoint)).encode()
    with replacing(path) as scratch:
        scratch.write_bytes(sha256(body).hexdigest().encode() + b"\n" + body)


def is_checkpoint(path: Path) -> bool:
    """Whether a file begins as we write checkpoints, even if the rest is damaged."""
    with path.open("rb") as stream:
        return re.fullmatch(rb"[0-9a-f]{64}\n", stream.read(65)) is not None


def load(path: Path, key: str) -> SavedWork | None:
    """Read a checkpoint, or return None if it is damaged or belongs to another job."""
    checksum, _, body = path.read_bytes().partition(b"\n")
    if checksum != sha256(body).hexdigest().encode():
        return None
    try:
        data = json.loads(body)
        return SavedWork(key, data["domains"], list(map(_run, data["runs"]))) if data["key"] == key else None
    except (CxgError, LookupError, TypeError, ValueError):
        return None


def _run(data: dict[str, Any]) -> Run:
    constructions = tuple(Construction(tuple(map(_slot, each["slots"]))) for each in data["constructions"])
    return attrs.evolve(Run(**data), level=Level(data["level"]), constructions=constructions)


def _slot(data: dict[str, Any]) -> Any:
    if "options" not in data:
        return Slot(Kind(data["kind"]), data["value"])
    return CompoundSlot(tuple(tuple(map(_slot, option)) for option in data["options"]), data["least"], data["most"])
