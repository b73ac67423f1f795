"""Lists what the safeguards decide on real tables and studies, which do not ship with hetbench."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import click

from hetbench.core.errors import InputError
from hetbench.data.loading import read_dataset
from hetbench.data.options import DataOptions
from hetbench.data.safeguards import guarded
from hetbench.views.formats import Table
from studies.evidence import record

# Each study's target, and its sample sheet if the samples are the columns of its file.
STUDIES = {
    "gbsg.csv": ("status", None),
    "heart-hospitals.csv": ("disease", None),
    "kostic-taxa.txt": ("Var", "kostic-samples.txt"),
    "mayonnaise.csv": ("oil", None),
    "stemcells.csv": ("celltype", "stemcells-samples.csv"),
    "zeller-species.tsv": ("Group", "zeller-samples.csv"),
}


def decisions(file: Path, samples: Path | None = None, **options: Any) -> Iterator[list[str]]:
    """Yield a row for each decision on the file, or for its refusal."""
    name = file.name.partition(".")[0]
    try:
        _, found = guarded(partial(read_dataset, file, samples=samples), DataOptions(**options))
    except InputError as error:
        yield [name, f"refused: {error.code}", str(error.message.cause).removeprefix(f"{file}: ").partition(". ")[0]]
    else:
        yield from ([name, decision.code, decision.evidence] for decision in found)


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    """FOLDER has tables/, with the target named `target` or last in an ARFF file, and studies/."""
    found = {}
    for name, (target, sheet) in STUDIES.items():
        samples = folder / "studies" / sheet if sheet else None
        found[name] = list(decisions(folder / "studies" / name, samples, target=target, transpose=bool(sheet)))
    for file in sorted((folder / "tables").iterdir()):
        found[file.name] = list(decisions(file, target=("target",) if ".csv" in file.suffixes else ()))
    rows = [row for own in found.values() for row in own]
    alone = [name.partition(".")[0] for name, own in found.items() if not own]
    note = f"No safeguard acted on the other {len(alone)}: {', '.join(alone)}."
    record("safeguard-decisions", Table("Decisions", ["Data", "Decision", "Evidence"], [rows], [note], label_columns=3))


if __name__ == "__main__":
    main()
