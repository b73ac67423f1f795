"""The decorators that compile kernels with Numba, and cache the compiled code on disk.

A kernel may use kernels and constants only from its own folder and from `kernels/`. It is compiled again after an edit
to any file there.
"""

import contextlib
import gc
from collections.abc import Callable
from functools import partial, wraps
from typing import Any

import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

from hetbench.core.paths import compiled_kernels, source_digest

_ALWAYS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


class _NoGarbageCollection(Compiler):
    """A compiler that pauses garbage collection, which would take nearly a tenth of the compilation time."""

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(function)
        finally:
            if was_collecting:
                gc.enable()


def _cached(function: Callable[..., Any], **options: Any) -> Any:
    """Return the function as a Numba dispatcher whose compiled code is cached on disk."""
    # Numba does not notice an edit to a called function in another file, so the cache folder is named after a checksum
    # of every file that the kernel may use. The checksum is also added to the function's name, and so to its cache
    # files, because Numba falls back to another folder if it cannot write to this one.
    own_folder = "/".join(function.__module__.split(".")[1:-1])
    digest = source_digest("kernels", own_folder)
    function.__qualname__ += f"_{digest[:8]}"
    dispatcher = numba.njit(function, **_ALWAYS, **options, pipeline_class=_NoGarbageCollection)
    config: Any = numba.config
    previous_folder, config.CACHE_DIR = config.CACHE_DIR, str(compiled_kernels() / digest)
    try:
        with contextlib.suppress(RuntimeError):  # If no folder is writable, each process compiles for itself.
            dispatcher.enable_caching()
    finally:
        config.CACHE_DIR = previous_folder
    return dispatcher


class _UnoptimisedLibrary(JITCodeLibrary):
    """LLVM code that is only ever linked into a caller, and so needs no optimising and no machine code of its own."""

    def _optimize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # Numba keeps this copy, to link it into the callers.
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"


class _CalleeCompiler(Compiler):
    """A compiler for a kernel that another kernel calls. It leaves all optimisation to the caller."""

    def __init__(self, typing_context: Any, target_context: Any, _: Any, *rest: Any) -> None:
        super().__init__(typing_context, target_context, _UnoptimisedLibrary(target_context.codegen(), "callee"), *rest)


# `_UnoptimisedLibrary` overrides a private method of Numba, which shortens compilation (see docs/evidence/speed.md). A
# version of Numba on which that has not been tested compiles in its normal, slower way.
_IS_TESTED = numba.version_info.short <= (0, 68)
_FOR_CALLERS: dict[str, Any] = {"no_cpython_wrapper": True, "pipeline_class": _CalleeCompiler} if _IS_TESTED else {}


def _compile(function: Callable[..., Any], **options: Any) -> Any:
    """Return the function as a kernel that both Python and other kernels can call.

    Python calls a cached version. Other kernels call a second version, which is optimised only as a part of them.
    Otherwise Numba would optimise a function, and generate its machine code, again at every level of calls above it.
    """
    for_python = _cached(function, **options)

    @wraps(function)
    def call(*arguments: Any) -> Any:
        return for_python(*arguments)

    for_kernels = numba.njit(function, **_ALWAYS, **options, **_FOR_CALLERS)
    # Numba's type holds only a weak reference to the dispatcher, so the dispatcher is stored too.
    vars(call).update(for_kernels=for_kernels, _numba_type_=numba.typeof(for_kernels))
    return call


# Sums may be reordered, which is what lets them vectorise. NaN and infinity keep their meaning.
_REORDER = {"reassoc", "contract", "nsz"}

# Use this for code that allocates or returns arrays, or draws random numbers.
allocating_kernel = partial(_compile, fastmath=_REORDER, _nrt=True)

# This is the default. It turns off reference counting, which costs more than the arithmetic on short arrays.
kernel = partial(_compile, fastmath=_REORDER, _nrt=False)

# Use this for a part of a kernel that is so short that a function call would slow it down.
inlined = partial(kernel, forceinline=True)

# Use this for a scalar formula whose order of operations matters. It is inlined, so that the caller's loop vectorises.
formula = partial(_compile, fastmath={"contract"}, _nrt=False, forceinline=True)

# Use this for a sum that must round alike in every caller. It is optimised on its own before it is inlined.
summation = partial(_cached, fastmath=_REORDER, _nrt=False, forceinline=True)
