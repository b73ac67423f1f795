"""Measures what each preparation is worth on real data of its kind."""

from pathlib import Path
from typing import Any

import click

import hetbench
from hetbench.views.formats import Table
from studies.evidence import record

CLASSIFIERS, REGRESSORS = ["elastic-net", "svm"], ["ridge", "svm"]


def cases(folder: Path) -> list[tuple[str, str, str, dict[str, Any]]]:
    """Return the name, the preparation, the metric and the options of each comparison."""

    def study(file: str, sheet: str, target: str) -> dict[str, Any]:
        files = {"data": folder / file, "samples": folder / sheet}
        return files | {"transpose": True, "target": target, "methods": CLASSIFIERS}

    mayonnaise = {"data": folder / "mayonnaise.csv", "target": "oil", "methods": ["logistic-regression", "svm"]}
    return [
        ("zeller", "counts", "auc", study("zeller-species.tsv", "zeller-samples.csv", "Group")),
        ("kostic", "counts", "auc", study("kostic-taxa.txt", "kostic-samples.txt", "Var")),
        ("breast-cancer", "log", "auc", {"suite": "demo", "datasets": "breast-cancer", "methods": CLASSIFIERS}),
        ("hill-valley", "spectra", "error", {"suite": "small", "datasets": "hill-valley", "methods": ["svm"]}),
        ("mayonnaise", "spectra", "error", mayonnaise),
        ("meats", "spectra", "r2", {"suite": "numeric", "datasets": "meats", "methods": REGRESSORS}),
        ("gasoline", "spectra", "r2", {"suite": "numeric", "datasets": "gasoline", "methods": REGRESSORS}),
    ]


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    """FOLDER has the files of the three published studies."""
    rows = []
    for name, prepare, metric, options in cases(folder):
        options |= {"reps": 10, "train_fraction": 0.8, "progress": lambda _: None}
        runs = [hetbench.run(**options, prepare=own) for own in ("none", prepare)]
        raw, prepared = (run.summary(metric).set_index("method")["mean"] for run in runs)
        digits = 1 if metric == "error" else 3
        rows += [[name, prepare, id, metric, f"{raw[id]:.{digits}f}", f"{prepared[id]:.{digits}f}"] for id in raw.index]
    header = ["Data", "Preparation", "Method", "Metric", "Raw", "Prepared"]
    record("preparations", Table("Mean score over ten splits", header, [rows], label_columns=4))


if __name__ == "__main__":
    main()
