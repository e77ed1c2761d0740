"""What each of the server's worker processes has loaded."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from hrg.errors import HrgError
from hrg.jit.dispatch import stop_interpreting
from hrgkit.generator import Generator
from hrgkit.options import ParserOptions, find_source
from hrgkit.parser import Parser
from hrgkit.server.sources import stamp, watched

R = TypeVar("R")

_FIRST_SENTENCE = "It works."


class Tools:
    """A parser and a generator that have each run once, so that no request waits for a kernel or an index."""

    def __init__(self, options: ParserOptions) -> None:
        stop_interpreting()
        self.options = options
        self.load()

    def load(self) -> None:
        """Load the grammar or model as it now is on disk. If that raises, the earlier one stays."""
        options = self.options
        files = watched(find_source(options.source), options.encoding) if options.source else []
        files += [options.words] if isinstance(options.words, Path) else []
        stamps = {file: stamp(file) for file in files}
        parser = Parser.from_options(options)
        generator = Generator.load(options.source, encoding=options.encoding, words=options.words)
        self.parser, self.generator, self._stamps = parser, generator, stamps
        sentence = _FIRST_SENTENCE
        if not self.parser.grammar.settings.fallback:
            with suppress(HrgError):
                sentence = next(self.generator.sample(1)).text
        with suppress(HrgError):
            self.generator.generate(self.parser.nbest(sentence, 2)[0])

    def is_outdated(self) -> bool:
        """Whether the grammar or model has changed on disk since it was loaded."""
        return any(stamp(file) != then for file, then in self._stamps.items())

    def __call__(self, job: "Callable[[Tools], R]") -> R:
        return job(self)
