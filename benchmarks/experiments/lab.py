"""The steps of the experiments. Each result is kept in the work folder, so no step is done twice."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, NamedTuple

import attrs

import hrgkit
from grammar_io.files import write_text
from hrgkit import Recipe
from hrgkit.workbench.inspection import GrammarFile, summarize


class Setup(NamedTuple):
    """One grammar."""

    graph: Literal["eds", "dmrs"] = "eds"
    recipe: Recipe = Recipe()
    prune: Literal["none", "mdl"] = "none"

    @property
    def name(self) -> str:
        recipe = self.recipe
        trees = f"fuzzy{recipe.seed}" if recipe.trees == "fuzzy" else recipe.labels
        trees = "learned" if recipe.trees == "learned" else trees
        return "-".join(
            [self.graph, trees, *["lexicalized"] * (recipe.style == "lexicalized"), *["pruned"] * (self.prune == "mdl")]
        )


class _Notes(hrgkit.Progress):
    def note(self, message: str) -> None:
        print(f"  {message}", file=sys.stderr)


@attrs.frozen
class Lab:
    train: list[Path]
    dev: Path
    test: Path
    folder: Path
    tokens: int
    workers: hrgkit.Workers

    def __attrs_post_init__(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        data = [[path.name for path in self.train], self.dev.name, self.test.name]
        if self._kept("data", lambda: data) != data:
            sys.exit(f"{self.folder} holds results on other treebanks: choose another work folder")

    def _kept(self, name: str, step: Callable[[], Any]) -> Any:
        path = self.folder / f"{name}.json"
        if not path.exists():
            print(name, file=sys.stderr)
            write_text(path, json.dumps(step()))
        return json.loads(path.read_text(encoding="utf-8"))

    def grammar(self, setup: Setup) -> Path:
        path = self.folder / f"{setup.name}.shrg"
        if not path.exists():
            grammar = hrgkit.extract(
                self.train, graph=setup.graph, recipe=setup.recipe, prune=setup.prune, workers=self.workers
            )
            hrgkit.save_grammar(grammar, path)
        return path

    def size(self, setup: Setup) -> Any:
        return self._kept(f"{setup.name}.size", lambda: summarize(GrammarFile(self.grammar(setup)).tables))

    def description(self, setup: Setup) -> Any:
        def step() -> dict[str, float]:
            return hrgkit.description_length(hrgkit.load_grammar(self.grammar(setup)), self.train, workers=self.workers)

        return self._kept(f"{setup.name}.mdl", step)

    def _scores(self, treebank: Path, parser: hrgkit.ParserOptions, *, gold_trees: bool = False) -> dict[str, float]:
        [result] = hrgkit.evaluate([treebank], [parser], gold_trees=gold_trees, workers=self.workers)
        return result.scores | result.tree_scores

    def on_gold_trees(self, setup: Setup) -> Any:
        """The count scorer, given the trees."""
        return self._kept(
            f"{setup.name}.gold-trees",
            lambda: self._scores(self.dev, hrgkit.ParserOptions(self.grammar(setup)), gold_trees=True),
        )

    def by_counts(self, setup: Setup) -> Any:
        """The count scorer, from raw text."""
        return self._kept(
            f"{setup.name}.counts", lambda: self._scores(self.dev, hrgkit.ParserOptions(self.grammar(setup)))
        )

    def trained(self, setup: Setup, scorer: str = "structured", *, test: bool = False, as_paper: bool = False) -> Any:
        """The scores from raw text of a model trained for the shared budget."""
        name = f"{setup.name}{'-bilstm-margin' * as_paper}-{self.tokens}"
        options = hrgkit.TrainingOptions(
            graphs=[setup.graph], recipe=setup.recipe, tokens=self.tokens, batch_tokens=400, generator=False
        )
        options = attrs.evolve(options, encoder="bilstm", objective="margin") if as_paper else options

        def step() -> dict[str, float]:
            model = self.folder / name
            hrgkit.train(self.train, [self.dev], model, options, resume=True, workers=self.workers, progress=_Notes())
            return self._scores(self.test if test else self.dev, hrgkit.ParserOptions(model, scorer=scorer))

        return self._kept(f"{name}.{scorer}.{'test' if test else 'dev'}", step)
