"""Letting the worker processes of one job share one copy of a model on the GPU."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import attrs

from hrgkit.options import ParserOptions, find_source
from hrgkit.runtime.parallel import Workers
from scorers.devices import CUDA, wants_gpu


@contextmanager
def shared_gpu(
    options: ParserOptions, workers: Workers, say: Callable[[str], None] | None = None
) -> Iterator[ParserOptions]:
    """Yield the options to give the workers. If the GPU cannot be used, `say` hears so once, and they name the CPU."""
    folder = find_source(options.source)
    if workers.scheduler or workers == Workers() or not (folder.is_dir() and wants_gpu(options.device)):
        yield options
        return
    from scorers.neural.model import Model
    from scorers.neural.sharing import hosting

    model = Model(folder, options.graph, options.device, say)
    if model.networks.provider != CUDA:
        del model
        yield attrs.evolve(options, device="cpu")
        return
    with hosting(model.networks, model.pieces) as host:
        yield attrs.evolve(options, host=host)
