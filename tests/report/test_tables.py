import csv
import io
import json

import pytest

from hetbench.report.formats import Table, render
from hetbench.report.tables import render_run
from support import made_up_run

RUN = made_up_run({"log-s": [3, 4, 5], "log-g": [4.5, 4.5, 4.8], "adaboost": [9, 10, 14]})


@pytest.mark.parametrize(
    ("format", "best", "second", "plain"),
    [
        ("text", "*4.00 ± 1.00*", "_4.60 ± 0.17_", " 11.00 ± 2.65\n"),
        ("markdown", "**4.00 ± 1.00**", " *4.60 ± 0.17* ", " 11.00 ± 2.65 |"),
        ("latex", r"Log & s reg & \textbf{4.00 $\pm$ 1.00} \\", r"\textit{4.60 $\pm$ 0.17}", r"& 11.00 $\pm$ 2.65 \\"),
    ],
)
def test_best_is_bold_and_a_close_second_italic(format, best, second, plain):
    text = render_run(RUN, format)
    assert best in text
    assert second in text
    assert plain in text


def test_a_distant_second_is_plain_and_higher_auc_is_better():
    run = made_up_run({"ecc": [0.70, 0.71], "cocoa": [0.90, 0.91]}, "flags", 155, "multi-label", "auc")
    assert "**0.905 ± 0.007**" in render_run(run, "markdown")
    assert " 0.705 ± 0.007 |" in render_run(run, "markdown")


def test_long_form_is_at_full_precision():
    rows = list(csv.DictReader(io.StringIO(render_run(RUN, "csv"))))
    assert ",".join(rows[0]) == "method,dataset,n_train,metric,mean,std,reps,status"
    assert float(rows[2]["std"]) == json.loads(render_run(RUN, "json"))[2]["std"] == 7**0.5


def test_survivors_of_a_failure_are_not_averaged():
    run = made_up_run({"log-s": [1, None, 1], "log-g": [4, 5, 6]})
    assert "failed 1 of 3" in render_run(run, "text")
    failed = json.loads(render_run(run, "json"))[0]
    assert (failed["mean"], failed["reps"], failed["status"]) == (None, 2, "failed")


@pytest.mark.parametrize(
    ("format", "name", "shown"),
    [
        ("markdown", "a|b *c* <img> [x](y)\nz", r"a\|b \*c\* &lt;img&gt; \[x\](y) z"),
        ("latex", r"\input{x} 5% a_b & $", r"\textbackslash{}input\{x\} 5\% a\_b \& \$"),
        ("text", "a\x1b[31mb", "a [31mb"),
        ("csv", "=1+1", "'=1+1,-1.5"),
    ],
)
def test_users_text_stays_text(format, name, shown):
    assert shown in render(format, [Table("t", ["name"], [[[name]]])], [{"name": name, "value": -1.5}])
