"""What is known of one parse beyond its graph. Each part is worked out when it is first asked for."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from grammar_io.delphin.additions import Additions
from grammar_io.graphs.records import unknown_stems
from hrg.derivation import Derivation
from hrg.frameworks.scopes import Scopes
from hrg.frameworks.validity import is_valid
from hrg.grammar import Settings
from hrg.hypergraph import AlignedGraph
from hrg.text.tokens import Token
from scorers.completion.context import Context, phrases
from scorers.completion.table import Completion


class Supplement:
    """The rest of a parse's MRS, whether that is valid, and lemmas. `graph` is of the grammar's own kind."""

    def __init__(
        self,
        text: str,
        tokens: Sequence[Token],
        derivation: Derivation,
        graph: AlignedGraph,
        settings: Settings,
        table: Completion | None,
    ) -> None:
        self._text, self._tokens, self._derivation, self._graph = text, tokens, derivation, graph
        self._framework, self._semi, self._table = settings.framework, settings.semi, table
        self._morphology = settings.morphology

    @cached_property
    def valid(self) -> bool | None:
        """`None` without a SEM-I to judge by."""
        return is_valid(self._graph, self._framework, self._semi) if self._semi else None

    @cached_property
    def additions(self) -> Additions | None:
        """`None` without a table."""
        if self._table is None:
            return None
        context = Context(self._graph, self._text, phrases(self._derivation, self._tokens))
        return self._table.additions(context, self._semi)

    @cached_property
    def stems(self) -> dict[str, str]:
        """The lemmas of the unknown words, by predicate."""
        return unknown_stems(self._graph, lambda: self._morphology)

    def is_taken(self, node: int, role: str) -> bool:
        """Tell whether a node's role holds an unexpressed argument of a definite sort."""
        if "additions" in vars(self) or self._table is None:
            return self.additions is not None and self.additions.is_taken(node, role)
        return Additions(self._table.unexpressed(Scopes(self._graph), self._semi), ()).is_taken(node, role)

    def __getstate__(self) -> dict[str, Any]:
        """A pickled parse takes its answers along, and leaves the table and the grammar behind."""
        return {"valid": self.valid, "additions": self.additions, "stems": self.stems}
