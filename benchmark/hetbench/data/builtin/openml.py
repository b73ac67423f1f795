"""A data set of openml.org: its ARFF file, read like any other, and what OpenML says of its columns.

scikit-learn downloads and keeps both. Its public `fetch_openml` gives neither without also parsing the file, which
loses the declared types, fails on some sets, and spends the memory before any limit is checked.
"""

import hashlib
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.error import HTTPError

from sklearn.datasets import _openml

from hetbench.core.errors import InputError
from hetbench.core.findings import Finding
from hetbench.core.paths import downloads
from hetbench.core.text import one_line
from hetbench.data.formats import opened
from hetbench.data.formats.contents import Columns
from hetbench.data.formats.files import File, check_size, refusal
from hetbench.data.layout import Fetched
from hetbench.data.names import clean_text
from hetbench.data.options import DataOptions


def read_openml(id: str, options: DataOptions) -> tuple[Fetched, DataOptions, list[Finding]]:
    """With the options completed by the set's own target, and OpenML's warnings about it."""
    if not (id.isascii() and id.isdecimal()):
        raise InputError(f"openml:{id} is no data set's number. Give the one on its page, such as openml:61.")
    try:
        with warnings.catch_warnings(action="ignore"):  # that a request is tried again
            description, features, path = _download(int(id))
    except InputError:
        raise
    except (HTTPError, _openml.OpenMLError) as error:
        raise InputError(f"OpenML did not give data set {id} ({error}). Check the number, or try later.") from None
    except Exception as error:  # it may be the network, or any fault of a reply
        remedy = "Check the network, or download its ARFF file and give that."
        raise InputError(f"Could not get data set {id} from OpenML ({one_line(str(error))}). {remedy}") from None

    file = File(path, options.encoding)
    with opened(file) as columns:
        if not isinstance(columns, Columns):
            raise refusal(path, "OpenML gave no ARFF file. Download the data set from its page, and give that.")

    def marked(*marks: str) -> list[str]:
        names = {clean_text(feature["name"]) for feature in features if "true" in map(feature.get, marks)}
        return [name for name in columns.names if name in names]

    declared = replace(columns.declared, annotations=marked("is_ignore", "is_row_identifier"))
    table = replace(columns, declared=declared, findings=file.findings, usual_target=None)
    options = options.model_copy(update={"target": options.target or tuple(marked("is_target"))})
    return Fetched(Path(f"openml:{id}"), table), options, _remarks(description)


def _download(id: int) -> tuple[dict[str, Any], list[dict[str, str]], Path]:
    home = str(downloads() / "openml")
    description = _openml._get_data_description_by_id(id, home, n_retries=1)
    features = _openml._get_data_features(id, home, n_retries=1)
    address = description["url"]
    if hasattr(_openml, "_DATA_FILE"):  # scikit-learn 1.6 takes a path on the server
        address = _openml._DATA_FILE.format(description["file_id"])
    stream = _openml._open_openml_url(address, home, n_retries=1)
    path, checksum = Path(stream.name), hashlib.md5(usedforsecurity=False)
    try:
        with stream:
            while block := stream.read(2**24):
                check_size(Path(f"openml:{id}"), n_bytes=stream.tell())
                checksum.update(block)
        if checksum.hexdigest() != description["md5_checksum"]:
            raise ValueError("the file does not have its checksum")
    except Exception:
        path.unlink()  # so that the next try downloads it again
        raise
    return description, features, path


def _remarks(description: dict[str, Any]) -> list[Finding]:
    remarks = []
    if description["status"] != "active":
        which = f"version {description['version']} of {description['name']}"
        remarks.append(f"OpenML marks {which} as inactive, which means that faults were found. Look for a later one.")
    for kind in "error", "warning":
        if kind in description:
            remarks.append(f"OpenML has this {kind} on record for the data set: {description[kind]}")
    return [Finding.of("openml", one_line(remark)) for remark in remarks]
