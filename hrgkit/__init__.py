"""Whole jobs: what users import. Each name is loaded at its first use, so that the command line starts quickly."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hrg.errors import HrgError as HrgError
    from hrg.errors import NoParseError as NoParseError
    from hrg.grammar import Grammar as Grammar
    from hrg.grammar import Recipe as Recipe
    from hrgkit.evaluating import evaluate as evaluate
    from hrgkit.evaluating import score as score
    from hrgkit.extracting import extract as extract
    from hrgkit.grammars import load_grammar as load_grammar
    from hrgkit.grammars import save_grammar as save_grammar
    from hrgkit.options import ParserOptions as ParserOptions
    from hrgkit.parallel import Workers as Workers
    from hrgkit.parser import Parse as Parse
    from hrgkit.parser import Parser as Parser
    from hrgkit.progress import Progress as Progress
    from hrgkit.results import Evaluation as Evaluation
    from hrgkit.training import train as train
    from scorers.training.options import TrainingOptions as TrainingOptions

_HOMES = {
    "Evaluation": "hrgkit.results",
    "Grammar": "hrg.grammar",
    "HrgError": "hrg.errors",
    "NoParseError": "hrg.errors",
    "Parse": "hrgkit.parser",
    "Parser": "hrgkit.parser",
    "ParserOptions": "hrgkit.options",
    "Progress": "hrgkit.progress",
    "Recipe": "hrg.grammar",
    "TrainingOptions": "scorers.training.options",
    "Workers": "hrgkit.parallel",
    "evaluate": "hrgkit.evaluating",
    "extract": "hrgkit.extracting",
    "load_grammar": "hrgkit.grammars",
    "save_grammar": "hrgkit.grammars",
    "score": "hrgkit.evaluating",
    "train": "hrgkit.training",
}
__all__ = sorted(_HOMES)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'hrgkit' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
