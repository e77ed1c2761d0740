"""Models that store no grammar or generator, and use those of a model beside them, their *owner*."""

import shutil
from pathlib import Path

import attrs

from grammar_io.files import file_digest
from grammar_io.npz import save_arrays
from hrg.frameworks import GraphKind
from scorers.neural.manifest import BAGS, COMPLETION, GRAMMAR, PROPERTIES, REALIZER, TABLES, Manifest
from scorers.neural.model import Model
from scorers.training.rule_features import features_under


def share_grammar(folder: Path, owner: Path) -> None:
    """Take from a model what it has in common with `owner`, beside which it must then lie."""
    manifest = Manifest.load(folder)
    [kind] = manifest.graphs
    shares = {"model": owner.name, "grammar": file_digest(owner / kind / GRAMMAR)}
    attrs.evolve(manifest, shares=shares).save(folder)
    for name in _shared_files(folder, kind):
        (folder / name).unlink()
    shutil.rmtree(folder / REALIZER, ignore_errors=True)


def outlive_owner(folder: Path, owner: Path, successor: Path) -> None:
    """Keep a model working when `successor` takes the place of `owner`.

    It takes up the new grammar if its networks can score that, and otherwise gets a copy of the old one.
    """
    model = Model(folder)
    manifest, grammar = model.manifest, successor / model.kind / GRAMMAR
    digest = file_digest(grammar) if grammar.is_file() else None
    if not manifest.shares or manifest.shares["model"] != owner.name or manifest.shares["grammar"] == digest:
        return
    if digest and (bags := features_under(model.vocabulary, Model(successor, model.kind).tables)) is not None:
        save_arrays(folder / model.kind / BAGS, bags._asdict(), compress=True)
        attrs.evolve(manifest, shares={"model": owner.name, "grammar": digest}).save(folder)
        return
    names = _shared_files(model.grammar_folder, model.kind)
    for name in names:
        (folder / name).parent.mkdir(exist_ok=True)
        shutil.copyfile(owner / name, folder / name)
    files = sorted({*manifest.training.get("files", ()), *names})
    attrs.evolve(manifest, shares=None, training={**manifest.training, "files": files}).save(folder)


def _shared_files(folder: Path, kind: GraphKind) -> list[str]:
    """Return the files of a model that another can share, as they are named within its folder."""
    tables = [folder / kind / name for name in (GRAMMAR, TABLES, COMPLETION, PROPERTIES)]
    paths = [*tables, *folder.glob(f"{REALIZER}/*")]
    return [path.relative_to(folder).as_posix() for path in paths if path.is_file()]
