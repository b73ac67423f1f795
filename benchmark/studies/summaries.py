"""Reduces the measured CSV files of results/evidence/ to the small tables of docs/evidence/."""

from collections import defaultdict
from statistics import fmean

from hetbench.views.formats import Table
from studies.csv_tables import read

Rows = list[dict[str, str]]


def _numbers(rows: Rows, column: str) -> list[float]:
    return [float(row[column]) for row in rows]


def sources(*names: str) -> str:
    """Return a Markdown list of links to these files, grouped by the processor that they were measured on."""
    links = defaultdict(list)
    for name in names:
        links[read(name)[0]["Processor"]].append(f"[{name}.csv](../../results/evidence/{name}.csv)")
    return "\n".join(f"- Measured on {processor}: {', '.join(own)}." for processor, own in links.items())


def verdict() -> Table:
    rows = []
    for task in "classification", "regression":
        for signal in "none", "weak", "clear":
            settings = [row for row in read(f"verdict-{task}-{signal}") if row["Data sets"] != "0"]
            counts, coverages = _numbers(settings, "Data sets"), _numbers(settings, "Coverage, %")
            claimed = fmean(_numbers(settings, "Signal claimed, %"), counts)
            shares = f"{claimed:.1f}", f"{fmean(coverages, counts):.1f}", f"{min(coverages):.0f}"
            rows.append([task, signal, f"{sum(counts):,.0f}", *shares])
    header = ["Task", "Signal", "Data sets", "Signal claimed, %", "Coverage, %", "Coverage in the worst setting, %"]
    return Table("", header, [rows], label_columns=2)


def calibration() -> Table:
    """Average each method's log loss over the cases with one class a row, apart for noise and for signal."""
    cases = [case for case in read("calibration") if "labels" not in case["Data"]]
    noise = [case for case in cases if case["Data"].startswith("Noise")]
    signal = [case for case in cases if case not in noise]

    def mean(part: Rows, column: str) -> str:
        return f"{fmean(_numbers(part, column)):.2f}" if part[0][column] else "–"

    methods = [column.removesuffix(", after") for column, cell in cases[0].items() if cell and ", after" in column]
    rows = [
        [method, *(mean(part, f"{method}, {when}") for part in (noise, signal) for when in ("before", "after"))]
        for method in methods
    ]
    rows.append(["dummy", *(mean(part, "dummy") for part in (noise, noise, signal, signal))])
    return Table("", ["Mean log loss", "Noise, before", "Noise, after", "Signal, before", "Signal, after"], [rows])


def intervals() -> Table:
    *datasets, overall, low, high = read("intervals")
    methods = [column for column in overall if column not in ("Data set", "Rows tested", "Command", "Processor")]
    rows = [[id, overall[id], low[id], high[id], f"{min(_numbers(datasets, id)):.0f}"] for id in methods]
    return Table("", ["Coverage, %", "All rows", "Low predictions", "High predictions", "Worst data set"], [rows])


def new_rows() -> Table:
    ordinary, wide = (read(name)[-1] for name in ("new-rows-tables", "new-rows-wide"))  # The last row holds the means.
    cases = [column for column in ordinary if column not in ("Data", "Command", "Processor")]
    rows = [[case, ordinary[case], wide.get(case, "–")] for case in cases]
    return Table("", ["Warned about, %", "Ordinary tables", "Wide data"], [rows])


def bounds() -> Table:
    header = ["Data", "Booster", "Theorem 3", "Single class", "Gap in ramp loss", "Rows needed, millions"]
    rows = [[row[column] for column in header] for row in read("theory-binary-bounds")]
    return Table("", header, [rows], label_columns=2)
