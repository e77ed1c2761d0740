"""The networks (§4.1, §4.2): one encoder and span model, and the heads of one grammar.

A *post*, or fencepost, is the gap before, between or after tokens. Heads see the posts of a whole batch as one flat
list, and a span as the numbers of its two posts in that list.
"""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

from scorers.neural.features import DISTANCES, RULE_COUNT_FEATURES, WORD_COUNT_FEATURES
from scorers.neural.vocabulary import Vocabulary
from scorers.training.encoders import BiLstm, Encoder, SharedDropout

_SPAN, _BRACKET, _RULE, _NODE, _ARC, _ROLE = 384, 96, 128, 256, 128, 24
_PAPER_SPAN = 250
_WIDTHS = 24
_WORD_DROPOUT = 0.5
"""As a share of the rate of dropout."""
_COUNT_WEIGHTS = (0.7, 2.0, 0.6, 0.8, 1.5, 0.5, 1.0, 1.0, 0.3, -0.3)
"""Of a rule's first count features, before training; the others start at 0."""
_LABEL_WEIGHTS = (1.6, 0.6, 0.6)
"""The same, for a word's labels."""
_UNLIKELY = -6.0
"""The log-odds of any predicate or role before training."""


def _table(rows: int, width: int, spread: float = 0.02) -> nn.Parameter:
    return nn.Parameter(torch.randn(rows, width) * spread)


def _padded(weights: tuple[float, ...], size: int) -> Tensor:
    return functional.pad(torch.tensor(weights), (0, size - len(weights)))


class Spans(nn.Module):
    """The encoder, and the first layer of the span networks, applied once a post and subtracted for each span."""

    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.encoder, self.dropout = encoder, SharedDropout(0.0)
        self.minus = isinstance(encoder, BiLstm)
        self.size = _PAPER_SPAN if self.minus else _SPAN
        inputs = encoder.size if self.minus else 2 * encoder.size
        self.closing = nn.Linear(inputs, self.size + 2 * _BRACKET)
        self.opening = None if self.minus else nn.Linear(inputs, self.size + 2 * _BRACKET, bias=False)
        self.splitting = nn.Linear(inputs, _RULE, bias=False)
        self.widths = _table(_WIDTHS, _BRACKET)
        self.bracket = nn.Linear(_BRACKET, 2)
        self.leaf_counts = nn.Parameter(torch.tensor([2.0, 0.5, 0.0]))

    def forward(self, pieces: Tensor, mask: Tensor, ends: Tensor) -> tuple[Tensor, Tensor]:
        """Return `[B, N, *]` vectors for the posts, and `[B, N, N, 2]` scores for each span as a phrase and a leaf."""
        states = self.dropout(self.encoder(pieces, mask)).flatten(0, 1)
        tokens = (functional.embedding(ends[..., 0], states) + functional.embedding(ends[..., 1], states)) / 2
        if self.opening is None:
            half = self.encoder.size // 2
            posts = torch.cat([tokens[:, :-1, :half], -tokens[:, 1:, half:]], -1)
            closing = self.closing(posts)
            opening = closing - self.closing.bias
        else:  # A transformer's states have no direction, so the two ends of a span get projections of their own.
            posts = torch.cat([tokens[:, :-1], tokens[:, 1:]], -1)
            closing, opening = self.closing(posts), self.opening(posts)
        sizes = [self.size, _BRACKET, _BRACKET]
        (opens, starts, left), (closes, stops, right) = opening.split(sizes, -1), closing.split(sizes, -1)
        places = torch.ones_like(ends[0, 1:, 0]).cumsum(0)
        widths = functional.embedding((places[None] - places[:, None]).clamp(0, _WIDTHS - 1), self.widths.to(stops))
        brackets = self.bracket(functional.relu(stops[:, None] - starts[:, :, None] + widths))
        if not self.minus:
            brackets = brackets + (left @ right.transpose(1, 2))[..., None] / _BRACKET**0.5
        return torch.cat([opens, closes, self.splitting(posts)], -1), brackets


class Heads(nn.Module):
    """Labels, rules, parts and annotations for one grammar."""

    ROWS: Mapping[str, str] = {
        "leaf_labels": "leaf_labels", "leaf_bias": "leaf_labels",
        "phrase_labels": "phrase_labels", "phrase_bias": "phrase_labels",
        "contexts": "labels", "features": "features", "predicates": "predicates", "predicate_scores": "predicates",
        "role_heads": "roles", "role_distances": "roles", "properties": "properties", "property_bias": "properties",
    }  # fmt: skip
    """The parameters whose rows are named, and the field of `Vocabulary` that names them."""

    def __init__(self, vocabulary: Vocabulary, size: int) -> None:
        super().__init__()
        self.size = size
        self.leaf_labels = _table(len(vocabulary.leaf_labels), size)
        self.leaf_bias = nn.Parameter(torch.zeros(len(vocabulary.leaf_labels)))
        self.phrase_labels = _table(len(vocabulary.phrase_labels), size)
        self.phrase_bias = nn.Parameter(torch.zeros(len(vocabulary.phrase_labels)))
        self.word_counts = nn.Parameter(_padded(_LABEL_WEIGHTS, WORD_COUNT_FEATURES))

        self.node = nn.Linear(size, 2 * _RULE)
        self.split = nn.Linear(_RULE, 2 * _RULE, bias=False)
        self.contexts = _table(len(vocabulary.labels), 6 * _RULE)
        self.rule = nn.Linear(2 * _RULE, _RULE)
        self.features = _table(len(vocabulary.features), _RULE, 0.01)
        self.rule_counts = nn.Parameter(_padded(_COUNT_WEIGHTS, RULE_COUNT_FEATURES))

        self.predicate_scores = _table(len(vocabulary.predicates), size + 1)
        self.predicate_scores.data[:, -1] = _UNLIKELY
        self.predicates = _table(len(vocabulary.predicates), _NODE, 0.1)
        self.instance = nn.Linear(size, _NODE)
        self.arcs = nn.Linear(_NODE, 2 * _ARC + _ROLE)
        self.role_heads = _table(len(vocabulary.roles), _NODE * _ROLE)
        self.role_distances = nn.Parameter(torch.full((len(vocabulary.roles), DISTANCES), _UNLIKELY))
        self.pointers = nn.Linear(_NODE, 2)
        self.properties = _table(len(vocabulary.properties), _NODE)
        self.property_bias = nn.Parameter(torch.zeros(len(vocabulary.properties)))

    def forget_priors(self) -> None:
        """Start as the paper does: with no word counts in a label's score, and with factors that are no log-odds."""
        self.word_counts.requires_grad_(False).zero_()
        self.predicate_scores.data[:, -1] = 0
        self.role_distances.data.zero_()

    def span(self, posts: Tensor, spans: Tensor) -> Tensor:
        """`s[i, j]`, after the hidden layer."""
        opens, closes = posts[:, : self.size], posts[:, self.size : 2 * self.size]
        return functional.relu(functional.embedding(spans[..., 1], closes) - functional.embedding(spans[..., 0], opens))

    def label_scores(self, posts: Tensor, leaves: Tensor, phrases: Tensor) -> tuple[Tensor, Tensor]:
        return (
            self.span(posts, leaves) @ self.leaf_labels.T + self.leaf_bias,
            self.span(posts, phrases) @ self.phrase_labels.T + self.phrase_bias,
        )

    def node_vectors(self, posts: Tensor, spans: Tensor, splits: Tensor, labels: Tensor) -> Tensor:
        """What a rule's bag is scored against. `labels` is `[N, 3]`, for a node and its children; -1 is none."""
        places = 3 * labels.clamp(min=0) + torch.arange(3, device=labels.device)
        contexts = functional.embedding(places, self.contexts.view(-1, 2 * _RULE)) * (labels >= 0)[..., None]
        split = functional.embedding(splits.clamp(min=0), posts[:, 2 * self.size :]) * (splits >= 0)[:, None]
        vectors: Tensor = self.rule(
            functional.relu(self.node(self.span(posts, spans)) + self.split(split) + contexts.sum(1))
        )
        return vectors

    def predicate_factors(self, spans: Tensor, predicates: Tensor) -> Tensor:
        rows = functional.embedding(predicates, self.predicate_scores)
        return (rows[..., :-1] * spans).sum(-1) + rows[..., -1]

    def instances(self, spans: Tensor, predicates: Tensor) -> Tensor:
        """A vector for each predicate on its span."""
        return functional.relu(self.instance(spans) + functional.embedding(predicates, self.predicates))

    def role_vectors(self, instances: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Return each predicate as the head and the dependent of any edge, and as each role's source and target."""
        heads, dependents, targets = self.arcs(instances).split([_ARC, _ARC, _ROLE], -1)
        return heads / _ARC**0.25, dependents, instances @ self.role_heads.view(-1, _NODE).T, targets

    def role_factors(self, instances: Tensor, distances: Tensor) -> Tensor:
        """`[B, M, M, R]`, from `[B, M, *]`: whether an edge joins two predicates, plus whether it has each role."""
        heads, dependents, sources, targets = self.role_vectors(instances)
        labelled = sources.reshape(instances.shape[0], -1, _ROLE) @ targets.transpose(1, 2)
        labelled = labelled.reshape(instances.shape[0], instances.shape[1], len(self.role_heads), -1)
        joined = heads @ dependents.transpose(1, 2)
        scores: Tensor = labelled.transpose(2, 3) + joined[..., None]
        if self.training:  # A product's gradient is far quicker than that of a million look-ups in 32 rows.
            is_at = distances[..., None] == torch.arange(DISTANCES, device=distances.device)
            return scores + is_at.float() @ self.role_distances.T
        return scores + functional.embedding(distances, self.role_distances.T)

    def annotation_scores(self, instances: Tensor) -> tuple[Tensor, Tensor]:
        """Each predicate as the top and the index, and with each set of properties."""
        return self.pointers(instances), instances @ self.properties.T + self.property_bias

    def parts(self, posts: Tensor, spans: Tensor, predicates: Tensor, distances: Tensor) -> tuple[Tensor, Tensor]:
        vectors = self.span(posts, spans)
        roles = self.role_factors(self.instances(vectors, predicates)[None], distances[None])
        return self.predicate_factors(vectors, predicates), roles[0]

    def factors(self, posts: Tensor, spans: Tensor, predicates: Tensor) -> tuple[Tensor, ...]:
        """Return each predicate's own score and its `role_vectors`, from which a decoder scores the roles it meets."""
        vectors = self.span(posts, spans)
        heads, dependents, sources, targets = self.role_vectors(self.instances(vectors, predicates))
        sources = sources.reshape(-1, len(self.role_heads), _ROLE)
        return self.predicate_factors(vectors, predicates), heads, dependents, sources, targets

    def annotations(self, posts: Tensor, spans: Tensor, predicates: Tensor) -> tuple[Tensor, Tensor]:
        return self.annotation_scores(self.instances(self.span(posts, spans), predicates))


class Network(nn.Module):
    def __init__(self, encoder: Encoder, vocabularies: Mapping[str, Vocabulary]) -> None:
        super().__init__()
        self.spans = Spans(encoder)
        self.heads = nn.ModuleDict({kind: Heads(words, self.spans.size) for kind, words in vocabularies.items()})

    def set_dropout(self, rate: float) -> None:
        """Set how much of a transformer's states, and of its word pieces, is hidden in training."""
        self.spans.encoder.word_dropout = _WORD_DROPOUT * rate
        for module in self.modules():
            if isinstance(module, SharedDropout):
                module.p = rate

    def heads_for(self, kind: str) -> Heads:
        heads = self.heads[kind]
        assert isinstance(heads, Heads)
        return heads
