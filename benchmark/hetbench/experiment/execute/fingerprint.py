"""The versions and checksums of the code behind a trial."""

import hashlib
from collections.abc import Iterable
from functools import cache
from importlib import metadata

import hetbench
from hetbench.core.paths import source_digest
from hetbench.core.seeds import digest
from hetbench.experiment.plan.command_method import CommandMethod
from hetbench.experiment.plan.method import Method

_LIBRARIES = {name: name for name in ("numba", "llvmlite", "numpy", "scipy")} | {"sklearn": "scikit-learn"}

_distributions = cache(metadata.packages_distributions)


@cache
def _library_versions() -> dict[str, str]:
    return {library: metadata.version(library) for library in _LIBRARIES.values()}


def versions() -> dict[str, str]:
    """Return the versions of everything that a built-in method needs to compute a trial."""
    source = source_digest("auto", "baselines", "boosting", "core", "data", "experiment", "fitting", "kernels")
    return {"hetbench": hetbench.__version__, "hetbench source": source} | _library_versions()


def versions_behind(methods: Iterable[Method]) -> dict[str, str]:
    """Return the versions of the other installed packages that these methods come from."""
    packages = {method.peer_library or method.spec.module.partition(".")[0] for method in methods if not method.sources}
    others = sorted(packages - {"hetbench", *_LIBRARIES})
    return {name: metadata.version(name) for package in others for name in _distributions().get(package, ())}


def fingerprint(method: Method) -> str:
    """Return a checksum of a method's code, for the keys of its trials in the cache.

    It is complete only for a built-in method. A user's estimator may also depend on files and packages that are not
    covered, which is why the cache is not trusted with its trials by default.
    """
    pickled = method.packed and hashlib.sha256(method.packed.data).hexdigest()
    program = method.program.executable if isinstance(method, CommandMethod) else None
    return digest(versions(), versions_behind([method]), method.own_code, pickled or program)
