"""A scorer that knows a view of the grammar, such as the EDS of a DMRS grammar, at work on the grammar itself."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import attrs
import numpy as np

from hrg.compiled.tables import Tables
from hrg.errors import ModelError
from hrg.frameworks.base import GraphView
from hrg.hypergraph import Hypergraph
from hrg.scoring import (
    Annotation,
    AnnotationState,
    GraphQuery,
    PartQuery,
    PartScores,
    PartState,
    PruningState,
    Scorer,
    Sentence,
)
from hrg.views import view_role


class ViewedScorer:
    """Rules have the same numbers in both, so only what mentions roles is translated."""

    def __init__(self, scorer: Scorer, tables: Tables, viewed: Tables, view: GraphView) -> None:
        self._scorer, self._view, self._width = scorer, view, len(viewed.roles)
        framework = tables.grammar.settings.framework
        names = [view_role(role, view) if framework.role_name(role) else None for role in tables.roles]
        self._columns = [viewed.roles.index(name) if name else 0 for name in names]
        self._unscored = [place for place, name in enumerate(names) if name is None]
        """A repeatable role seldom shows in the view, so it scores 0."""

    def __getattr__(self, name: str) -> Any:
        return getattr(self._scorer, name)

    def encode(self, sentences: Sequence[Sentence]) -> object:
        return self._viewed(self._scorer.encode(sentences))

    def _viewed(self, state: object) -> object:
        methods = {name: getattr(state, name) for name in ("syntax", "rules") if hasattr(state, name)}
        if isinstance(state, PartState):
            methods["parts"] = partial(self._parts, state)
        if isinstance(state, AnnotationState):
            methods["annotations"] = partial(self._annotations, state)
        if isinstance(state, PruningState):
            methods["widened"] = lambda *how: self._viewed(state.widened(*how))
        return _State(state, methods)

    def _parts(self, state: PartState, queries: Sequence[PartQuery]) -> list[PartScores]:
        answers = []
        for answer in state.parts(queries):
            if np.shape(answer.roles)[-1:] != (self._width,):
                raise ModelError(f"parts() must score {self._width} roles, not the shape {np.shape(answer.roles)}")
            roles = np.take(answer.roles, self._columns, axis=-1)
            roles[..., self._unscored] = 0
            answers.append(attrs.evolve(answer, roles=roles))
        return answers

    def _annotations(self, state: AnnotationState, queries: Sequence[GraphQuery]) -> list[Annotation]:
        asked, places = [], []
        for query in queries:
            kept = {place: edge for place, edge in enumerate(self._view.rule_edges(query.graph.edges)) if edge}
            places.append(list(kept))
            graph = Hypergraph(query.graph.size, tuple(kept.values()), query.graph.external)
            asked.append(attrs.evolve(query, graph=graph, spans=query.spans[places[-1]]))
        return [
            attrs.evolve(
                answer,
                properties={own[place]: value for place, value in answer.properties.items()},
                constants={own[place]: value for place, value in answer.constants.items()},
            )
            for answer, own in zip(state.annotations(asked), places, strict=False)
        ]


class _State:
    """A scorer's state, with some of its methods replaced."""

    def __init__(self, state: object, methods: dict[str, Callable[..., Any]]) -> None:
        self._state = state
        vars(self).update(methods)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._state, name)
