"""Opening a model folder. Nothing in one is code or a pickle."""

import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from pathlib import Path

import tokenizers

from grammar_io.files import file_digest, read_text
from grammar_io.npz import Arrays, fits, load_arrays, within
from grammar_io.shrg import cache
from hrg.arrays import Ragged, ints
from hrg.compiled.tables import Tables
from hrg.errors import ModelError, UsageError
from hrg.frameworks import GraphKind, gives
from hrg.parsing.confidence import Calibration
from scorers.completion.table import Completion
from scorers.devices import Device, Host
from scorers.neural.manifest import (
    BAGS,
    COMPLETION,
    GRAMMAR,
    PIECES,
    PROPERTIES,
    TABLES,
    VOCABULARY,
    WEIGHTS,
    Manifest,
    member,
)
from scorers.neural.networks import Networks
from scorers.neural.scorer import Bundle
from scorers.neural.upgrade import upgraded_weights
from scorers.neural.vocabulary import Vocabulary
from scorers.neural.wordpieces import Pieces
from scorers.properties.table import PropertyTable


class Model:
    """One grammar of a model folder, with its networks. Each part is read when it is first used."""

    def __init__(
        self,
        folder: Path,
        kind: GraphKind | None = None,
        device: Device = "auto",
        say: Callable[[str], None] | None = None,
        host: Host | None = None,
    ) -> None:
        """With a `host`, the networks are those that another process has loaded."""
        self._host = host
        self.folder, self.manifest, self._device, self._say = folder, Manifest.load(folder), device, say
        graphs = self.manifest.graphs
        self.view = kind or self.manifest.default_graph or graphs[0]
        """The kind of graph that its parses have."""
        self.kind = self.view if self.view in graphs else graphs[0]
        """The kind that its grammar builds."""
        if not gives(self.kind, self.view):
            raise UsageError(f"the model {folder} was trained for {self.kind} only, not {self.view}")

    def _own(self, name: str) -> Path:
        return member(self.folder, f"{self.kind}/{name}")

    @cached_property
    def grammar_folder(self) -> Path:
        """The model folder that holds the grammar, the completion and the generator: this one, unless it shares."""
        if (shares := self.manifest.shares) is None:
            return self.folder
        owner = self.folder.resolve().parent / shares["model"]
        grammar = owner / self.kind / GRAMMAR
        if not grammar.is_file() or file_digest(grammar) != shares["grammar"]:
            raise ModelError(
                f"{self.folder} needs the model that it was trained with, as {owner}: copy the two together"
            )
        return owner

    def read_ahead(self) -> None:
        """Read the tables and the networks side by side. Much of either is done outside Python."""
        with ThreadPoolExecutor(1) as pool:
            tables = pool.submit(getattr, self, "tables")
            _ = self.networks
            tables.result()

    @cached_property
    def tables(self) -> Tables:
        grammar = member(self.grammar_folder, f"{self.kind}/{GRAMMAR}")
        return cache.load_tables(grammar, shipped=grammar.with_name(TABLES), say=self._say)

    @cached_property
    def completion(self) -> Completion | None:
        """The table that completes its MRSs, if its treebank had any."""
        name = f"{self.kind}/{COMPLETION}"
        return Completion.load(member(self.grammar_folder, name)) if (self.grammar_folder / name).exists() else None

    @cached_property
    def properties(self) -> PropertyTable | None:
        """The table that weighs its properties and gives its constants, if its treebank had any."""
        name = f"{self.kind}/{PROPERTIES}"
        return PropertyTable.load(member(self.grammar_folder, name)) if (self.grammar_folder / name).exists() else None

    @cached_property
    def vocabulary(self) -> Vocabulary:
        path = self._own(VOCABULARY)
        try:
            return Vocabulary(**json.loads(read_text(path)))
        except (ValueError, TypeError, RecursionError) as error:
            raise ModelError(f"{path} is damaged") from error

    @cached_property
    def pieces(self) -> Pieces:
        path = member(self.folder, PIECES)
        text = read_text(path)
        try:
            return Pieces(tokenizers.Tokenizer.from_str(text), self.manifest.opening, self.manifest.closing)
        except Exception as error:  # The library raises the bare class.
            raise ModelError(f"{path} is damaged: {error}") from error

    def shipped_weights(self) -> Arrays:
        """Read the weights that the folder holds, which may be adapters."""
        return _shipped_weights(self.folder)

    @property
    def weights(self) -> Callable[[], Arrays]:
        """A call that reads the weights which the networks run on. It does not keep this model in memory."""
        return partial(_merged_weights, self.folder, self.manifest, self._say)

    @cached_property
    def networks(self) -> Networks:
        if self._host:
            from scorers.neural.sharing import SharedNetworks

            return SharedNetworks(self._host)
        from scorers.neural.runtime import OnnxNetworks

        return OnnxNetworks(self.folder, self.manifest, self.kind, self.weights, self._device, self._say)

    @cached_property
    def bundle(self) -> Bundle:
        tables, vocabulary, arrays = self.tables, self.vocabulary, load_arrays(self._own(BAGS))
        models = tables.listed.models if tables.listed else ()
        if not (
            arrays.keys() == set(Ragged._fields)
            and fits(bags := Ragged(**arrays), len(tables.weights) - len(models))
            and within(bags.values, 0, len(self.networks.array("features")))
            and vocabulary.labels == tuple(map(str, tables.labels))
            and vocabulary.roles == tables.roles
            and {*vocabulary.leaf_labels, *vocabulary.phrase_labels} <= set(vocabulary.labels)
        ):
            raise ModelError(
                f"the networks of {self.folder} do not fit its {self.kind} grammar: "
                "after editing a model's grammar, parse with --grammar"
            )
        if len(models):  # A listed word's rule has the features of the rule that it was made from.
            bags = bags.take(ints([*range(len(bags.offsets) - 1), *models]))
        calibration = Calibration(**self.manifest.calibration) if self.manifest.calibration else None
        return Bundle(
            tables, vocabulary, bags, self.pieces, self.networks, self.manifest.tuning, calibration, self.properties
        )


def _shipped_weights(folder: Path) -> Arrays:
    return upgraded_weights(load_arrays(member(folder, WEIGHTS)))


def _merged_weights(folder: Path, manifest: Manifest, say: Callable[[str], None] | None) -> Arrays:
    if "adapters" not in manifest.encoder:
        return _shipped_weights(folder)
    from scorers.neural.pretrained import Pretrained, load_merged

    try:
        return load_merged(member(folder, WEIGHTS), Pretrained(**manifest.encoder["pretrained"]), say)
    except (LookupError, ValueError, TypeError) as error:
        raise ModelError(f"the files of the model {folder} do not belong together: {error}") from error
