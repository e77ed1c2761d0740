"""A model folder's manifest, and the names of its other files."""

import json
from pathlib import Path
from typing import Any, get_args

import attrs
from attrs.validators import deep_iterable, deep_mapping, ge, in_, instance_of, matches_re, min_len, optional

from grammar_io.files import read_text, write_text
from hrg.errors import ModelError
from hrg.frameworks import GraphKind
from hrg.policy import DecoderName
from scorers.neural.upgrade import upgraded_manifest

VERSION = 3
MANIFEST = "manifest.json"
WEIGHTS, PIECES = "weights.npz", "pieces.json.gz"
GRAMMAR, TABLES, VOCABULARY, BAGS = "grammar.shrg.gz", "tables.npz", "vocabulary.json.gz", "bags.npz"
"""These lie in a folder for each kind of graph."""
COMPLETION = "completion.json.gz"
"""This lies beside a DMRS grammar whose treebank had whole MRSs."""
REALIZER = "realizer"
"""The folder of the generator's files."""
OF_A_MODEL = (".onnx", ".npz", ".gz")
"""The endings of all its files but the manifest."""
PROPERTIES = "properties.npz"
"""This lies beside a grammar whose treebank had properties."""
ENCODER, QUANTISED_ENCODER, PACKED = "encoder", "encoder-int8", "packed"
HEADS = ("labels", "nodes", "factors", "parts", "annotations")

_SHARES: Any = deep_mapping(in_(("model", "grammar")), matches_re(r"\w[\w.-]*"), min_len(2))
_COEFFICIENTS = deep_mapping(
    in_(("predicate", "graph", "reading")),
    deep_mapping(instance_of(str), instance_of((int, float)), instance_of(dict)),
    instance_of(dict),
)


@attrs.frozen
class Tuning:
    """How the networks' scores are weighed and pruned. The defaults were chosen on development data."""

    normalised: bool = True
    """Whether label and rule scores are turned into log-probabilities; not so after max-margin training."""
    least_span: float = 0.02
    """Spans less probable than this get no label scores."""
    label_margin: float = 7.0
    rule_margin: float = 20.0
    """Labels and rules this far below the best are dropped."""
    brackets: float = 1.5
    productions: float = 0.1
    predicates: float = 0.2
    roles: float = 0.35
    repeated_role: float = -20.0
    flaw: float = -20.0
    fallback: float = -6.0
    own_top: float = 1.0
    """The bonus of the derivation's own top."""
    leaves: float = 1.0
    labels: float = 1.0
    rules: float = 1.0
    """The weights of leaves' labels, of phrases' labels and of rules."""
    predicate_bias: float = 0.0
    role_bias: float = 0.0
    """What each predicate and each role adds."""
    invalid: float = -18.0
    """The score of a node that the framework or the SEM-I does not allow."""
    sorts: float = -20.0
    """The score of properties that make an instance of what no quantifier binds, or the reverse."""
    absent_word: float = 2.0
    """The weight of the log-probability that a sense stands without the word that it names, where it does."""
    stranded_word: float = 10.0
    """The same for a word that adds nothing, where no word of its sentence has a sense that names it."""
    needless_guess: float = -6.0
    """The score of an unknown-word predicate that was never seen, for a word that the SEM-I gives a meaning."""
    own_properties: float = 1.0
    """The bonus of the properties that a predicate's own rule usually has."""

    def __attrs_post_init__(self) -> None:
        if not all(isinstance(value, int | float) for value in attrs.astuple(self)):
            raise TypeError("a tuning value is not a number")


@attrs.frozen
class Manifest:
    graphs: list[GraphKind] = attrs.field(validator=[deep_iterable(in_(get_args(GraphKind))), min_len(1)])
    """The kinds that it has a grammar for."""
    encoder: dict[str, Any] = attrs.field(validator=instance_of(dict))
    """What training needs to build the encoder again."""
    opening: int = attrs.field(validator=[instance_of(int), ge(0)])
    closing: int = attrs.field(validator=[instance_of(int), ge(0)])
    """The word pieces around a sentence."""
    networks: dict[str, list[str]] = attrs.field(validator=deep_mapping(instance_of(str), instance_of(list)))
    """The ONNX files hold no weights. This names those that each needs."""
    tuning: Tuning = attrs.field(factory=Tuning)
    scorer: str = attrs.field(default="structured", validator=in_(("count", "embedding", "structured")))
    """Only a built-in name, so that a folder cannot run code."""
    decoder: DecoderName = attrs.field(default="beam", validator=in_(get_args(DecoderName)))
    training: dict[str, Any] = attrs.field(factory=dict)
    """A record of the run, for people."""
    default_graph: GraphKind | None = attrs.field(default=None, validator=optional(in_(get_args(GraphKind))))
    """What it gives unless asked, which may be a view of its grammar; by default the first of `graphs`."""
    calibration: dict[str, dict[str, float]] = attrs.field(factory=dict, validator=_COEFFICIENTS)
    """What turns a joint search into confidences: the coefficients for a `predicate`, a `graph` and a `reading`."""
    cpu_encoder: str = attrs.field(default=PACKED, validator=in_((PACKED, QUANTISED_ENCODER, ENCODER)))
    """What runs the encoder on a CPU: our kernels between int8 products, or one of the networks."""
    shares: dict[str, str] | None = attrs.field(default=None, validator=optional(_SHARES))
    """The `model` beside this one that holds its grammar, completion and generator, and that `grammar`'s hash."""

    def save(self, folder: Path) -> None:
        write_text(folder / MANIFEST, json.dumps({"format": VERSION, **attrs.asdict(self)}, indent=1) + "\n")

    @classmethod
    def load(cls, folder: Path) -> "Manifest":
        if not (folder / MANIFEST).is_file():
            cause = f"it has no {MANIFEST}" if folder.is_dir() else "there is no such folder"
            raise ModelError(f"{folder} is not a finished model: {cause}")
        try:
            fields = json.loads(read_text(member(folder, MANIFEST)))
            if (version := fields.pop("format")) > VERSION:
                raise ModelError(
                    f"{folder} is in model format {version}, but this release reads up to {VERSION}: upgrade hrgkit"
                )
            fields = upgraded_manifest(fields, version)
            return cls(**{**fields, "tuning": Tuning(**fields["tuning"])})
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
            detail = f"it lacks {error}" if isinstance(error, KeyError) else str(error.args[0])[:200]
            raise ModelError(f"{folder / MANIFEST} is damaged: {detail}") from error


def member(folder: Path, name: str) -> Path:
    """Return a file of a model folder, which must be there and must not be a link to somewhere else."""
    path = folder / name
    if not path.is_file():
        raise ModelError(f"the model {folder} is incomplete: it has no {name}")
    if not path.resolve().is_relative_to(folder.resolve()):
        raise ModelError(f"{path} is a link that leaves the model folder: put the file itself there")
    return path
