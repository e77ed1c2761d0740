"""Whole jobs: what users import. Each name is loaded at its first use, so that the command line starts quickly."""

from importlib import import_module
from typing import TYPE_CHECKING

from hrgkit.shadowing import check_unshadowed

if TYPE_CHECKING:
    from hrg.errors import HrgError as HrgError
    from hrg.errors import LimitError as LimitError
    from hrg.errors import ModelError as ModelError
    from hrg.errors import NoParseError as NoParseError
    from hrg.errors import NoReadingError as NoReadingError
    from hrg.errors import UsageError as UsageError
    from hrg.grammar import Grammar as Grammar
    from hrg.grammar import Recipe as Recipe
    from hrg.parsing.discriminants import Discriminant as Discriminant
    from hrgkit.evaluation.accuracy import evaluate as evaluate
    from hrgkit.evaluation.accuracy import score as score
    from hrgkit.evaluation.devices import compare_devices as compare_devices
    from hrgkit.evaluation.mdl import description_length as description_length
    from hrgkit.evaluation.report import Evaluation as Evaluation
    from hrgkit.evaluation.scorer_contract import check_scorer as check_scorer
    from hrgkit.generator import Generator as Generator
    from hrgkit.integrations.profiles import process as process
    from hrgkit.integrations.profiles import save_treebank as save_treebank
    from hrgkit.options import ParserOptions as ParserOptions
    from hrgkit.parser import Parser as Parser
    from hrgkit.progress import Progress as Progress
    from hrgkit.results import Parse as Parse
    from hrgkit.results import Ranking as Ranking
    from hrgkit.runtime.loading import load_grammar as load_grammar
    from hrgkit.runtime.loading import save_grammar as save_grammar
    from hrgkit.runtime.parallel import Workers as Workers
    from hrgkit.training.extraction import extract as extract
    from hrgkit.training.gold_queries import gold_queries as gold_queries
    from hrgkit.training.models import train as train
    from hrgkit.training.stages import train_stages as train_stages
    from hrgkit.workbench.conversion import convert as convert
    from hrgkit.workbench.drawing import draw as draw
    from hrgkit.workbench.estimation import weigh as weigh
    from hrgkit.workbench.inspection import check_grammar as check_grammar
    from hrgkit.workbench.searching import search as search
    from hrgkit.workbench.suites import run_suite as run_suite
    from scorers.training.options import TrainingOptions as TrainingOptions

_HOMES = {
    "Discriminant": "hrg.parsing.discriminants",
    "Evaluation": "hrgkit.evaluation.report",
    "Generator": "hrgkit.generator",
    "Grammar": "hrg.grammar",
    "HrgError": "hrg.errors",
    "LimitError": "hrg.errors",
    "ModelError": "hrg.errors",
    "NoParseError": "hrg.errors",
    "NoReadingError": "hrg.errors",
    "Parse": "hrgkit.results",
    "Parser": "hrgkit.parser",
    "ParserOptions": "hrgkit.options",
    "Progress": "hrgkit.progress",
    "Ranking": "hrgkit.results",
    "Recipe": "hrg.grammar",
    "TrainingOptions": "scorers.training.options",
    "UsageError": "hrg.errors",
    "Workers": "hrgkit.runtime.parallel",
    "check_grammar": "hrgkit.workbench.inspection",
    "check_scorer": "hrgkit.evaluation.scorer_contract",
    "compare_devices": "hrgkit.evaluation.devices",
    "convert": "hrgkit.workbench.conversion",
    "description_length": "hrgkit.evaluation.mdl",
    "draw": "hrgkit.workbench.drawing",
    "evaluate": "hrgkit.evaluation.accuracy",
    "extract": "hrgkit.training.extraction",
    "gold_queries": "hrgkit.training.gold_queries",
    "load_grammar": "hrgkit.runtime.loading",
    "process": "hrgkit.integrations.profiles",
    "run_suite": "hrgkit.workbench.suites",
    "save_grammar": "hrgkit.runtime.loading",
    "save_treebank": "hrgkit.integrations.profiles",
    "score": "hrgkit.evaluation.accuracy",
    "search": "hrgkit.workbench.searching",
    "train": "hrgkit.training.models",
    "train_stages": "hrgkit.training.stages",
    "weigh": "hrgkit.workbench.estimation",
}
__all__ = sorted(_HOMES)

check_unshadowed("hrg", "grammar_io")

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'hrgkit' has no attribute {name!r}")
        check_unshadowed("scorers")
        return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
