"""The one place that decides how kernels are compiled and cached."""

import contextlib
import gc
import re
from collections.abc import Callable
from functools import cache, partial, wraps
from typing import Any

import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

from hetbench.core.paths import PACKAGE, compiled_kernels, source_digest

_ALWAYS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


@cache
def files_behind(module: str) -> frozenset[str]:
    """A module's file, and those of all the modules of hetbench that it imports from, however indirectly."""
    file = module.removeprefix("hetbench.").replace(".", "/") + ".py"
    imported = re.findall(r"^from (hetbench\.\S+) import", (PACKAGE / file).read_text(encoding="utf-8"), re.MULTILINE)
    return frozenset({file}).union(*map(files_behind, imported))


class _UncollectedCompiler(Compiler):
    """Compiling makes millions of small objects, and searching them for garbage takes nearly a tenth of its time."""

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(function)
        finally:
            if was_collecting:
                gc.enable()


def _cached(function: Callable[..., Any], **options: Any) -> Any:
    # Numba's cache misses edits to callees in other files, so its folder is named after all of them. So is the
    # function, which names its files, because Numba turns to another folder where it cannot write to this one.
    digest = source_digest(*sorted(files_behind(function.__module__)))
    function.__qualname__ += f"_{digest[:8]}"
    dispatcher = numba.njit(function, **_ALWAYS, **options, pipeline_class=_UncollectedCompiler)
    config: Any = numba.config
    usual_folder, config.CACHE_DIR = config.CACHE_DIR, str(compiled_kernels() / digest)
    try:
        with contextlib.suppress(RuntimeError):  # nowhere to write: compile in each process
            dispatcher.enable_caching()
    finally:
        config.CACHE_DIR = usual_folder
    return dispatcher


class _UnoptimisedLibrary(JITCodeLibrary):
    """LLVM code that is only ever linked into a caller, and so needs no optimising and no machine code of its own."""

    def _optimize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # Numba keeps this copy for the callers
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"


class _CalleeCompiler(Compiler):
    def __init__(self, typing_context: Any, target_context: Any, _: Any, *rest: Any) -> None:
        super().__init__(typing_context, target_context, _UnoptimisedLibrary(target_context.codegen(), "callee"), *rest)


# That compiler overrides a private method. A Numba that it has not been tried on compiles in its own, slower way.
_IS_TRIED = numba.version_info.short <= (0, 68)
_FOR_CALLERS: dict[str, Any] = {"no_cpython_wrapper": True, "pipeline_class": _CalleeCompiler} if _IS_TRIED else {}


def _compile(function: Callable[..., Any], **options: Any) -> Any:
    """Python's calls go to a cached kernel, and other kernels' calls to a twin that is optimised only inside them.

    Left to itself, Numba optimises a function and makes its machine code again at every level of calls above it.
    """
    for_python = _cached(function, **options)

    @wraps(function)
    def call(*arguments: Any) -> Any:
        return for_python(*arguments)

    twin = numba.njit(function, **_ALWAYS, **options, **_FOR_CALLERS)
    vars(call).update(twin=twin, _numba_type_=numba.typeof(twin))  # the type alone would not keep the twin alive
    return call


# Sums may be reordered, which is what lets them vectorise. NaN and infinity keep their meaning.
_REORDER = {"reassoc", "contract", "nsz"}

# For code that allocates or returns arrays, or draws random numbers.
allocating_kernel = partial(_compile, fastmath=_REORDER, _nrt=True)

# Without reference counting, which costs more than the arithmetic on rows of a few hundred numbers.
kernel = partial(_compile, fastmath=_REORDER, _nrt=False)

# For the steps of a kernel that are too short to pay for a call.
inlined = partial(kernel, forceinline=True)

# For scalar formulas whose order of operations matters. They are inlined so that the caller's loop vectorises.
formula = partial(_compile, fastmath={"contract"}, _nrt=False, forceinline=True)

# For a step that is optimised on its own before it is inlined, so that the order of its sum does not follow its caller.
summation = partial(_cached, fastmath=_REORDER, _nrt=False, forceinline=True)
