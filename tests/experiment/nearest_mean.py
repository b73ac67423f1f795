"""A method as a program: TRAIN TEST OUT SEED [FAULT]. It copies its input to any folder named `seen`."""

import csv
import math
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

train, test, out, seed, *more = sys.argv[1:]
print("This must not reach the tables.")
if Path("seen").is_dir():
    with Path("seen/calls").open("a") as calls:
        print(repr([seed, *more, os.environ["OMP_NUM_THREADS"], os.environ.get("PYTHONPATH", "")]), file=calls)
    for path in Path(train).parent.glob("*.csv"):
        shutil.copy(path, "seen")
if more == ["fail"]:
    sys.exit("x" * 1000 + " no package called glmnet")
if more == ["nothing"]:
    sys.exit()
if more == ["hang"]:
    child = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(99)"], start_new_session=True)
    Path(os.environ["TMPDIR"], "own").touch()
    Path("draft").write_text(f"{os.getpid()}\n{child.pid}\n{Path(out).parent}")
    Path("draft").rename("started")
    time.sleep(99)

(header, *rows), (features, *new) = (csv.reader(Path(name).read_text("utf-8").splitlines()) for name in (train, test))
at, task = features.index("marker") if "marker" in features else 0, os.environ["HETBENCH_TASK"]


def nearness(x, column, value):
    own = [float(row[at]) for row in rows if row[column] == value]
    return math.exp(-abs(x - sum(own) / len(own)))


def shares(x, column, values):
    weights = [nearness(x, column, value) for value in values]
    return [weight / sum(weights) for weight in weights]


xs = [float(row[at]) for row in new]
if task == "regression":
    table = [["y"], *([min(rows, key=lambda row: abs(float(row[at]) - x))[-1]] for x in xs)]
elif task == "multi-label":
    labels = range(len(header) - 1, len(features) - 1, -1)
    table = [[header[label] for label in labels], *([shares(x, label, "10")[0] for label in labels] for x in xs)]
else:
    classes = sorted({row[-1] for row in rows}, reverse=True)
    table = [classes, *(shares(x, -1, classes) for x in xs)]
with Path(out).open("w", encoding="utf-8", newline="") as file:
    csv.writer(file).writerows(table)
