"""Semantic domains: clusters of distributionally similar words (section 2)."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from math import ceil

import numpy as np

from cxg.arrays import Floats
from cxg.corpus import BARRIERS, GAP, TAG_IDS, TAGS, Corpus, commonest

MIN_FREQUENCY = 5
"""How often a word must occur to have a vector trained for it."""

DIMENSIONS = 100
_WINDOW = 2
_SMOOTHING = 0.75
"""The power of the contexts' frequencies, as in skip-gram's negative sampling."""
WORDS_PER_DOMAIN = 3
"""A small vocabulary gets fewer domains, so that they have at least this many words on average."""

TRAINING_WORDS = 2_000_000
"""A corpus is read again and again, 3 to 20 times, until about this many words have been seen."""
CONTENT_TAGS = ("NOUN", "PROPN", "VERB", "ADJ", "ADV", "NUM")
_NAMING_WORDS = 3
_RARITY = 0.04
"""How much less typical a word counts as, for each nat of its rank by frequency."""


def common_words(corpus: Corpus, floor: int = 1) -> list[str]:
    """Return the words that can belong to a domain, most frequent first."""
    usable = ~np.isin(corpus.tags, [GAP, *(TAG_IDS[tag] for tag in BARRIERS)])
    counts = np.bincount(corpus.words[usable], minlength=len(corpus.vocabulary))
    return [corpus.vocabulary[word] for word in np.argsort(-counts, kind="stable") if counts[word] >= floor]


def train_vectors(corpus: Corpus, seed: int) -> dict[str, Floats]:
    """Return skip-gram vectors, most frequent word first. One thread trains them, so that they repeat."""
    from gensim.models import Word2Vec

    words = common_words(corpus, MIN_FREQUENCY)
    if not words:
        return {}
    epochs = min(max(round(TRAINING_WORDS / corpus.size), 3), 20)
    model = Word2Vec(
        _Text(corpus),
        sg=1,
        vector_size=DIMENSIONS,
        window=_WINDOW,
        min_count=MIN_FREQUENCY,
        epochs=epochs,
        workers=1,
        seed=seed,
    )
    return {word: model.wv[word] for word in words}


def count_vectors(corpus: Corpus, seed: int) -> dict[str, Floats]:
    """Return vectors like those of `train_vectors`, by the SVD of the words' positive PMI with their neighbours."""
    from scipy.sparse import coo_matrix
    from sklearn.utils.extmath import randomized_svd
    from threadpoolctl import threadpool_limits

    words, size = common_words(corpus, MIN_FREQUENCY), len(corpus.vocabulary)
    if not words:
        return {}
    sentences, pairs = np.cumsum(corpus.words == GAP), []
    for distance in range(1, _WINDOW + 1):
        before, after = corpus.words[:-distance], corpus.words[distance:]
        kept = (sentences[:-distance] == sentences[distance:]) & (before != GAP)
        pairs += [(before[kept], after[kept]), (after[kept], before[kept])]
    rows, columns = np.concatenate(pairs, axis=1)
    table = coo_matrix((np.ones(len(rows)), (rows, columns)), (size, size))
    table.sum_duplicates()
    totals = np.bincount(rows, minlength=size)
    contexts = totals**_SMOOTHING / max((totals**_SMOOTHING).sum(), 1)
    table.data = np.maximum(np.log(table.data / totals[table.row] / contexts[table.col]), 0)
    numbers = {word: number for number, word in enumerate(corpus.vocabulary)}
    with threadpool_limits(1):
        vectors, values, _ = randomized_svd(table.tocsr()[[numbers[w] for w in words]], DIMENSIONS, random_state=seed)
    return dict(zip(words, vectors * np.sqrt(values), strict=True))


def numbered_domains(vectors: Mapping[str, Floats], _corpus: Corpus, domains: int, seed: int) -> dict[str, str]:
    """Return the paper's domain for each word. Domains are numbered as they first occur."""
    labels = _cluster(_directions(vectors.values()), domains, seed)
    names = {label: str(number) for number, label in enumerate(dict.fromkeys(labels), 1)}
    return {word: names[label] for word, label in zip(vectors, labels, strict=False)}


def content_domains(vectors: Mapping[str, Floats], corpus: Corpus, domains: int, seed: int) -> dict[str, str]:
    """Return a domain for each content word. Its words share their usual tag, and the most typical ones name it."""
    usual = commonest(corpus.words, corpus.tags, len(corpus.vocabulary)).tolist()
    tags = {word: TAGS[tag] for word, tag in zip(corpus.vocabulary, usual, strict=True)}
    words = [word for word in vectors if tags[word] in CONTENT_TAGS]
    found: dict[str, str] = {}
    for tag in CONTENT_TAGS:
        own = [word for word in words if tags[word] == tag]
        directions = _directions(vectors[word] for word in own)
        labels = np.array(_cluster(directions, ceil(domains * len(own) / max(len(words), 1) - 0.5), seed))
        for label in np.unique(labels):
            places = np.flatnonzero(labels == label)
            typicality = directions[places] @ directions[places].mean(axis=0) - _RARITY * np.log1p(places)
            ranked = (own[place] for place in places[np.argsort(-typicality, kind="stable")])
            name = "-".join(islice(filter(str.isalnum, ranked), _NAMING_WORDS)) or f"{tag.lower()}.{label + 1}"
            found |= dict.fromkeys((own[place] for place in places), name)
    return {word: found[word] for word in words if word in found}


def _directions(vectors: Iterable[Floats]) -> Floats:
    rows = list(vectors)
    if not rows:
        return np.empty((0, 0))
    from sklearn.preprocessing import normalize

    directions: Floats = normalize(np.stack(rows))
    return directions


def _cluster(directions: Floats, domains: int, seed: int) -> list[int]:
    """Return each row's cluster by k-means, or nothing if there are too few rows for one."""
    count = min(domains, len(directions) // WORDS_PER_DOMAIN)
    if not count:
        return []
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1), warnings.catch_warnings():  # Threads would add up in a varying order.
        warnings.simplefilter("ignore", ConvergenceWarning)  # Equal vectors only mean fewer domains.
        return list(map(int, KMeans(count, n_init=3, random_state=seed).fit_predict(directions)))


class _Text:
    """A corpus as gensim wants it: lists of words, to be read many times."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus

    def __iter__(self) -> Iterator[Sequence[str]]:
        return (sentence.forms for sentence in self._corpus)
