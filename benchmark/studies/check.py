"""`make check`: rerun a slice of every method on the real data, with the cache off, and gate it against `results/`."""

import subprocess
import sys
import tempfile
from pathlib import Path

_MICE_200, _FLAGS = "--datasets mice --train-sizes 200", "--datasets flags"
SLICES = {
    "table3": _MICE_200,
    "table4": _FLAGS,
    "table4-published": _FLAGS,
    "extended-binary": f"{_MICE_200} --reps 3 --methods "
    "hetboost-auto,svm,extra-trees,hist-gradient-boosting,logistic-regression,adaboost-stumps,dummy",
    "extended-multilabel": f"{_FLAGS} --reps 3 --methods hetboost-auto,extra-trees,logistic-regression,dummy",
}
_HETBENCH = [sys.executable, "-m", "hetbench"]


def run_slice(suite: str, out: Path, *options: str) -> None:
    command = [*_HETBENCH, "run", "--suite", suite, *SLICES[suite].split(), "--no-cache", "--out", str(out), *options]
    code = subprocess.run(command, stdout=subprocess.DEVNULL).returncode
    if code not in (0, 3):  # a failed trial is for the gate to report
        sys.exit(code)


def main(*compare_options: str) -> int:
    codes = []
    with tempfile.TemporaryDirectory() as scratch:
        for suite in SLICES:
            run_slice(suite, out := Path(scratch, suite))
            compare = [*_HETBENCH, "compare", str(out), f"results/{suite}", *compare_options]
            codes.append(subprocess.run(compare).returncode)
            print(flush=True)
    return 1 if 1 in codes else 2 if any(codes) else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
