from types import SimpleNamespace

import pytest

from hetbench.core.findings import messages
from hetbench.core.messages import Caller, called_by
from hetbench.data.loading import read_dataset
from hetbench.data.options import DataOptions
from support import refused


@pytest.fixture(scope="session")
def read():
    """Return a function that reads a data set, and adds `summary` and `warnings` in command-line wording."""

    def reading(data, target=(), drop=(), group=None, test=None, samples=None, **options):
        with called_by(Caller("command")):
            found = read_dataset(data, DataOptions(target=target, drop=drop, group=group, **options), test, samples)
            summary, warnings = messages(found.findings, "note"), messages(found.findings, "warning")
        return SimpleNamespace(**vars(found), summary=summary, warnings=warnings)

    return reading


@pytest.fixture
def save(tmp_path):
    def write(content, name="data.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.fixture
def table(save):
    """Return a function that writes a CSV file. Each column is a sequence, or a text with spaces between cells."""

    def write(file="data.csv", **columns):
        cells = [values.split() if isinstance(values, str) else values for values in columns.values()]
        return save("".join(",".join(map(str, row)) + "\n" for row in [columns, *zip(*cells, strict=True)]), file)

    return write


@pytest.fixture
def refusal(read):
    """Return a function that checks that a file is refused with a code, and gives the message."""

    def message(code, path, *args, **options):
        with refused(code) as caught:
            read(path, *args, **options)
        text = str(caught.value)
        assert str(path.parent) in text and "\n" not in text
        return text

    return message
