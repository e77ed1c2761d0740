"""Measuring a grammar on a corpus, and relating its constructions."""

from cxg.corpus import Corpus
from cxg.evaluation import GrammarMeasures
from cxg.grammar import Construction
from cxg.inheritance import inheritance
from grammar_io.extras import require
from hrgkit.cxg.sources import CorpusSource, GrammarSource, load, sentences_of


def evaluate(grammar: GrammarSource, corpus: CorpusSource, *, verify: bool = False) -> GrammarMeasures:
    """Measure how well a grammar compresses a corpus.

    Args:
        grammar: A `.cxg` file, or a grammar.
        corpus: A CoNLL-U file or folder, or sentences.
        verify: Really encode the text, and decode it again.

    Returns:
        The paper's measure and the true code's length, each beside its baselines.
    """
    if verify:
        require("cxg", "constriction")
    return GrammarMeasures.of(load(grammar), Corpus.of(sentences_of(corpus)), verify=verify)


def network(grammar: GrammarSource, corpus: CorpusSource) -> dict[Construction, tuple[Construction, ...]]:
    """Return the nearest parents of each full construction. The corpus says which tag each word usually has."""
    return inheritance(load(grammar), Corpus.of(sentences_of(corpus)))
