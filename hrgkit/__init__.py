"""Whole jobs: what users import. Each name is loaded at its first use, so that the command line starts quickly."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hrg.errors import HrgError as HrgError
    from hrg.errors import NoParseError as NoParseError
    from hrg.grammar import Grammar as Grammar
    from hrg.grammar import Recipe as Recipe
    from hrgkit.analyses import Parse as Parse
    from hrgkit.analyses import Ranking as Ranking
    from hrgkit.contract import check_scorer as check_scorer
    from hrgkit.converting import convert as convert
    from hrgkit.description import description_length as description_length
    from hrgkit.evaluating import evaluate as evaluate
    from hrgkit.evaluating import score as score
    from hrgkit.extracting import extract as extract
    from hrgkit.generator import Generator as Generator
    from hrgkit.grammars import load_grammar as load_grammar
    from hrgkit.grammars import save_grammar as save_grammar
    from hrgkit.inspecting import check_grammar as check_grammar
    from hrgkit.options import ParserOptions as ParserOptions
    from hrgkit.parallel import Workers as Workers
    from hrgkit.parser import Parser as Parser
    from hrgkit.pictures import draw as draw
    from hrgkit.progress import Progress as Progress
    from hrgkit.results import Evaluation as Evaluation
    from hrgkit.training import train as train
    from hrgkit.weighing import weigh as weigh
    from scorers.training.options import TrainingOptions as TrainingOptions

_HOMES = {
    "Evaluation": "hrgkit.results",
    "Generator": "hrgkit.generator",
    "Grammar": "hrg.grammar",
    "HrgError": "hrg.errors",
    "NoParseError": "hrg.errors",
    "Parse": "hrgkit.analyses",
    "Parser": "hrgkit.parser",
    "ParserOptions": "hrgkit.options",
    "Progress": "hrgkit.progress",
    "Ranking": "hrgkit.analyses",
    "Recipe": "hrg.grammar",
    "TrainingOptions": "scorers.training.options",
    "Workers": "hrgkit.parallel",
    "check_grammar": "hrgkit.inspecting",
    "check_scorer": "hrgkit.contract",
    "convert": "hrgkit.converting",
    "description_length": "hrgkit.description",
    "draw": "hrgkit.pictures",
    "evaluate": "hrgkit.evaluating",
    "extract": "hrgkit.extracting",
    "load_grammar": "hrgkit.grammars",
    "save_grammar": "hrgkit.grammars",
    "score": "hrgkit.evaluating",
    "train": "hrgkit.training",
    "weigh": "hrgkit.weighing",
}
__all__ = sorted(_HOMES)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'hrgkit' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
