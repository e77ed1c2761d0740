"""Kinds of graph whose predicates and roles follow no one grammar, so that all else is learned from a graph bank."""

import re

import attrs

from hrg.frameworks.base import Framework
from hrg.frameworks.naming import Naming
from hrg.hypergraph import Edge

SUFFIXED = Naming(re.compile(r"(?P<lemma>.+?)(?:[-.](?:(?P<pos>[a-z])\.)?(?P<sense>\d+))?\Z"), unknown="{word}")
"""A lemma, and perhaps a part of speech and the number of a sense: `dog`, `sing-01`, `dog.n.01`."""
_TAGS = Naming(re.compile(r"(?P<lemma>(?!))"), unknown="X")
"""No predicate is named for a word."""

ANCHORED = Framework(unknown_word=Edge("{lower}", (0,)), naming=SUFFIXED, is_learned=True)
"""Any graph whose nodes have one label each, and may point into the text."""
SDP = attrs.evolve(ANCHORED, is_bilexical=True)
UD = attrs.evolve(SDP, unknown_word=Edge("X", (0,), "{lower}"), naming=_TAGS)
"""A word's predicate is its tag, and its constant is its lemma."""
