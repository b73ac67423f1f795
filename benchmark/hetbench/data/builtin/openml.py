"""A data set of openml.org as a DataFrame, through scikit-learn, which keeps what it downloads."""

import warnings
from pathlib import Path
from urllib.error import HTTPError

import pandas as pd
from scipy.sparse import issparse
from sklearn.datasets import fetch_openml

from hetbench.core.errors import InputError
from hetbench.core.findings import Finding
from hetbench.core.paths import downloads
from hetbench.core.text import one_line
from hetbench.data.formats.files import check_size
from hetbench.data.options import DataOptions


def read_openml(id: str, options: DataOptions) -> tuple[pd.DataFrame, DataOptions, list[Finding]]:
    """With the options completed by the set's own target, and OpenML's warnings about it."""
    if not (id.isascii() and id.isdecimal()):
        raise InputError(f"openml:{id} is no data set's number. Give the one on its page, such as openml:61.")
    try:
        with warnings.catch_warnings(record=True, action="always") as caught:
            found = fetch_openml(data_id=int(id), data_home=str(downloads()), n_retries=1)
    except HTTPError as error:
        raise InputError(f"OpenML did not give data set {id} ({error}). Check the number, or try later.") from None
    except Exception as error:  # it may be the network, or any fault of the file
        remedy = "Check the network, or download its ARFF file and give that."
        raise InputError(f"Could not get data set {id} from OpenML ({one_line(str(error))}). {remedy}") from None
    frame = found.frame
    if issparse(found.data):  # scikit-learn then gives no frame
        check_size(Path(f"openml:{id}"), *found.data.shape)
        frame = pd.DataFrame(found.data.toarray(), columns=found.feature_names)
        if found.target_names:
            frame[found.target_names] = found.target.reshape(len(frame), -1)
        options = options.model_copy(update={"categorical": (*options.categorical, *(found.categories or ()))})
    remarks = [one_line(str(warning.message)) for warning in caught if warning.category is UserWarning]
    findings = [Finding.of("openml", remark) for remark in remarks]
    return frame, options.model_copy(update={"target": options.target or tuple(found.target_names)}), findings
