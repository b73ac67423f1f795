"""What changes when the code behind a trial does, and not when other code does."""

import hashlib
import re
import site
import sys
from collections.abc import Callable, Iterable
from functools import cache
from importlib import metadata
from importlib.util import decode_source, find_spec
from pathlib import Path
from typing import Any

import hetbench
from hetbench.core.paths import PACKAGE, source_digest
from hetbench.core.seeds import digest
from hetbench.experiment.plan.method import Method
from hetbench.experiment.plan.user_code import imports

_LIBRARIES = {name: name for name in ("numba", "llvmlite", "numpy", "scipy")} | {"sklearn": "scikit-learn"}
_RUNS_TRIALS = "hetbench.experiment.model.trial"


@cache
def _library_versions() -> dict[str, str]:
    return {library: metadata.version(library) for library in _LIBRARIES.values()}


def versions() -> dict[str, str]:
    """Of all that every built-in method needs to compute a trial."""
    source = source_digest("auto", "baselines", "boosting", "core", "kernels", "data/dataset.py", "experiment")
    return {"hetbench": hetbench.__version__, "hetbench source": source} | _library_versions()


def versions_behind(methods: Iterable[Method]) -> dict[str, str]:
    """Of the other installed packages that these methods come from."""
    packages = {method.peer_library or method.spec.module.partition(".")[0] for method in methods if not method.sources}
    others = sorted(packages - {"hetbench", *_LIBRARIES})
    return {name: metadata.version(name) for package in others for name in _distributions().get(package, ())}


def fingerprint(method: Method) -> str | None:
    """None for an object whose code is in no file. A class in a notebook can change with nothing to show for it."""
    if method.packed is None:
        named = [getattr(method.factory(), "__module__", None) or method.spec.module]
        if method.spec.module.partition(".")[0] != "hetbench":  # whose `__init__` leads to all of hetbench
            named.append(method.spec.module)
        own = [source.text for source in method.sources.values()]
        named += [name for text in own for name in imports(text)]
    elif method.packed.modules is not None:
        named, own = list(method.packed.modules), [hashlib.sha256(method.packed.data).hexdigest()]
    else:
        return None
    named += filter(None, [method.peer_library])
    modules = [name for name in named if name.partition(".")[0] not in method.sources]
    return digest(_library_versions(), own, _closure([_RUNS_TRIALS, *map(_unit, modules)], _stamp_and_imports))


def _closure(names: Iterable[str], describe: Callable[[str], tuple[Any, Iterable[str]]]) -> dict[str, Any]:
    """`describe` gives a name's stamp, and the names that it leads to."""
    stamps, wanted = {}, list(names)
    while wanted:
        if (name := wanted.pop()) not in stamps:
            stamps[name], further = describe(name)
            wanted += further
    return stamps


def _unit(module: str) -> str:
    """hetbench is followed module by module, and any other package as a whole."""
    top = module.partition(".")[0]
    return module if top == "hetbench" else top


def _stamp_and_imports(unit: str) -> tuple[Any, Iterable[str]]:
    if unit.partition(".")[0] == "hetbench":
        return _own_module(unit)
    if unit in sys.stdlib_module_names or unit in _LIBRARIES or not (files := _files(unit)):
        return None, ()
    # Sizes and times, since an editable install changes with no new version, and some packages are huge.
    stamps = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    installed = _closure(_distributions().get(unit, ()), _version_and_requirements)
    if any(files[0].is_relative_to(folder) for folder in (*site.getsitepackages(), site.getusersitepackages())):
        return (stamps, installed), ()  # its optional imports would lead to everything, so it is taken at its word
    return (stamps, installed), [_unit(name) for file in files if file.suffix == ".py" for name in _imports_of(file)]


@cache
def _own_module(module: str) -> tuple[str | None, list[str]]:
    path = PACKAGE.joinpath(*module.split(".")[1:])
    file = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    # Listed by hand, as `COCOA.py` would be found where case does not matter.
    if not file.parent.is_dir() or file.name not in {other.name for other in file.parent.iterdir()}:
        return None, []
    text = file.read_text(encoding="utf-8")
    return digest(text), [name for name in imports(text) if name.partition(".")[0] == "hetbench"]


def _files(package: str) -> list[Path]:
    try:
        spec = find_spec(package)
    except ValueError:  # a module that was made in memory
        return []
    if spec is None:
        return []
    files = [file for folder in spec.submodule_search_locations or () for file in Path(folder).rglob("*")]
    code = [file for file in files if file.suffix in (".py", ".so", ".pyd")] or [Path(spec.origin or "")]
    return sorted(file for file in code if file.is_file())


def _imports_of(file: Path) -> list[str]:
    try:
        return imports(decode_source(file.read_bytes()))
    except (SyntaxError, ValueError):  # then nothing imports it either
        return []


_distributions = cache(metadata.packages_distributions)


def _version_and_requirements(distribution: str) -> tuple[str | None, list[str]]:
    try:
        needed = [line for line in metadata.requires(distribution) or () if "extra ==" not in line]
        return metadata.version(distribution), [re.split(r"[^\w.-]", line)[0] for line in needed]
    except metadata.PackageNotFoundError:
        return None, []
