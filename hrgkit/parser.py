"""From a sentence to its graph."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from os import PathLike
from typing import Any

import attrs

from grammar_io import cache, graphs, mrs, semantics
from grammar_io.files import DEFAULT_ENCODING
from grammar_io.formats import DEFAULT_FORMATS, Format, kind_for
from grammar_io.graphs.records import GraphRecord, fallback_spans
from grammar_io.lines import LONGEST_LINE
from hrg.decoders import DEFAULT_BEAM
from hrg.derivation import Derivation
from hrg.engine import Engine, Reading
from hrg.errors import HrgError, LimitError, ModelError, UsageError
from hrg.grammar import Grammar, GraphKind
from hrg.hypergraph import AlignedGraph, Span
from hrg.tables import Tables, compile_grammar
from hrg.tokens import Token
from hrgkit.batching import batched
from hrgkit.options import DecoderName, Device, ParserOptions, find_source
from scorers.lookup import NEURAL, find_scorer

_BATCH = 128


@attrs.frozen(repr=False)
class Parse:
    """One analysis of a sentence. Spans are character offsets into `text`."""

    text: str
    tokens: tuple[Token, ...]
    derivation: Derivation
    graph: AlignedGraph
    score: float
    kind: GraphKind | None = None

    def __repr__(self) -> str:
        return f"<Parse of {self.text!r}, score {self.score:.2f}>"

    @property
    def fallback(self) -> list[Span]:
        """The spans that were built without a rule of the grammar."""
        return fallback_spans(self.derivation, self.tokens)

    def eds(self) -> Any:
        """Return a PyDelphin EDS."""
        check_format(self.kind, "eds")
        return semantics.to_eds(self.graph, self.text)

    def dmrs(self) -> Any:
        """Return a PyDelphin DMRS."""
        check_format(self.kind, "simpledmrs")
        return semantics.to_dmrs(self.graph, self.text)

    def mrs(self) -> Any:
        """Return a PyDelphin MRS, made from the DMRS."""
        check_format(self.kind, "simplemrs")
        return mrs.to_mrs(self.graph, self.text)

    def format(self, name: Format | None = None) -> str:
        """Return the text that `hrg parse --format NAME` gives."""
        name = name or DEFAULT_FORMATS[self.kind]
        check_format(self.kind, name)
        record = GraphRecord(self.graph, self.text, score=self.score, derivation=self.derivation, tokens=self.tokens)
        return graphs.dumps(record, name)


def check_format(kind: GraphKind | None, name: Format) -> None:
    """Neither kind of graph can be made from the other."""
    if kind and (needed := kind_for(name)) not in (None, kind):
        raise UsageError(
            f"{name} needs {str(needed).upper()} graphs, but this parser makes {kind.upper()}: "
            f'load a model or extract a grammar with graph="{needed}" (--graph {needed})'
        )


class Parser:
    """A grammar with its scorers and decoder. Make one with `Parser.load`."""

    def __init__(self, engine: Engine, provider: str | None = None) -> None:
        self._engine = engine
        self.provider = provider
        """The ONNX Runtime provider that runs the encoder, if there is one."""

    @classmethod
    def load(
        cls,
        source: str | PathLike[str] | Grammar | None = None,
        *,
        graph: GraphKind | None = None,
        syntax: str | None = None,
        scorer: str | None = None,
        decoder: DecoderName | None = None,
        beam: int | None = None,
        device: Device = "auto",
        encoding: str = DEFAULT_ENCODING,
    ) -> "Parser":
        """Load a `.shrg` file, a model folder, a `Grammar` or, by default, the bundled English model."""
        path = None if isinstance(source, Grammar) else source
        options = ParserOptions(path, graph, syntax, scorer, decoder, beam, device, encoding)
        return cls(*build_engine(options, compile_grammar(source) if isinstance(source, Grammar) else None))

    @property
    def grammar(self) -> Grammar:
        return self._engine.tables.grammar

    def parse(self, text: str, *, tokenized: bool = False) -> Parse:
        """Return the best analysis of one sentence, or raise `NoParseError` or `LimitError`."""
        result = next(self.parse_all([text], tokenized=tokenized))
        if isinstance(result, HrgError):
            raise result
        return result

    def parse_all(self, texts: Iterable[str], *, tokenized: bool = False) -> Iterator[Parse | HrgError]:
        """Yield each sentence's best analysis or, in its place, the error that says why it has none."""
        if isinstance(texts, str):
            raise UsageError("parse_all takes several sentences: use parse for one")
        for batch in batched(texts, _BATCH):
            sentences = [tokenize(self._engine, text, tokenized=tokenized) for text in batch]
            for text, tokens, found in zip(batch, sentences, readings(self._engine, sentences), strict=True):
                if isinstance(found, HrgError):
                    yield found
                elif not isinstance(tokens, HrgError):
                    yield Parse(text, tokens, found.derivation, found.graph, found.score, self.grammar.settings.graph)


def tokenize(engine: Engine, text: str, *, tokenized: bool = False) -> tuple[Token, ...] | HrgError:
    if len(text) > LONGEST_LINE:
        return LimitError(f"the line is past the limit of {LONGEST_LINE:,} characters")
    try:
        return engine.tables.grammar.settings.tokenizer(text, tokenized=tokenized)
    except LimitError as error:
        return error


def readings(
    engine: Engine, sentences: Sequence[tuple[Token, ...] | HrgError], trees: Sequence[Derivation] | None = None
) -> list[Reading | HrgError]:
    """Parse a batch in which errors keep their places. `trees` has one for each of the others."""
    found = iter(engine.parse([tokens for tokens in sentences if not isinstance(tokens, HrgError)], trees))
    return [tokens if isinstance(tokens, HrgError) else next(found) for tokens in sentences]


def build_engine(
    options: ParserOptions, tables: Tables | None = None, say: Callable[[str], None] | None = None
) -> tuple[Engine, str | None]:
    """Return the engine that `options` describe, and the provider that runs its encoder."""
    path, model = find_source(options.source), None
    syntax, scorer, decoder = "count", "count", "greedy"
    if tables is None and (options.source is None or path.is_dir()):
        from scorers.neural.folder import Model

        model = Model(path, options.graph, options.device, say)
        tables, syntax, scorer, decoder = model.tables, "span", model.manifest.scorer, model.manifest.decoder
    tables = tables or cache.load_tables(path, options.encoding, say=say)
    if options.graph and tables.grammar.settings.graph not in (None, options.graph):
        raise UsageError(f"this grammar makes {tables.grammar.settings.graph} graphs, not {options.graph}")
    if not len(tables.entries) > 2:  # Those two are for unknown tokens.
        raise UsageError("this grammar has no words, so it parses no text: give it graphs with hrg generate")
    syntax, scorer = options.syntax or syntax, options.scorer or scorer
    if options.decoder or options.beam is not None or scorer == "structured":
        decoder = options.decoder or "beam"
    elif scorer in ("count", "embedding"):
        decoder = "greedy"
    rules = find_scorer(scorer, tables, model)
    trees = rules if syntax == scorer or {syntax, scorer} <= {*NEURAL} else find_scorer(syntax, tables, model)
    provider = model.networks.provider if model and {syntax, scorer} & {*NEURAL} else None
    if options.device == "cuda" and provider is None:
        raise ModelError("cannot use --device cuda: these scorers have no network to run on it")
    width = DEFAULT_BEAM if options.beam is None else options.beam
    return Engine(tables, trees, rules, "beam" if decoder == "beam" else "greedy", width), provider
