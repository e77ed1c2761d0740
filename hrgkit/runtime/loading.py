"""Reading and writing `.shrg` files, and putting a parser or a generator together."""

from collections.abc import Callable, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from grammar_io.files import DEFAULT_ENCODING
from grammar_io.shrg import cache
from hrg.compiled.tables import Tables, compile_grammar
from hrg.errors import ModelError, UsageError
from hrg.frameworks import GraphKind, gives
from hrg.grammar import Grammar
from hrg.parsing.decoder import DEFAULT_BEAM
from hrg.parsing.pipeline import Pipeline
from hrg.policy import DecoderName
from hrg.scoring import GraphScorer, Scorer
from hrg.views import view_tables
from hrgkit.options import GeneratorOptions, ParserOptions, find_source
from scorers.choices import ScorerChoice, built_in, is_neural, name_of
from scorers.completion.table import Completion
from scorers.lookup import PluginOptions, find_graph_scorer, find_scorer
from scorers.weighted import QUERIES, Term, WeightedSum

if TYPE_CHECKING:
    from hrg.generation.search.sentences import SentenceSearch
    from scorers.neural.networks import Networks
    from scorers.realizer.scorer import RealizerScorer

_SCORES = ("syntax", "rules", "parts")
"""What a built-in scorer is asked when it is added: its annotations would replace better ones."""


def load_grammar(path: str | PathLike[str], *, encoding: str = DEFAULT_ENCODING) -> Grammar:
    """Read a `.shrg` file, an example grammar by its name, or the default grammar of a model folder.

    `encoding` is the file's. Raises `FormatError` or `GrammarError`, with the line, if the file is no grammar.
    """
    return load_tables(path, encoding).grammar.as_written


def load_tables(path: str | PathLike[str], encoding: str) -> Tables:
    """Return the compiled form of what `load_grammar` reads."""
    source = find_source(path)
    if source.is_dir():
        from scorers.neural.model import Model

        model = Model(source)
        return view_tables(model.tables, model.view)
    return cache.load_tables(source, encoding)


def save_grammar(grammar: Grammar, path: str | PathLike[str]) -> None:
    """Write `grammar` as a `.shrg` file at `path`, gzipped if that is named `*.gz`."""
    cache.save_grammar(grammar, Path(path))


def _with_words(tables: Tables, options: ParserOptions | GeneratorOptions) -> Tables:
    if not options.words:
        return tables
    from hrgkit.runtime.word_lists import with_words

    return with_words(tables, options.words)


class Loaded(NamedTuple):
    """What a parser is made of."""

    pipeline: Pipeline
    networks: "Networks | None"
    """Those of its model, if a scorer runs them."""
    kind: GraphKind | None
    """The kind of graph to give: the grammar's own, or a view of it."""
    completion: Completion | None
    """What completes its MRSs, if its model has learned that."""


def load_pipeline(
    options: ParserOptions, tables: Tables | None = None, say: Callable[[str], None] | None = None
) -> Loaded:
    """Return the pipeline that `options` describe, with what else a parser needs."""
    path, model = find_source(options.source), None
    syntax: ScorerChoice = "count"
    scorer: ScorerChoice = "count"
    if tables is None and (options.source is None or path.is_dir()):
        from scorers.neural.model import Model

        model = Model(path, options.graph, options.device, say, options.host)
        syntax, scorer = "span", model.manifest.scorer
        if is_neural(options.syntax or syntax) or is_neural(options.scorer or scorer):
            model.read_ahead()
        tables = model.tables = _with_words(model.tables, options)
    else:
        tables = _with_words(tables or cache.load_tables(path, options.encoding, say=say), options)
    own = tables.grammar.settings.graph
    if not gives(own, options.graph):
        raise UsageError(f"this grammar makes {own} graphs, not {options.graph}")
    kind = own and (model.view if model else options.graph or own)
    if not len(tables.entries) > 2:  # Those two are for unknown tokens.
        raise UsageError("this grammar has no words, so it parses no text: give it graphs with hrg generate")
    syntax = syntax if options.syntax is None else options.syntax
    scorer = scorer if options.scorer is None else options.scorer
    chosen = [scorer, syntax, *(added.scorer for added in options.add_scorers)]
    rules, trees, *others = _scorers(chosen, options, partial(find_scorer, tables=tables, model=model, kind=kind))
    terms = [
        Term(name_of(added.scorer), other, added.weight, _SCORES if built_in(added.scorer) else QUERIES)
        for added, other in zip(options.add_scorers, others, strict=True)
        if added.weight
    ]
    if terms:
        own_terms = [Term(name_of(syntax), trees, 1, QUERIES[:1]), Term(name_of(scorer), rules, 1, QUERIES[1:])]
        rules = trees = WeightedSum([*own_terms, *terms])
    decoder = options.decoder or _decoder(rules, model.manifest.decoder if model else "beam", options.beam)
    networks = model.networks if model and any(map(is_neural, chosen)) else None
    if options.device == "cuda" and networks is None:
        raise ModelError("cannot use --device cuda: these scorers have no network to run on it")
    width = DEFAULT_BEAM if options.beam is None else options.beam
    return Loaded(Pipeline(tables, trees, rules, decoder, width), networks, kind, model.completion if model else None)


def _decoder(scorer: Scorer, of_model: DecoderName, beam: int | None) -> DecoderName:
    """Return the decoder that a scorer declares or, if it declares none, the model's as far as the scorer allows."""
    is_joint = of_model == "joint" and getattr(scorer, "scores_forests", False)
    declared: DecoderName = getattr(scorer, "decoder", None) or ("joint" if is_joint else "beam")
    return "beam" if declared == "greedy" and beam is not None else declared


def _scorers(chosen: Sequence[ScorerChoice], options: ParserOptions, find: Callable[..., Scorer]) -> list[Scorer]:
    """Make each scorer. The second, for trees, is the first if they are the same or share their networks."""
    arguments = PluginOptions(options.scorer_options or {})
    rules = find(chosen[0], options=arguments)
    is_shared = chosen[0] == chosen[1] or (is_neural(chosen[0]) and is_neural(chosen[1]))
    trees = rules if is_shared else find(chosen[1], options=arguments)
    others = [find(choice, options=arguments) for choice in chosen[2:]]
    arguments.check_used()
    return [rules, trees, *others]


class Generation(NamedTuple):
    """What a generator is made of."""

    grammar: Grammar
    scorer: GraphScorer | None
    """A plug-in."""
    sentence_search: "SentenceSearch | None" = None
    realizer: "RealizerScorer | None" = None
    """Both are there if a model's trained generator is used."""


def load_generation(options: GeneratorOptions, grammar: Grammar | None = None) -> Generation:
    """Return the parts of the generator that `options` describe, or of one for `grammar`."""
    path, choice, trained, tables = find_source(options.source), options.scorer, None, None
    if isinstance(choice, str) and is_neural(choice):
        raise UsageError(f"the scorer {choice} is for parsing: generation takes count, or a plug-in")
    if grammar is None and path.is_dir():
        from scorers.neural.model import Model
        from scorers.realizer.scorer import load_realizer

        model = Model(path)
        model.tables = _with_words(model.tables, options)
        tables = view_tables(model.tables, model.view)
        grammar, trained = (
            tables.grammar,
            None if choice == "count" else load_realizer(model.grammar_folder, model.tables),
        )
    elif grammar is None or options.words:
        tables = _with_words(
            compile_grammar(grammar) if grammar else cache.load_tables(path, options.encoding), options
        )
        grammar = tables.grammar if options.words else tables.grammar.as_written
    arguments, scorer = PluginOptions(options.scorer_options or {}), None
    if choice is not None and choice != "count":
        scorer = find_graph_scorer(choice, tables or compile_grammar(grammar), arguments)
    arguments.check_used()
    return Generation(grammar, scorer, *trained or ())
