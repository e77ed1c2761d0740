"""Compiled kernels on disk, each under a hash of what went into it, so that a stale one is never found.

numba alone looks only at a kernel's own file. The locators here replace its own through `NUMBA_CACHE_LOCATOR_CLASSES`.
As no path is part of the hash, all installations and checkouts of a user share one folder.
"""

from contextlib import suppress
from functools import cache
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import caching, config
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys

from hrg.jit.boxing import Boxer
from hrg.jit.compiler import KernelCompiler, Library
from hrg.jit.fingerprints import fingerprint


class _ByContent:
    """Makes one of numba's locators name a function's files by its `cache_key`."""

    def __init__(self, function: Any, file: str) -> None:
        super().__init__(function, file)  # type: ignore[call-arg]
        self._key: str = function.cache_key

    @classmethod
    def get_suitable_cache_subpath(cls, _file: str) -> str:
        return "hrgkit"

    def get_source_stamp(self) -> str:
        return self._key

    def get_disambiguator(self) -> str:
        return self._key


class NamedFolderLocator(_ByContent, caching.UserProvidedCacheLocator):  # type: ignore[misc]
    """Under `NUMBA_CACHE_DIR`, if that is set."""


class UserFolderLocator(_ByContent, caching.UserWideCacheLocator):  # type: ignore[misc]
    """In the user's cache folder."""


class SourceFolderLocator(_ByContent, caching.InTreeCacheLocator):  # type: ignore[misc]
    """In `__pycache__`, for a user who has no home."""


_LOCATORS = ",".join(f"{__name__}.{each.__name__}" for each in _ByContent.__subclasses__())


@cache
def _toolchain(context: Any) -> str:
    """Return a hash of what shapes every kernel: the libraries, their settings, the processor, and our compiler."""
    versions = numba.__version__, llvmlite.__version__, np.__version__
    settings = int(config.OPT), config.BOUNDSCHECK, config.DEBUGINFO_DEFAULT
    methods = [each for owner in (Boxer, KernelCompiler, Library) for each in vars(owner).values() if callable(each)]
    return fingerprint(versions, settings, context.codegen().magic_tuple(), methods)


class KernelCache:
    """A kernel's cache, as its dispatcher uses one. A damaged file or a full disk only means compiling again.

    Each signature has files of its own, so processes that compile at once cannot mix up their results.
    """

    cache_path = None

    def __init__(self, kernel: Any) -> None:
        self._kernel = kernel
        self._by_signature: dict[object, Any] = {}

    def has(self, signature: object) -> bool:
        """Whether code has been saved for a signature."""
        with suppress(Exception):  # There may be no folder, or a damaged index.
            return bool(self._files(signature)._cache_file._load_index())
        return False

    def is_writable(self) -> bool:
        """Whether there is a folder for the kernels whose signatures have been asked about."""
        return any(self._by_signature.values())

    def load_overload(self, signature: object, context: object) -> object:
        """Unlike numba's own, this does not first import its whole compiler, which takes half a second."""
        rtsys.initialize(context)
        if files := self._files(signature):
            try:
                return files._load_overload(signature, context)
            except Exception:  # A damaged pickle may raise anything.
                with suppress(OSError):
                    files.flush()
        return None

    def save_overload(self, signature: object, compiled: object) -> None:
        if files := self._files(signature):
            with suppress(Exception):  # Saving reads the index too, and that may be damaged and read-only.
                files.save_overload(signature, compiled)

    def _files(self, signature: object) -> Any:
        """Return numba's cache for one signature, or None if no folder is writable."""
        with global_compiler_lock:
            if signature not in self._by_signature:
                self._by_signature[signature] = self._locate(signature)
            return self._by_signature[signature]

    def _locate(self, signature: object) -> Any:
        function = self._kernel.py_func
        function.cache_key = fingerprint(_toolchain(self._kernel.targetctx), self._kernel, signature)
        theirs, config.CACHE_LOCATOR_CLASSES = config.CACHE_LOCATOR_CLASSES, _LOCATORS
        try:
            return caching.FunctionCache(function)
        except RuntimeError:
            return None
        finally:
            config.CACHE_LOCATOR_CLASSES = theirs
