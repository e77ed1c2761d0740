"""A scorer whose scores are fixed random numbers, and which can add them up for a whole derivation."""

import zlib
from types import SimpleNamespace

import numpy as np

from hrg.scoring import PartScores
from hrg.traversal import postorder
from tests.oracles.parts import parts


class Noise:
    """Gives each rule, predicate and role at each place a fixed random score."""

    def __init__(self, tables, seed, structured=True, repeated=0.0, flaw=0.0, invalid=0.0):
        self.tables, self.seed, self.structured = tables, seed, structured
        self.repeated, self.flaw, self.invalid = repeated, flaw, invalid

    def of(self, *key):
        return zlib.crc32(repr((self.seed, key)).encode()) / 2**30

    def encode(self, sentences):
        return SimpleNamespace(rules=self.rules, **({"parts": self.parts} if self.structured else {}))

    def rules(self, queries):
        pairs = [
            zip(q.candidates.values.tolist(), q.spans[q.candidates.owners()].tolist(), strict=True) for q in queries
        ]
        return [np.array([self.of(rule, *span) for rule, span in own], np.float32) for own in pairs]

    def parts(self, queries):
        [query] = queries
        named = [(label, *span) for label, span in zip(query.predicates, query.spans.tolist(), strict=True)]
        roles = np.array([self.of(a, b, role) for a in named for b in named for role in self.tables.roles])
        roles = roles.reshape(len(named), len(named), len(self.tables.roles))
        return [PartScores(np.array([self.of(each) for each in named]), roles, self.repeated, self.flaw, self.invalid)]

    def total(self, derivation):
        """What the search adds up, besides the tree and validity."""
        found = parts(derivation)
        return (
            sum(self.of(self.tables.grammar.rules.index(s.rule), s.start, s.end) for s in postorder(derivation))
            + sum(map(self.of, found.predicates))
            + sum(self.of(*role) for role in found.roles)
            + self.repeated * found.repeats
            + self.flaw * (found.flaws + found.waiting)
        )
