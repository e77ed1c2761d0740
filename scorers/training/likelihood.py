"""The default objective: the likelihood of the gold brackets, labels, rules, parts and annotations."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from hrg.arrays import Floats, Ints
from scorers.neural import inside_outside
from scorers.neural.inside_outside import LEAF
from scorers.training.adapters import has_bfloat16
from scorers.training.batches import Batch, Brackets, Graphs, Negatives, Presence
from scorers.training.examples import Example
from scorers.training.model import TrainableModel, tensor
from scorers.training.network import Heads

_WEIGHTS = {
    "brackets": 1.0,
    "labels": 1.2,
    "tags": 0.5,
    "rules": 1.2,
    "predicates": 0.24,
    "roles": 1.2,
    "annotations": 0.6,
}
_EXCLUDED = -1e9


def likelihood_losses(model: TrainableModel, batch: Batch, _examples: Sequence[Example]) -> dict[str, Tensor]:
    """Return the weighted terms of a batch's negative log-likelihood."""
    with torch.autocast(model.device.type, torch.bfloat16, has_bfloat16(model.device)):
        posts, brackets = model.encode(batch)
        flat, heads = posts.flatten(0, 1).float(), model.heads
        predicates = instances(heads, flat, batch.graphs)
        terms = {
            "labels": label_loss(heads, flat, batch),
            "tags": tag_loss(model, flat, batch),
            "rules": rule_loss(heads, flat, batch.negatives),
            "predicates": predicate_loss(heads, flat, batch.presence),
            "roles": role_loss(heads, predicates, batch.graphs),
            "annotations": annotation_loss(heads, predicates, batch.graphs),
        }
    terms["brackets"] = bracket_loss(brackets.float(), model.network.spans.leaf_counts, batch.brackets)
    return {name: _WEIGHTS[name] * term for name, term in terms.items()}


def _columns(rows: Ints, like: Tensor) -> tuple[Tensor, ...]:
    return tensor(rows, like).unbind(1)


def _marginals(scores: Floats, lengths: Sequence[int]) -> tuple[float, Floats]:
    """Return the sum of the sentences' log partitions, and each span's probabilities."""
    found = np.zeros_like(scores)

    def fill(numbers: range) -> float:
        total = 0.0
        for number in numbers:
            own = np.s_[number, : lengths[number] + 1, : lengths[number] + 1]
            partition, found[own] = inside_outside.marginals(np.ascontiguousarray(scores[own]))
            total += partition
        return total

    threads = min(torch.get_num_threads(), 4)
    with ThreadPoolExecutor(threads) as pool:
        return sum(pool.map(fill, [range(first, len(lengths), threads) for first in range(threads)])), found


def bracket_loss(scores: Tensor, leaf_weights: Tensor, brackets: Brackets) -> Tensor:
    """Return the trees' negative log-likelihood among all unlabelled trees. Its gradient is marginals less gold."""
    bonuses = torch.zeros_like(scores)
    bonuses[..., LEAF] = _EXCLUDED
    sentences, starts, ends = _columns(brackets.leaves, scores)
    bonuses[sentences, starts, ends, LEAF] = tensor(brackets.leaf_counts, scores) @ leaf_weights
    scores = scores + bonuses
    partition, marginals = _marginals(scores.detach().cpu().numpy(), brackets.lengths)
    expected = (scores * tensor(marginals, scores)).sum()
    return expected - expected.detach() + partition - scores[_columns(brackets.gold, scores)].sum()


def label_loss(heads: Heads, posts: Tensor, batch: Batch) -> Tensor:
    leaves, phrases = heads.label_scores(posts, tensor(batch.leaves.spans, posts), tensor(batch.phrases.spans, posts))
    seen = (tensor(batch.seen_counts, posts) * heads.word_counts).sum(1)
    leaves = leaves.index_put(_columns(batch.seen, posts), seen, accumulate=True)
    return _cross_entropy(leaves, batch.leaves.labels) + _cross_entropy(phrases, batch.phrases.labels)


def tag_loss(model: TrainableModel, posts: Tensor, batch: Batch) -> Tensor:
    """Return the loss of the treebank's own fine labels. Parsing never asks for them, but they teach the encoder."""
    spans = model.heads.span(posts, tensor(np.concatenate([batch.leaves.spans, batch.phrases.spans]), posts))
    return _cross_entropy(model.tagger(spans), np.concatenate([batch.leaves.tags, batch.phrases.tags]))


def rule_loss(heads: Heads, posts: Tensor, negatives: Negatives, margin: float = 0) -> Tensor:
    """Return the loss of the gold rules among their nodes' candidates; with a `margin`, the hinge loss."""
    if not len(negatives.spans):
        return posts.new_zeros(())
    nodes, places, rules, correct = _columns(negatives.candidates, posts)
    vectors = heads.node_vectors(
        posts, *(tensor(array, posts) for array in (negatives.spans, negatives.splits, negatives.labels))
    )
    offsets, features = (tensor(array, posts) for array in negatives.bags)
    bags = functional.embedding_bag(features, heads.features, offsets, mode="sum", include_last_offset=True)
    scores = (bags.index_select(0, rules) * vectors.index_select(0, nodes)).sum(1)
    scores = scores + (tensor(negatives.counts, posts) * heads.rule_counts).sum(1)
    empty = posts.new_full((len(vectors), negatives.most), _EXCLUDED)
    right = empty.index_put((nodes, places), scores.masked_fill(correct == 0, _EXCLUDED))
    every = empty.index_put((nodes, places), scores + margin * (1 - correct))
    return (every.amax(1) - right.amax(1) if margin else every.logsumexp(1) - right.logsumexp(1)).sum()


def instances(heads: Heads, posts: Tensor, graphs: Graphs) -> Tensor:
    """Return a vector for each predicate of the graphs."""
    spans = heads.span(posts, tensor(graphs.spans, posts))
    return heads.instances(spans, tensor(graphs.predicates, posts).clamp(min=0))


def role_loss(heads: Heads, vectors: Tensor, graphs: Graphs) -> Tensor:
    """Ask of each role between each two predicates, right or wrong, whether the gold graph has it.

    So a factor is the log-odds of a whole part, and can be compared between the derivations of different trees.
    """
    scores = heads.role_factors(vectors, tensor(graphs.distances, vectors))
    real = tensor(graphs.predicates, vectors) >= 0
    pairs = real[:, :, None] & real[:, None, :]
    present = scores[_columns(graphs.roles, vectors)].float().sum()
    return (functional.softplus(scores).sum(3).float() * pairs).sum() - present


def predicate_loss(heads: Heads, posts: Tensor, presence: Presence) -> Tensor:
    """Ask of each of the batch's predicates on each of its spans whether the gold graph has it."""
    table = functional.embedding(tensor(presence.predicates, posts), heads.predicate_scores)
    scores = heads.span(posts, tensor(presence.spans, posts)) @ table[:, :-1].T + table[:, -1]
    present = torch.zeros_like(scores).index_put_(_columns(presence.present, posts), scores.new_ones(()))
    return functional.binary_cross_entropy_with_logits(scores, present, reduction="sum")


def annotation_loss(heads: Heads, vectors: Tensor, graphs: Graphs) -> Tensor:
    pointers, properties = heads.annotation_scores(vectors)
    pointers = pointers.masked_fill(tensor(graphs.predicates, vectors)[..., None] < 0, _EXCLUDED)
    return _cross_entropy(pointers, graphs.pointers) + _cross_entropy(
        properties.flatten(0, 1), graphs.properties.ravel()
    )


def _cross_entropy(scores: Tensor, targets: Ints) -> Tensor:
    return functional.cross_entropy(scores, tensor(targets, scores), reduction="sum")
