"""Users' own files. Each format gives a `Table` of raw columns, and one path leads from there to a `Dataset`."""

from hetbench.data.readers.reading import Reading, read_dataset

__all__ = ["Reading", "read_dataset"]
