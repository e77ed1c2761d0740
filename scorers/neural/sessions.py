"""ONNX Runtime's sessions for a model's files. This is the only module that imports the runtime."""

import re
from collections.abc import Mapping
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from typing import Any

from llvmlite.binding import get_host_cpu_features
from numpy.typing import NDArray

from hrg.errors import ModelError
from scorers.devices import CPU, CUDA, has_driver

_REINSTALL = (
    "onnxruntime and onnxruntime-gpu share one folder, and installing or removing either spoils the other: "
    "run pip uninstall onnxruntime onnxruntime-gpu, and then install just one of them"
)
_FATAL_ONLY = 4
_CUDA_FAILURE = re.compile(r"CU[A-Z]+ failure -?\d+: [^;\n]*")
_CUDA_OPTIONS = {"use_tf32": "0"}
"""Products are in full float32, so that a graph hardly ever depends on its batch."""

try:
    import onnxruntime
    from onnxruntime import InferenceSession, OrtValue, SessionOptions
except ImportError as error:
    raise ModelError(f"ONNX Runtime is missing or damaged ({error}). {_REINSTALL}") from error


class Session:
    """One network, on one provider. Each of its errors is a `ModelError` in the runtime's own words."""

    def __init__(
        self, path: Path, weights: Mapping[str, NDArray[Any]], provider: str, *, may_saturate: bool = False
    ) -> None:
        """`may_saturate` says that its int8 matrices use all eight bits."""
        self._path = path
        options = SessionOptions()
        options.log_severity_level = _FATAL_ONLY
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # Or it keeps a plan for each length of sentence.
        options.enable_cpu_mem_arena = False  # Or each session keeps the most memory that it ever used.
        options.add_session_config_entry("session.x64quantprecision", str(int(may_saturate and int8_saturates())))
        providers = [(CUDA, _CUDA_OPTIONS), CPU] if provider == CUDA else [CPU]
        try:
            values = [OrtValue.ortvalue_from_numpy(array) for array in weights.values()]
            options.add_external_initializers(list(weights), values)
            self._session = InferenceSession(path, options, providers, enable_fallback=False)
        except Exception as error:  # The runtime's errors have no common root.
            blame = "" if provider == CUDA else f"{path} is damaged, or does not fit the weights: "
            raise ModelError(blame + _brief(error)) from error
        self._session.disable_fallback()  # It would rebuild the session from weights that are freed by then.
        if self._session.get_providers()[0] != provider:
            raise ModelError('ONNX Runtime cannot load CUDA or cuDNN (pip install ".[cuda]" adds them)')
        self._inputs = [each.name for each in self._session.get_inputs()]

    def __call__(self, *arrays: Any) -> list[NDArray[Any]]:
        try:
            outputs: list[NDArray[Any]] = self._session.run(None, dict(zip(self._inputs, arrays, strict=True)))
        except Exception as error:
            raise ModelError(f"the network {self._path} failed: {_brief(error)}") from error
        return outputs


def on_gpu(array: NDArray[Any]) -> Any:
    """Return a copy in the GPU's memory, which a CUDA session takes in place of the array."""
    try:
        return OrtValue.ortvalue_from_numpy(array, "cuda")
    except Exception as error:
        raise ModelError(_brief(error)) from error


def prepare_cuda() -> None:
    """Load the CUDA libraries, or raise a `ModelError` that says what is missing."""
    if CUDA not in onnxruntime.get_available_providers():
        from importlib.metadata import distributions

        both = {"onnxruntime", "onnxruntime-gpu"} <= {each.name for each in distributions()}
        raise ModelError(_REINSTALL if both else "this build of ONNX Runtime has no CUDA provider")
    if not has_driver():
        raise ModelError("there is no NVIDIA driver on this machine")
    onnxruntime.set_default_logger_severity(_FATAL_ONLY)  # Providers are loaded before a session's own logger is.
    with redirect_stdout(StringIO()):  # It prints a line for each missing library. The session then names the cause.
        onnxruntime.preload_dlls()


def int8_saturates() -> bool:
    """Whether sums of int8 products overflow: with AVX2 but no VNNI. The runtime's cure is slow."""
    features = get_host_cpu_features()
    return bool(features.get("avx2")) and not features.get("avx512vnni" if features.get("avx512bw") else "avxvnni")


def _brief(error: Exception) -> str:
    """The runtime begins a message with places in its own source, and follows CUDA's cause with a dump of the call."""
    if cause := _CUDA_FAILURE.search(str(error)):
        return cause[0].strip()
    return str(error).strip().partition("\n")[0][-300:]
