"""What a run began with, kept beside its checkpoint. Files are known by their content, so a run may move."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

import attrs

from grammar_io.files import file_digest, read_text, write_text
from hrg.errors import ModelError, UsageError
from hrg.grammar import Recipe
from scorers.training.options import PATHS, TrainingOptions

_LIMITS = ("epochs", "tokens", "minutes", "checkpoint_minutes")


def _digest(paths: str | Sequence[str] | None) -> str:
    """Hash the content of files and folders. A name that is no absolute path, as that of pairs, stands for itself."""
    digest = hashlib.sha256()
    for path in map(Path, [paths] if isinstance(paths, str) else paths or ()):
        for file in sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]:
            digest.update((file_digest(file) if file.is_absolute() else str(file)).encode())
    return digest.hexdigest()


def save_options(path: Path, options: TrainingOptions, treebanks: Sequence[str]) -> None:
    digests = {"treebanks": _digest(treebanks)} | {name: _digest(getattr(options, name)) for name in PATHS}
    write_text(path, json.dumps({"digests": digests, **options.as_dict()}, indent=1))


def resumed_options(path: Path, options: TrainingOptions, treebanks: Sequence[str]) -> TrainingOptions:
    """Return the options saved at `path`. Those given now may change its limits, and must otherwise agree."""
    try:
        fields = json.loads(read_text(path))
        digests = fields.pop("digests")
        saved = TrainingOptions(**{**fields, "recipe": Recipe(**fields["recipe"])})
    except (UsageError, ValueError, TypeError, LookupError, AttributeError) as error:
        raise ModelError(f"the checkpoint in {path.parent} is damaged: delete that folder, and start again") from error
    if _digest(treebanks) != digests["treebanks"]:
        raise UsageError("cannot resume: the run began with other treebanks")
    given = {name: value for name in options.given if (value := getattr(options, name)) not in (None, ())}
    for name, value in given.items():
        agrees = _digest(value) == digests[name] if name in PATHS else value == getattr(saved, name)
        if not agrees and name not in _LIMITS:
            raise UsageError(f"cannot resume with another {name}: the run began with {getattr(saved, name)}")
    return attrs.evolve(saved, **given)
