"""`datasets.yaml`: where the paper's data comes from, and what it must look like."""

from functools import cache

from hetbench._paths import shipped
from hetbench._schema import Schema, read_yaml


class RemoteFile(Schema):
    url: str
    sha256: str

    @property
    def name(self) -> str:
        return self.url.rsplit("/", 1)[-1]


class Entry(Schema):
    credit: str
    rows: int
    features: int
    labels: int = 0  # none for a binary data set
    train_sizes: tuple[int, ...] = ()
    data: tuple[RemoteFile, ...]
    splits: RemoteFile

    @property
    def files(self) -> tuple[RemoteFile, ...]:
        return (*self.data, self.splits)


@cache
def registry() -> dict[str, Entry]:
    return read_yaml(shipped("datasets.yaml"), dict[str, Entry])
