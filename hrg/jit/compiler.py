"""numba's compiler, set up so that LLVM works on each piece of code once.

On its own, numba optimises every function three times and makes machine code of it, `np.empty` and `max` too, and then
does so again inside each caller. Here only a kernel that Python calls is optimised, together with all that it calls.
"""

from functools import partial
from typing import Any

from llvmlite import binding
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

from hrg.jit.boxing import Boxer

_PYTHON_WRAPPER, _ENVIRONMENT = "_ZN7cpython", "_ZN08NumbaEnv"
"""How numba's names for these begin."""


class KernelCompiler(Compiler):  # type: ignore[misc]
    """Compiles a function and its callees into `Library`s, and builds its results with `Boxer`."""

    def compile_extra(self, function: Any) -> Any:
        context = self.state.targetctx
        self.state.targetctx = context.subtarget(get_python_api=partial(Boxer, context))
        codegen = context.codegen()
        if self.state.flags.fastmath:  # Loops in vectors run a fifth faster after all of numba's passes.
            self.state.library = JITCodeLibrary(codegen, function.__qualname__)
            self.state.library.enable_object_caching()
        theirs, codegen._library_class = codegen._library_class, Library  # numba compiles in one thread at a time.
        try:
            return super().compile_extra(function)
        finally:
            codegen._library_class = theirs


class Library(JITCodeLibrary):  # type: ignore[misc]
    """The code of one function. Unless Python can call it, it stays as it is until it is linked into a caller."""

    _final_module: Any

    def _is_callable(self) -> bool:
        return any(function.name.startswith(_PYTHON_WRAPPER) for function in self._final_module.functions)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        if self._is_callable():
            super()._optimize_final_module()

    def _finalize_final_module(self) -> None:
        whole = self._final_module
        if not self._is_callable():  # numba only needs a place to store the address of each function's constants.
            variables = [str(each) for each in whole.global_variables if each.name.startswith(_ENVIRONMENT)]
            self._final_module = binding.parse_assembly("\n".join(variables))
        super()._finalize_final_module()
        self._final_module = whole
