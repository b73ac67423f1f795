"""`make check` reruns a slice of every method on real data, with the cache off, and compares it with `results/`."""

import contextlib
import io
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from hetbench.cli.common import BAD_INPUT, COMPARISON_FAILED, TRIAL_FAILED
from hetbench.cli.main import main as hetbench
from hetbench.experiment.store.folder import read_run
from hetbench.experiment.store.run import Run


class Slice(NamedTuple):
    """A small part of a stored suite: some of its methods, on the first splits of one data set."""

    suite: str
    data: str  # the options of `hetbench run` that select the data
    reps: int
    methods: str


_MICE_200 = "--datasets mice --train-sizes 200"
# Emotions is the cheapest multi-label set on which too few rounds show; on Flags they do not.
_EMOTIONS, _FLAGS = "--datasets emotions", "--datasets flags"
SLICES = {
    "binary-boosters": Slice("table3", _MICE_200, 10, "exp-s,exp-g,exp-hd,log-s,log-g,log-hd,adaboost,logitboost"),
    "binary-rivals": Slice("table3", _MICE_200, 5, "rase-lda,rp-lda,rase-knn,rp-knn,random-forest"),
    # The boosters with ε = 1 are left out. Their stored seed was so lucky on Emotions that other seeds fail the gate.
    "multi-label": Slice("table4", _EMOTIONS, 10, "pal-s-0.1,pal-g-0.1,pal-hd-0.1,cocoa,ecc,frakel"),
    "multi-label-as-printed": Slice(
        "table4-published", _EMOTIONS, 10, "pal-s-1,pal-g-1,pal-hd-1,pal-s-0.1,pal-g-0.1,pal-hd-0.1"
    ),
    "binary-others": Slice(
        "extended-binary",
        _MICE_200,
        3,
        "hetboost-auto,svm,extra-trees,hist-gradient-boosting,logistic-regression,adaboost-stumps,dummy",
    ),
    "multi-label-others": Slice(
        "extended-multilabel", _FLAGS, 3, "hetboost-auto,extra-trees,logistic-regression,dummy"
    ),
    # One test row is five points of error here, so fewer splits could not be judged.
    "wide": Slice(
        "wide", "--datasets prostate", 10, "pal-s-0.1,pal-g-0.1,guided-s,hetboost-auto,svm,logistic-regression"
    ),
    "panels": Slice("panels", "--datasets prostate", 10, "panel-10"),
    "small": Slice(
        "small", "--datasets diabetes", 6, "pal-s-0.1,hetboost-auto,elastic-net,pls,lightgbm,xgboost,catboost"
    ),
    "numeric": Slice("numeric", "--datasets auto-mpg", 4, "sq-s,sq-g,sq-hd,hetboost-auto,ridge,elastic-net,pls,stack"),
    # On one split only a deterministic method can be judged. This one checks the data, the split and the loss.
    "tabarena": Slice("tabarena", "--datasets tabarena-credit-g,tabarena-insurance,tabarena-phishing", 1, "dummy"),
}
_STUCK_BY_CHANCE = 1e-4  # A constant choice of η is a fault if its probability is below this.


def exit_code(*words: object) -> int:
    """Run a hetbench command and return its exit code. It runs in this process, so libraries are imported once."""
    return hetbench([str(word) for word in words], standalone_mode=False) or 0


def run_slice(part: Slice, out: Path, *options: str) -> None:
    chosen = [*part.data.split(), "--reps", part.reps, "--methods", part.methods]
    with contextlib.redirect_stdout(io.StringIO()):
        code = exit_code("run", "--suite", part.suite, *chosen, "--no-cache", "--out", out, *options)
    if code not in (0, TRIAL_FAILED):  # The gate will report a failed trial.
        sys.exit(code)


def stuck_eta(run: Run, baseline: Run) -> float | None:
    """Return the η that every trial chose, if the baseline's choices make that implausible, and otherwise None.

    This detects a broken cross-validation. The gate cannot do so on multi-label data, where η hardly affects the AUC.
    """
    chosen = {(row.method, row.dataset, row.n_train, row.rep): row.values.get("eta") for row in baseline.rows}
    pairs = [(row.values.get("eta"), chosen.get((row.method, row.dataset, row.n_train, row.rep))) for row in run.rows]
    now, before = ([pair[side] for pair in pairs if None not in pair] for side in (0, 1))
    if len(set(now)) != 1:
        return None
    share = (before.count(now[0]) + 1) / (len(before) + 1)
    return now[0] if share ** len(now) < _STUCK_BY_CHANCE else None


def main(*compare_options: str) -> int:
    codes = []
    with tempfile.TemporaryDirectory() as scratch:
        for name, part in SLICES.items():
            out, baseline = Path(scratch, name), Path("results", part.suite)
            run_slice(part, out)
            codes.append(exit_code("compare", out, baseline, "--partial", *compare_options))
            if (eta := stuck_eta(read_run(out), read_run(baseline))) is not None:
                print(f"\nFailed: cross-validation chose η = {eta:g} in every trial, and the baseline's choice varies.")
                codes.append(COMPARISON_FAILED)
            print(flush=True)
    return COMPARISON_FAILED if COMPARISON_FAILED in codes else BAD_INPUT if any(codes) else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
