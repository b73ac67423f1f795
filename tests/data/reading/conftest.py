from types import SimpleNamespace

import pytest

from hetbench.core.errors import InputError
from hetbench.core.findings import messages
from hetbench.data.loading import read_dataset
from hetbench.data.options import DataOptions


@pytest.fixture(scope="session")
def read():
    """A reading, with the messages of its notes as `summary` and those of its warnings as `warnings`."""

    def reading(data, target=(), drop=(), group=None, test=None, samples=None, **options):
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
    """A CSV file with these columns, each a sequence or a text with spaces between its cells."""

    def write(file="data.csv", **columns):
        cells = [values.split() if isinstance(values, str) else values for values in columns.values()]
        return save("".join(",".join(map(str, row)) + "\n" for row in [columns, *zip(*cells, strict=True)]), file)

    return write


@pytest.fixture
def refusal(read):
    """The message with which a file is refused."""

    def message(path, *args, **options):
        with pytest.raises(InputError) as caught:
            read(path, *args, **options)
        text = str(caught.value)
        assert str(path.parent) in text and "\n" not in text
        return text

    return message
