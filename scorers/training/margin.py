"""The paper's objective (§4.3): the gold analysis must beat each other by a margin of their number of differences.

The strongest rival is found by decoding with that cost added: by CKY over each span's best label for the tree, greedily
for the rule embeddings, and by the beam for the structured model's factors.
"""

from collections.abc import Sequence
from functools import cache
from itertools import product

import attrs
import numpy as np
import torch
from torch import Tensor

from hrg.arrays import Floats, Ints, ints
from hrg.derivation import Derivation
from hrg.parsing.decoded import Decoded
from hrg.parsing.decoder import EncodedBatch, GraphDecoder
from hrg.scoring import PartQuery, PartScores, RuleQuery, Sentence
from hrg.text.tokens import Token
from hrg.traversal import pop_last
from scorers.count import CountScorer
from scorers.neural import inside_outside
from scorers.neural.features import distances
from scorers.neural.inside_outside import LEAF, PHRASE
from scorers.neural.manifest import Tuning
from scorers.training import likelihood
from scorers.training.batches import Batch
from scorers.training.examples import Example
from scorers.training.model import TrainableModel, tensor
from scorers.training.network import Heads
from scorers.training.targets import IGNORED, TargetBuilder

TUNING = Tuning(
    normalised=False,
    least_span=0.0,
    label_margin=4.0,
    brackets=1.0,
    productions=0.0,
    predicates=1.0,
    roles=1.0,
    rule_margin=14.0,
    flaw=-10.0,
    invalid=0.0,
    sorts=0.0,
    absent_word=0.0,
    stranded_word=0.0,
    needless_guess=0.0,
    own_properties=0.0,
)
"""Scores trained this way are no probabilities, so spans cannot be pruned by them."""
_COST = 1.0
_SEARCHED = 6
"""The beam looks for a rival in so many sentences of a batch. It is the one step that cannot be batched."""


def margin_losses(model: TrainableModel, batch: Batch, examples: Sequence[Example]) -> dict[str, Tensor]:
    """Return the hinge losses of a batch, and the likelihood of its annotations, which the paper lacks."""
    posts, spans = model.encode(batch)
    flat, heads = posts.flatten(0, 1), model.heads
    searched = [_Sentence(model.builder, heads, posts[n], examples[n]) for n in range(len(examples))[:_SEARCHED]]
    return {
        "trees": tree_loss(model, flat, spans, batch),
        "rules": likelihood.rule_loss(heads, flat, batch.negatives, margin=_COST),
        "parts": torch.stack([sentence.part_loss(*_beam(model.builder)) for sentence in searched]).sum(),
        "annotations": likelihood.annotation_loss(heads, likelihood.instances(heads, flat, batch.graphs), batch.graphs),
    }


def tree_loss(model: TrainableModel, posts: Tensor, spans: Tensor, batch: Batch) -> Tensor:
    """Return by how much the best labelled tree, with its cost, beats each sentence's gold tree."""
    brackets, size = batch.brackets, spans.shape[1]
    gold = np.full(spans.shape, IGNORED, np.int32)
    for kind, labelled in ((LEAF, batch.leaves), (PHRASE, batch.phrases)):
        gold[tuple(brackets.gold[brackets.gold[:, 3] == kind].T)] = labelled.labels
    joined = torch.zeros_like(spans)
    at_leaves = (*tensor(brackets.leaves, spans).T, LEAF)
    joined[at_leaves] = tensor(brackets.leaf_counts, spans) @ model.network.spans.leaf_counts
    spans = spans + joined

    def scored(places: Ints, kind: int) -> Tensor:
        """Score each label, with its cost, on rows of (sentence, start, end)."""
        flat = tensor(places[:, 1:] + size * places[:, :1], posts)
        labels = model.heads.label_scores(posts, *((flat, flat[:0]) if kind == LEAF else (flat[:0], flat)))
        own, right = labels[kind == PHRASE], tensor(gold[(*places.T, kind)], posts)
        is_wrong = torch.arange(own.shape[1], device=own.device) != right[:, None]
        return own + _COST * is_wrong + spans[(*tensor(places, posts).T, kind)][:, None]

    ends = np.arange(size)
    is_phrase = (ends - ends[:, None] > 1) & (ends <= np.array(brackets.lengths)[:, None, None])
    best, labels = np.full(spans.shape, -np.inf, np.float32), np.zeros(spans.shape, np.int32)
    with torch.no_grad():
        for kind, places in ((LEAF, brackets.leaves), (PHRASE, ints(np.argwhere(is_phrase)))):
            found = scored(places, kind).max(1)
            best[(*places.T, kind)], labels[(*places.T, kind)] = found.values.cpu(), found.indices.cpu()
    rival = np.full_like(gold, IGNORED)
    for number, length in enumerate(brackets.lengths):
        own = np.s_[number, : length + 1, : length + 1]
        rival[own] = np.where(inside_outside.best_tree(np.ascontiguousarray(best[own])), labels[own], IGNORED)
    total = posts.new_zeros(())
    for (sign, tree), kind in product(((1, rival), (-1, gold)), (LEAF, PHRASE)):
        places = ints(np.argwhere(((tree != IGNORED) & (rival != gold))[..., kind]))
        total = total + sign * scored(places, kind).gather(1, tensor(tree[(*places.T, kind)], posts)[:, None]).sum()
    return total


@cache
def _beam(builder: TargetBuilder) -> tuple[GraphDecoder, CountScorer]:
    """Return the decoder that finds the strongest rivals, and the counts that choose which rules it tries."""
    return GraphDecoder(builder.tables, "beam"), CountScorer(builder.tables)


@attrs.frozen
class _Sentence:
    builder: TargetBuilder
    heads: Heads
    posts: Tensor
    gold: Example

    @property
    def tokens(self) -> tuple[Token, ...]:
        return self.gold.tokens

    def factors(self, predicates: Sequence[tuple[str, int, int]]) -> tuple[Tensor, Tensor]:
        spans = ints([each[1:] for each in predicates], 2)
        rows = ints([self.builder.predicate_row(each[0]) for each in predicates])
        return self.heads.parts(self.posts, *(tensor(array, self.posts) for array in (spans, rows, distances(spans))))

    def parts_of(self, gold: Example) -> tuple[list[tuple[str, int, int]], list[tuple[int, int, int]]]:
        numbers = self.builder.tables.roles.index
        return [each[:3] for each in gold.predicates], [
            (source, target, numbers(role)) for source, role, target in gold.roles
        ]

    def part_loss(self, beam: GraphDecoder, counts: CountScorer) -> Tensor:
        stack: list[Derivation] = []
        for number, start, end, _ in self.gold.steps:
            rule = self.builder.tables.grammar.rules[number]
            stack.append(Derivation(rule, pop_last(stack, len(rule.nonterminals)), start, end))
        [search] = beam.decode(EncodedBatch([self.tokens], [{}], [], _Augmented(self, counts)), stack)
        rival = search.derivation(search.best) if isinstance(search, Decoded) else stack[0]
        framework = self.builder.tables.grammar.settings.framework
        found, wanted = (
            self.parts_of(Example.of(self.tokens, rival, None, lambda _: 0, framework)),
            self.parts_of(self.gold),
        )
        totals, names = [], []
        for predicates, roles in (found, wanted):
            names.append({*predicates, *((predicates[source], predicates[target], r) for source, target, r in roles)})
            if not predicates:
                return self.posts.new_zeros(())
            own, between = self.factors(predicates)
            totals.append(own.sum() + between[tuple(tensor(ints(roles, 3), own).T)].sum())
        return torch.relu(totals[0] + _COST * len(names[0] - names[1]) - totals[1])


@attrs.frozen
class _Augmented:
    """A scorer's state whose factors have the cost added. Counts only choose which rules the beam tries."""

    sentence: _Sentence
    counts: CountScorer

    def rules(self, queries: Sequence[RuleQuery]) -> list[Floats]:
        state = self.counts.encode([Sentence(self.sentence.tokens, ints([], 2))])
        return [scores / np.float32(1000) for scores in state.rules(queries)]

    def parts(self, queries: Sequence[PartQuery]) -> list[PartScores]:
        asked = [
            (label, start, end)
            for label, (start, end) in zip(queries[0].predicates, queries[0].spans.tolist(), strict=True)
        ]
        if not asked:
            return [PartScores(np.zeros(0, np.float32), np.zeros((0, 0, len(self.counts.tables.roles)), np.float32))]
        with torch.no_grad():
            own, between = (scores.cpu().numpy() + _COST for scores in self.sentence.factors(asked))
        predicates, roles = self.sentence.parts_of(self.sentence.gold)
        places = [asked.index(each) if each in asked else -1 for each in predicates]
        own[[place for place in places if place >= 0]] -= _COST
        for source, target, role in roles:
            if min(places[source], places[target]) >= 0:
                between[places[source], places[target], role] -= _COST
        return [PartScores(own, between, TUNING.repeated_role)]
