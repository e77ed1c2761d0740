"""Making the scorer that a user has chosen."""

import importlib
import importlib.util
import inspect
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hrg.compiled.tables import Tables
from hrg.errors import ModelError, UsageError
from hrg.frameworks import VIEWS, GraphKind
from hrg.scoring import GraphScorer, Scorer
from hrg.views import view_tables
from scorers.choices import BUILT_IN, GraphScorerChoice, ScorerChoice, built_in, is_neural, name_of
from scorers.count import CountScorer
from scorers.viewed import ViewedScorer

if TYPE_CHECKING:
    from scorers.neural.model import Model

GROUP = "hrg.scorers"


def find_scorer(
    choice: ScorerChoice,
    tables: Tables,
    model: "Model | None" = None,
    kind: GraphKind | None = None,
    options: "PluginOptions | None" = None,
) -> Scorer:
    """Return a scorer, ready to use. A name is built in, an entry point, `module:Name` or `FILE.py:Name`.

    A plug-in is called with `tables` as they are for graphs of `kind`, and with those of `options` that it takes.
    """
    if is_neural(choice):
        if model is None:
            raise UsageError(f"the scorer {choice} needs trained networks: give --model in place of --grammar")
        from scorers.neural.scorer import NeuralScorer

        return NeuralScorer(model.bundle, structured=choice == "structured")
    if built_in(choice):
        return CountScorer(tables)
    viewed = view_tables(tables, kind)
    scorer: Scorer = _plugin(choice, viewed, options, "encode")
    if viewed is tables:
        return scorer
    return ViewedScorer(scorer, tables, viewed, VIEWS[tables.grammar.settings.graph, kind])


def find_graph_scorer(choice: GraphScorerChoice, tables: Tables, options: "PluginOptions") -> GraphScorer:
    """Return a plug-in for generation, which is named and made as those of `find_scorer` are."""
    scorer: GraphScorer = _plugin(choice, tables, options, "encode_graph")
    return scorer


def _plugin(choice: Any, tables: Tables, options: "PluginOptions | None", method: str) -> Any:
    """Make a plug-in, which must have this method."""
    name, load = name_of(choice), _loader(choice) if isinstance(choice, str) else lambda: choice
    try:
        scorer = load()
        if callable(scorer) and (isinstance(scorer, type) or not hasattr(scorer, method)):
            scorer = scorer(tables, **(options.taken_by(scorer) if options else {}))
    except (Exception, SystemExit) as error:
        raise ModelError(f"cannot load the scorer {name}: {type(error).__name__}: {error}") from error
    if isinstance(scorer, str) or not hasattr(scorer, method):
        raise ModelError(f"{name} is not a scorer: it has no method {method}()")
    return scorer


class PluginOptions:
    """Keyword arguments for a parser's plug-ins. Each gets those that it has parameters for."""

    def __init__(self, values: Mapping[str, object]) -> None:
        self._values = values
        self.unused = list(values)
        """The names that no plug-in has taken yet."""

    def taken_by(self, factory: Callable[..., object]) -> dict[str, object]:
        """Return the options that `factory` takes after its tables."""
        if not self._values:
            return {}
        parameters = list(inspect.signature(factory).parameters.values())[1:]
        takes_any = any(each.kind == each.VAR_KEYWORD for each in parameters)
        names = {each.name for each in parameters}
        taken = {name: value for name, value in self._values.items() if takes_any or name in names}
        self.unused = [name for name in self.unused if name not in taken]
        return taken

    def check_used(self) -> None:
        """Refuse an option that no plug-in has taken."""
        if self.unused:
            raise UsageError(f"no scorer takes the option {self.unused[0]!r}: it must be a parameter of a plug-in")


def _loader(name: str) -> Callable[[], Any]:
    place, colon, attribute = name.rpartition(":")
    if colon:
        return lambda: getattr(
            _from_file(Path(place)) if place.endswith(".py") else importlib.import_module(place), attribute
        )
    from importlib.metadata import entry_points

    installed = entry_points(group=GROUP)
    if name not in installed.names:
        known = ", ".join([*BUILT_IN, *sorted(installed.names)])
        raise UsageError(f"unknown scorer {name!r}: expected one of {known}, or module:Name or FILE.py:Name")
    return installed[name].load


def _from_file(path: Path) -> Any:
    """The module gets a name of its own, so that a file called `scorers.py` hides nothing."""
    spec: Any = importlib.util.spec_from_file_location(f"hrg_plugin_{path.stem}", path)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
