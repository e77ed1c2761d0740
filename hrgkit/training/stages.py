"""Building models in stages, from a configuration in TOML."""

import os
import shutil
import tomllib
from collections.abc import Mapping
from difflib import get_close_matches
from glob import glob
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import attrs

from grammar_io.files import read_text, replacing
from hrg.errors import FormatError, UsageError
from hrgkit.progress import SILENT, Progress
from hrgkit.runtime.parallel import Workers
from hrgkit.training.models import train
from hrgkit.training.settings import SETTINGS, training_options
from hrgkit.training.shared_grammars import outlive_owner, share_grammar
from scorers.devices import Device
from scorers.neural.manifest import MANIFEST, OF_A_MODEL, Manifest
from scorers.training.options import MODELS, PATHS

UNFINISHED = ".unfinished"
"""The folder, beside the models, that holds each stage while it runs."""
_REQUIRED: dict[str, type] = {"name": str, "output": str, "treebanks": list, "dev": list}


class Stage(NamedTuple):
    """One run of `hrg train`."""

    name: str
    output: str
    settings: dict[str, Any]
    """All else, with paths as they are written."""


def train_stages(
    config: str | PathLike[str],
    output: str | PathLike[str] = ".",
    *,
    until: str | None = None,
    device: Device = "auto",
    workers: Workers | None = None,
    progress: Progress = SILENT,
) -> dict[str, dict[str, dict[str, float]]]:
    """Run the stages of a configuration that are not finished, and go on with one that was stopped.

    Args:
        config: A TOML file.
        output: The folder in which the stages' models lie.
        until: The name of the last stage to run.
        device: Where the networks are trained.
        workers: As for `train`.
        progress: Told of each stage and checkpoint.

    Returns:
        The scores of each stage that was run, by its name.

    Raises:
        FormatError: The file is no configuration.
        UsageError: A stage's options do not fit together, or its output holds something that no stage made.
    """
    path, root, stages = Path(config), Path(output), read_stages(Path(config))
    names = [stage.name for stage in stages]
    if until is not None and until not in names:
        raise UsageError(f"{path} has no stage {until}: its stages are {', '.join(names)}")
    outputs, scores = {stage.output for stage in stages}, {}
    reached = {name: _reached(root / name, [each.name for each in stages if each.output == name]) for name in outputs}
    for place, stage in enumerate(stages[: names.index(until) + 1 if until else None]):
        if reached[stage.output] in names[place:]:
            progress.note(f"stage {stage.name} is finished")
            continue
        progress.note(f"stage {stage.name}")
        settings = _located(stage, path.parent, {each.output: root / each.output for each in stages[:place]})
        treebanks, dev, work = settings.pop("treebanks"), settings.pop("dev"), root / UNFINISHED / stage.name
        options = training_options(settings)
        scores[stage.name] = train(
            treebanks, dev, work, options, resume=True, device=device, workers=workers, progress=progress
        )
        if (owner := stage.settings.get("grammar_of")) in outputs - {stage.output}:
            share_grammar(work, root / owner)
        for other in outputs - {stage.output}:
            if (root / other / MANIFEST).exists():
                outlive_owner(root / other, root / stage.output, work)
        _install(work, root / stage.output, stage.name)
    return scores


def read_stages(path: Path) -> list[Stage]:
    """Read a configuration. What stands above its `[[stages]]` holds for each, and a file without any is one stage."""
    try:
        shared = tomllib.loads(read_text(path, None))
    except tomllib.TOMLDecodeError as error:
        raise FormatError(f"{path} is not TOML: {error}") from error
    tables = shared.pop("stages", [{"name": path.stem}])
    if not (isinstance(tables, list) and tables and all(isinstance(each, dict) for each in tables)):
        raise FormatError(f"{path}: each stage begins with a line [[stages]]")
    stages = [_stage(shared, own, f"{path}, stage {own.get('name', at)}") for at, own in enumerate(tables, 1)]
    if len({stage.name for stage in stages}) < len(stages):
        raise FormatError(f"{path}: two stages have the same name")
    return stages


def _stage(shared: Mapping[str, Any], own: Mapping[str, Any], where: str) -> Stage:
    settings = {name.replace("-", "_"): value for name, value in [*shared.items(), *own.items()]}
    types = SETTINGS | _REQUIRED
    for name, value in settings.items():
        if name not in types:
            hint = "".join(f"; did you mean {each}?" for each in get_close_matches(name, types, 1))
            raise FormatError(f"{where}: there is no option {name}{hint}")
        wanted = types[name]
        if wanted is list and isinstance(value, str):
            settings[name] = value = [value]
        is_right = type(value) is wanted or (wanted is float and type(value) is int)
        if not is_right or (wanted is list and not all(isinstance(each, str) for each in value)):
            kind = {str: "text in quotes", list: "a list of texts", bool: "true or false", int: "a whole number"}
            raise FormatError(f"{where}: {name} must be {kind.get(wanted, 'a number')}, not {value!r}")
    if missing := [name for name in _REQUIRED if name not in settings]:
        raise FormatError(f"{where}: {missing[0]} is missing")
    for name in ("name", "output"):
        if Path(settings[name]).name != settings[name] or settings[name] in ("", ".."):
            raise FormatError(f"{where}: {name} must be a plain name, and not a path")
    try:
        training_options({name: value for name, value in settings.items() if name not in _REQUIRED})
    except UsageError as error:
        raise UsageError(f"{where}: {error}") from error
    return Stage(settings.pop("name"), settings.pop("output"), settings)


def _reached(folder: Path, stages: list[str]) -> str | None:
    """Return which of its `stages` last wrote a model's folder. One that holds any other model is refused."""
    if not (folder / MANIFEST).exists():
        if any(path.suffix in OF_A_MODEL for path in folder.rglob("*")) and not _is_being_installed(folder, stages):
            raise UsageError(f"{folder} holds files that no stage made: move it, or choose another output")
        return None
    stage: str | None = Manifest.load(folder).training.get("stage")
    if stage not in stages:
        raise UsageError(f"{folder} holds a model that no stage here made: move it, or choose another output")
    return stage


def _is_being_installed(folder: Path, stages: list[str]) -> bool:
    return any((folder.parent / UNFINISHED / stage / MANIFEST).exists() for stage in stages)


def _located(stage: Stage, base: Path, models: Mapping[str, Path]) -> dict[str, Any]:
    """Find a stage's files. They are named from the configuration's folder, and `models` by their outputs."""

    def place(written: str) -> Path:
        return base / Path(os.path.expandvars(written)).expanduser()

    def matches(pattern: str) -> list[str]:
        found = sorted(glob(os.path.expandvars(pattern), root_dir=base))  # noqa: PTH207
        return [str(place(each)) for each in found or [pattern]]

    settings = dict(stage.settings)
    for name in settings.keys() & {*PATHS, "treebanks", "dev"}:
        value = settings[name]
        if isinstance(value, list):
            settings[name] = [path for pattern in value for path in matches(pattern)]
        elif name in MODELS:  # A name that is neither may be that of a bundled model.
            settings[name] = models.get(value) or (place(value) if place(value).exists() else value)
        else:
            settings[name] = place(value)
    return settings


def _install(work: Path, folder: Path, stage: str) -> None:
    """Put a finished model in the place of the last stage's. Files that no stage made, such as a model card, stay."""
    files = (path for path in work.rglob("*") if path.is_file() and path.name != MANIFEST)
    made = sorted(path.relative_to(work).as_posix() for path in files)
    earlier = Manifest.load(folder).training.get("files", []) if (folder / MANIFEST).exists() else []
    for name in made:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with replacing(folder / name) as scratch:
            shutil.copyfile(work / name, scratch)
    for path in list(folder.rglob("*")):
        if path.relative_to(folder).as_posix() in set(earlier).difference(made):
            path.unlink()
    manifest = Manifest.load(work)  # It comes last, so that a stage which is stopped here is installed again.
    attrs.evolve(manifest, training={**manifest.training, "stage": stage, "files": made}).save(folder)
    shutil.rmtree(work)
