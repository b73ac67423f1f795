"""A data set of openml.org: its ARFF file, read like any other, and what OpenML says of its columns.

scikit-learn's `fetch_openml` is not used. It has no timeout, and it also parses the file, which loses the declared
types, fails on some sets, and spends the memory before any limit is checked.
"""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from pydantic import AliasPath, BaseModel, Field, ValidationError

from hetbench.core.errors import InputError
from hetbench.core.findings import Finding
from hetbench.core.paths import downloads
from hetbench.core.text import one_line
from hetbench.data.builtin import download
from hetbench.data.formats import opened
from hetbench.data.formats.contents import RawTable
from hetbench.data.formats.files import MAX_BYTES, File, refusal
from hetbench.data.layout import Fetched
from hetbench.data.names import clean_text
from hetbench.data.options import DataOptions

_API = "https://www.openml.org/api/v1/json/data"
_NO_SUCH_SET = 404, 412  # OpenML answers 412 to a number that it does not know.

T = TypeVar("T")
Reply = TypeVar("Reply", bound=BaseModel)


class _Description(BaseModel):
    name: str
    version: str | int
    status: str
    url: str
    md5_checksum: str
    error: Any = None
    warning: Any = None


class _DescriptionReply(BaseModel):
    data_set_description: _Description


class _Feature(BaseModel):
    name: str
    is_target: bool = False
    is_ignore: bool = False
    is_row_identifier: bool = False


class _FeaturesReply(BaseModel):
    features: list[_Feature] = Field(validation_alias=AliasPath("data_features", "feature"))


def read_openml(id: str, options: DataOptions) -> tuple[Fetched, DataOptions, list[Finding]]:
    """Download a data set, and return its table, the options to read it with, and OpenML's warnings about it.

    If the options name no target, the data set's default target is added to them.
    """
    if not (id.isascii() and id.isdecimal()):
        problem = f"openml:{id} is not the number of a data set."
        raise InputError("bad-openml-id", problem, "Give the one on its page, such as openml:61.")
    try:
        description, features, path = _download(int(id))
    except download.UnavailableError as error:
        problem = f"Could not get data set {id} from OpenML ({one_line(str(error))})."
        raise InputError("download-failed", problem, _remedy(error)) from None
    except OSError as error:
        problem = f"Could not keep OpenML's data set {id} in {downloads()} ({error.strerror})."
        remedy = "Free some space, or set HETBENCH_HOME to a folder that you can write to."
        raise InputError("cannot-write", problem, remedy) from None

    file = File(path, options.encoding)
    with opened(file) as raw:
        if not isinstance(raw, RawTable):
            remedy = "Download the data set from its page, and give that."
            raise refusal(path, "unsupported-format", "OpenML gave no ARFF file.", remedy)

    def marked(*marks: str) -> list[str]:
        names = {clean_text(feature.name) for feature in features if any(getattr(feature, mark) for mark in marks)}
        return [name for name in raw.names if name in names]

    declared = replace(raw.declared, annotations=marked("is_ignore", "is_row_identifier"))
    table = replace(raw, declared=declared, findings=file.findings, default_target=None)
    options = options.model_copy(update={"target": options.target or tuple(marked("is_target"))})
    return Fetched(Path(f"openml:{id}"), table), options, _remarks(description)


def _remedy(error: download.UnavailableError) -> str:
    if isinstance(error, download.TooLargeError):
        return "Download it from its page, and keep fewer rows or columns."
    if isinstance(error, download.StatusError) and error.status in _NO_SUCH_SET:
        return "Check the number, or try later."
    return "Check the network and try later, or download its ARFF file and give that."


def _download(id: int) -> tuple[_Description, list[_Feature], Path]:
    folder = downloads() / "openml" / str(id)
    description = _reply(_DescriptionReply, f"{_API}/{id}", folder / "description.json").data_set_description
    features = _reply(_FeaturesReply, f"{_API}/features/{id}", folder / "features.json").features
    path = _cached(description.url, folder / f"{id}.arff", MAX_BYTES, partial(_verified, description.md5_checksum))
    return description, features, path


def _reply(model: type[Reply], url: str, path: Path) -> Reply:
    try:
        return _cached(url, path, download.MAX_BYTES, lambda saved: model.model_validate_json(saved.read_bytes()))
    except ValidationError:
        raise download.UnavailableError("the reply does not describe a data set") from None


def _verified(md5: str, path: Path) -> Path:
    with path.open("rb") as file:
        if hashlib.file_digest(file, partial(hashlib.md5, usedforsecurity=False)).hexdigest() != md5:
            raise download.UnavailableError("the file does not match its checksum")
    return path


def _cached(url: str, path: Path, max_bytes: int, read: Callable[[Path], T]) -> T:
    """Download a file unless it is in the cache, and read it. A file that cannot be read is not kept."""
    if not path.is_file():
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder) / path.name
            with draft.open("wb") as output:
                download.stream(url, output, max_bytes, retries=1)
            draft.replace(path)
    try:
        return read(path)
    except (ValidationError, download.UnavailableError):
        path.unlink(missing_ok=True)
        raise


def _remarks(description: _Description) -> list[Finding]:
    remarks = []
    if description.status != "active":
        which = f"version {description.version} of {description.name}"
        problem = f"OpenML marks {which} as inactive, which means that faults were found."
        remarks.append(Finding.of("openml", problem, "Look for a later one."))
    for kind, text in ("error", description.error), ("warning", description.warning):
        if text:
            remarks.append(Finding.of("openml", f"OpenML has this {kind} on record for the data set: {text}"))
    return remarks
