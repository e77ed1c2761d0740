"""From a sentence to its graph. What only some calls need is imported by them, so that a plain parse starts sooner."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, NamedTuple

import attrs

from grammar_io.files import DEFAULT_ENCODING
from hrg.compiled.tables import compile_grammar
from hrg.errors import HrgError, UsageError
from hrg.forest.packed import BUDGET
from hrg.frameworks import GraphKind
from hrg.grammar import Grammar
from hrg.parsing.discriminants import Discriminant
from hrg.parsing.pipeline import Pipeline
from hrg.policy import DecoderName
from hrg.views import view_grammar
from hrgkit.batches import BatchParser, Constraints, Tokenized
from hrgkit.options import ParserOptions, Words, find_source
from hrgkit.responses import Processor
from hrgkit.results import Parse, Ranking
from hrgkit.runtime.batching import batch_size, batched
from hrgkit.runtime.loading import load_pipeline
from hrgkit.runtime.precompiling import plan_compiling
from scorers.choices import AddedChoices, ScorerChoice, added_scorers
from scorers.completion.table import Completion
from scorers.devices import CUDA, Device

if TYPE_CHECKING:
    from scorers.neural.networks import Networks


class _Origin(NamedTuple):
    """What a parser was loaded from."""

    key: bytes
    """Tells its copies from other parsers."""
    options: ParserOptions
    grammar: Grammar | None


class Parser(Processor):
    """A grammar with its scorers and decoder. Make one with `Parser.load`."""

    task = "parse"

    def __init__(
        self,
        pipeline: Pipeline,
        networks: "Networks | None" = None,
        kind: GraphKind | None = None,
        completion: Completion | None = None,
    ) -> None:
        self.pipeline = pipeline
        self._networks = networks
        self._kind = kind or pipeline.tables.grammar.settings.graph
        self.batches = BatchParser(pipeline, self._kind, completion)
        """What the package's own streams call. It is not public."""
        self._origin: _Origin | None = None

    @classmethod
    def load(
        cls,
        source: str | PathLike[str] | Grammar | None = None,
        *,
        graph: GraphKind | None = None,
        syntax: "ScorerChoice | None" = None,
        scorer: "ScorerChoice | None" = None,
        decoder: DecoderName | None = None,
        beam: int | None = None,
        device: Device = "auto",
        encoding: str = DEFAULT_ENCODING,
        add_scorers: "AddedChoices | None" = None,
        scorer_options: Mapping[str, object] | None = None,
        words: Words = None,
    ) -> "Parser":
        """Load a parser. What is left out is chosen by the grammar or model.

        Args:
            source: A `.shrg` file, a model folder or a `Grammar`; by default the bundled English model.
            graph: The kind of `Parse.graph`, `"eds"` or `"dmrs"`. A DMRS grammar gives both.
            syntax: Who scores trees: `"count"`, `"span"` or a plug-in.
            scorer: Who scores rules: `"count"`, `"embedding"`, `"structured"` or a plug-in. A plug-in may be a
                name, a class or an instance.
            decoder: How rules are chosen.
            beam: The width of the beam.
            device: Where the encoder runs.
            encoding: That of a grammar file.
            add_scorers: Scorers whose scores are added to those: a list, or a mapping from each to its weight.
            scorer_options: Keyword arguments for the plug-ins that take them.
            words: A table of further words, or pairs of a form and a predicate. A warning names each unusable row.

        Raises:
            UsageError: The arguments do not fit together.
            ModelError: The model, a scorer or the device cannot be used.
        """
        path, grammar = (None, source) if isinstance(source, Grammar) else (source, None)
        added = added_scorers(add_scorers)
        options = ParserOptions(
            path, graph, syntax, scorer, decoder, beam, device, encoding, added, scorer_options, words=words
        )
        return cls.from_options(options, grammar=grammar)

    @classmethod
    def from_options(
        cls, options: ParserOptions, say: Callable[[str], None] | None = None, grammar: Grammar | None = None
    ) -> "Parser":
        """Load the parser that `options` describe, or one for `grammar`. `say` hears of any slow compiling."""
        if options.source:
            options = attrs.evolve(options, source=find_source(options.source))
        parser = cls(*load_pipeline(options, None if grammar is None else compile_grammar(grammar), say))
        options = attrs.evolve(options, source=options.source and options.source.absolute())
        parser._origin = _Origin(os.urandom(16), options, grammar)
        plan_compiling(is_hand_written=not (options.has_plugin or parser.pipeline.tables.grammar.settings.recipe))
        parser.name = "" if grammar else options.name
        return parser

    def __reduce__(self) -> tuple[Callable[..., "Parser"], tuple[object, ...]]:
        """A parser is pickled as the way to load it."""
        if self._origin is None:
            raise TypeError("only a parser from Parser.load can be pickled")
        return _load_again, (type(self), self._origin)

    @property
    def provider(self) -> str | None:
        """The ONNX Runtime provider that runs the encoder, if there is one."""
        return self._networks.provider if self._networks else None

    @cached_property
    def grammar(self) -> Grammar:
        """The grammar whose derivations the parser finds."""
        return view_grammar(self.pipeline.tables.grammar.as_written, self._kind)

    def parse(
        self, text: str | Sequence[str], *, tokenized: bool = False, require: Constraints = (), forbid: Constraints = ()
    ) -> Parse:
        """Return the best analysis of one sentence. With `tokenized`, the text is split at spaces only.

        A list of words is taken as tokenized, and offsets count the words joined by spaces.
        `require` and `forbid` list constraints, such as `<8:34>`, `_see_v_*<2:5>` and `ARG1(<16:20>, <12:15>)`.

        Raises:
            NoParseError: It has no analysis, or none that obeys the constraints.
            LimitError: It is too long.
            UsageError: A constraint is malformed, or does not fit the text.
        """
        return self.nbest(text, 1, tokenized=tokenized, require=require, forbid=forbid)[0]

    def parse_all(self, texts: Iterable[str | Sequence[str]], *, tokenized: bool = False) -> Iterator[Parse | HrgError]:
        """Yield each sentence's best analysis or, in its place, the error that `parse` would raise."""
        if isinstance(texts, str):
            raise UsageError("parse_all takes several sentences: use parse for one")
        for batch in batched(texts, batch_size(cuda=self.provider == CUDA)):
            yield from self.batches.parse([self.batches.tokenize(text, tokenized=tokenized) for text in batch])

    def kbest(self, text: str | Sequence[str], k: int, *, tokenized: bool = False, budget: int = BUDGET) -> Ranking:
        """Return at most `k` derivations, the first of them that of `parse`, and how many there are.

        Raises as `parse` does, and `LimitError` after `budget` steps of search.
        """
        return self.batches.kbest(self._tokenized(text, tokenized), k, budget)[0]

    def nbest(
        self,
        text: str | Sequence[str],
        n: int,
        *,
        tokenized: bool = False,
        budget: int = BUDGET,
        require: Constraints = (),
        forbid: Constraints = (),
    ) -> list[Parse]:
        """Return at most `n` parses that differ in meaning. The first is that of `parse`, with the same constraints.

        Raises as `kbest` does.
        """
        sentence = self._tokenized(text, tokenized)
        if require or forbid:
            return self.batches.obeying(sentence, require, forbid, n, budget)
        [found] = self.batches.nbest([sentence], n, budget)
        if isinstance(found, HrgError):
            raise found
        return found

    def discriminants(
        self, text: str | Sequence[str], *, tokenized: bool = False, require: Constraints = (), forbid: Constraints = ()
    ) -> list[Discriminant]:
        """Return the constraints that divide the readings which obey `require` and `forbid`, with their probabilities.

        Those that divide them most evenly come first. Raises as `parse` does.
        """
        return self.batches.discriminants(self._tokenized(text, tokenized), require, forbid)

    def _tokenized(self, text: str | Sequence[str], tokenized: bool) -> Tokenized:
        if isinstance(sentence := self.batches.tokenize(text, tokenized=tokenized), HrgError):
            raise sentence
        return sentence

    def _results(self, datum: str, n: int) -> list[Parse]:
        return self.nbest(datum, n)


_in_worker: "dict[bytes, Parser]" = {}


def _load_again(kind: type[Parser], origin: _Origin) -> Parser:
    """A pool sends its function with every task, so a pool's process keeps the last parser that it was sent."""
    from multiprocessing import parent_process

    parser = _in_worker.get(origin.key) or kind.from_options(origin.options, grammar=origin.grammar)
    if parent_process():
        _in_worker.clear()
        _in_worker[origin.key] = parser
    return parser
