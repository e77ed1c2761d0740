"""What the true code learns: whether its constructions are units, which known items it finds, and what it saves."""

from pathlib import Path

import numpy as np

from benchmarks.cxg_learner.figures import LANGUAGES
from benchmarks.cxg_learner.tables import header, row
from cxg.arrays import group
from cxg.code.lengths import code_lengths
from cxg.corpus import Corpus
from cxg.grammar import Construction, Grammar
from cxg.learning.true_code.dependencies import Units
from cxg.matching import Matcher, Matches
from grammar_io.cxg.reader import parse_query
from hrgkit import cxg

ITEMS = Path(__file__).with_name("english-items.txt")
FOUND = 0.7
"""The F1 at which a construction counts as a query's."""


def units(ud: Path, keep: Path | None = None) -> None:
    """Learn from each of the CoNLL-U folders en, es, fr, de and it under UD, and measure on the held-out tenth.

    Each grammar and its report are written to the folder KEEP.
    """
    header("Language", "Words", "Constructions", "Connected", "Stability", "Held-out words", "Bits", "Class bigram")
    for code, name in LANGUAGES.items():
        learned = cxg.learn(ud / code, cxg.Settings("code"))
        if keep:
            learned.save(keep / f"{code}.cxg")
            learned.write_report(keep / f"{code}.html")
        grammar, held_out = learned.grammar, learned.segments.held_out()
        bits = code_lengths(grammar, held_out, verify=True).bits_per_word()
        sizes = learned.segments.corpus.size, len(grammar.full)
        shares = connected(grammar, held_out), *learned.stability.values()
        row(name, *sizes, *shares, held_out.size, bits["constructions"], bits["class bigram"])


def connected(grammar: Grammar, text: Corpus) -> float:
    """Return the share of the constructions that occur whose constructs are, more often than not, connected."""
    matches = Matcher(grammar).match(text)
    first, order = group(matches.construction, len(grammar.full))
    shares = Units(text).connected(first, matches.start[order], matches.stop[order])
    return float(np.mean(shares[~np.isnan(shares)] > 0.5))


def items(grammar: Path, corpus: Path, queries: Path = ITEMS) -> None:
    """For each query, print the construction whose matches agree best: in their spans, and in the words they cover."""
    loaded, text = cxg.load(grammar), Corpus.of(cxg.read_corpus(corpus))
    lines = queries.read_text(encoding="utf-8").splitlines()
    matches, scores = Matcher(loaded).match(text), []
    header("Query", "Uses", "Same spans", "F1", "Same words", "F1")
    for query in (parse_query(line) for line in lines if line and not line.startswith("#")):
        wanted = Matcher(Grammar(full=(query,))).match(text)
        spans = _best(loaded, _spans(matches), _spans(wanted))
        words = _best(loaded, _words(matches), _words(wanted))
        scores.append((spans[1], words[1]))
        row(query, len(wanted.start), *spans, *words)
    by_spans, by_words = (np.array(scores) >= FOUND).sum(axis=0).tolist()
    row("Found", len(scores), "", by_spans, "", by_words)


def _spans(matches: Matches) -> np.ndarray:
    return np.stack([matches.construction, matches.start.astype(np.int64) << 32 | matches.stop])


def _words(matches: Matches) -> np.ndarray:
    widths = matches.stop - matches.start
    positions = np.arange(widths.sum()) - np.repeat(np.cumsum(widths) - matches.stop, widths)
    keys = np.unique(np.repeat(matches.construction, widths).astype(np.int64) << 32 | positions)
    return np.stack([keys >> 32, keys & 0xFFFFFFFF])


def _best(grammar: Grammar, found: np.ndarray, wanted: np.ndarray) -> tuple[Construction, float]:
    """Each array has a row of constructions, and a row of what they match."""
    sizes = np.bincount(found[0], minlength=len(grammar.full))
    shared = np.bincount(found[0], np.isin(found[1], wanted[1]), len(grammar.full))
    scores = 2 * shared / np.maximum(sizes + wanted.shape[1], 1)
    return grammar.full[scores.argmax()], float(scores.max())
