"""Sending users' code to the workers, which share no files: `.py` files beside a suite, and estimator objects."""

import ast
import io
import pickle
import sys
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from importlib.abc import MetaPathFinder, SourceLoader
from importlib.machinery import ModuleSpec
from importlib.util import decode_source, spec_from_loader
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, NamedTuple, Self

import cloudpickle

from hetbench.core.errors import InputError


class SourceFile(NamedTuple):
    path: str
    text: str


Sources = Mapping[str, SourceFile]  # by module name


def collect(module: str, folder: Path) -> dict[str, SourceFile]:
    """Return the source of the module or package if it is in `folder`, and of all that it imports from there."""
    sources: dict[str, SourceFile] = {}
    wanted = [module]
    while wanted:
        top = wanted.pop().partition(".")[0]
        if top in sources:
            continue
        is_package = (folder / top / "__init__.py").is_file()
        for path in sorted((folder / top).rglob("*.py")) if is_package else [folder / f"{top}.py"]:
            if path.is_file():
                name = ".".join(path.relative_to(folder).with_suffix("").parts).removesuffix(".__init__")
                try:
                    sources[name] = SourceFile(str(path.resolve()), decode_source(path.read_bytes()))
                    wanted += imports(sources[name].text)
                except (SyntaxError, ValueError) as error:
                    raise InputError("cannot-import", f"{path} is not valid Python: {error}.") from None
    return sources


def imports(text: str) -> list[str]:
    """Return the modules that a source imports. `from a import b` gives a and a.b, since b may be a module too."""
    names = []
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return names


class _Importer(MetaPathFinder, SourceLoader):
    """An import hook that serves modules from sources held in memory."""

    def __init__(self) -> None:
        self.sources: dict[str, SourceFile] = {}

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        loader: Any = self  # the stubs ask for load_module, which Python 3.15 has dropped
        return spec_from_loader(name, loader) if name in self.sources else None

    def get_filename(self, name: str) -> str:
        return self.sources[name].path

    def get_data(self, path: str) -> bytes:
        return next(source.text for source in self.sources.values() if source.path == path).encode()

    def source_to_code(self, data: bytes, path: str, *args: object, **kwargs: object) -> object:  # type: ignore[override]
        return compile(data.decode(), path, "exec", dont_inherit=True)  # `collect` has applied any coding line


_importer = _Importer()


def make_importable(sources: Sources) -> None:
    """Make these sources importable in this process, in place of any earlier versions of them."""
    for name in sources.keys() & sys.modules.keys() - _importer.sources.keys():
        problem = f"{Path(sources[name].path).name} has the name of a module that is in use."
        raise InputError("cannot-import", problem, "Rename it.")
    if any(_importer.sources.get(name) != source for name, source in sources.items()):
        for name in sources:
            sys.modules.pop(name, None)
        _importer.sources.update(sources)
    if sources and _importer not in sys.meta_path:
        sys.meta_path.insert(0, _importer)


@dataclass(frozen=True)
class PackedObject:
    """A pickled estimator object."""

    data: bytes = field(repr=False)
    # The process that packed it keeps the object, because unpickling there would overwrite the user's own class.
    original: Any = None

    def unpacked(self) -> Any:
        return pickle.loads(self.data) if self.original is None else deepcopy(self.original)

    def __reduce__(self) -> tuple[Any, ...]:
        return PackedObject, (self.data,)

    def __deepcopy__(self, _: Any) -> Self:
        return self


class _Packer(cloudpickle.Pickler):
    """A pickler that records the modules of the classes and functions that it meets."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.modules: set[str] = set()

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, type | FunctionType):
            self.modules.add(obj.__module__ or "builtins")
        return super().reducer_override(obj)


def packed(estimator: Any) -> PackedObject:
    """Pickle an estimator, together with any of its code that a worker could not import."""
    by_value: list[ModuleType] = []
    try:
        while True:
            packer = _Packer(buffer := io.BytesIO())
            packer.dump(estimator)
            modules = [sys.modules[name] for name in packer.modules & sys.modules.keys() - {"__main__"}]
            hidden = [module for module in modules if module not in by_value and not _can_be_imported(module)]
            if not hidden:
                return PackedObject(buffer.getvalue(), deepcopy(estimator))
            for module in hidden:
                cloudpickle.register_pickle_by_value(module)
                by_value.append(module)
    finally:
        for module in by_value:
            cloudpickle.unregister_pickle_by_value(module)


def _can_be_imported(module: ModuleType) -> bool:
    """Return whether a new process with the same `sys.path` could import the module, even if it is loaded here."""
    top = module.__name__.partition(".")[0]
    return any(finder.find_spec(top, None) for finder in sys.meta_path if finder is not _importer)
