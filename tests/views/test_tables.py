import csv
import io
import json

import pytest

from hetbench.api import RunResult
from hetbench.experiment.store.folder import write_run
from hetbench.views.formats import Table, render
from hetbench.views.show import render_run
from support import ROOT, hetbench, made_up_run

RUN = made_up_run({"log-s": [3, 4, 5], "log-g": [4.5, 4.5, 4.8], "adaboost": [9, 10, 14]})


@pytest.mark.parametrize(
    ("format", "best", "second", "plain"),
    [
        ("text", "*4.00 ± 1.00*", "_4.60 ± 0.17_", " 11.00 ± 2.65\n"),
        ("markdown", "**4.00 ± 1.00**", " *4.60 ± 0.17* ", " 11.00 ± 2.65 |"),
        (
            "latex",
            r"Log & s reg & \textbf{4.00 $\pm$ 1.00} \\",
            r"\textit{4.60 $\pm$ 0.17}",
            r"& 11.00 $\pm$ 2.65 \\",
        ),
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


def test_survivors_of_a_failure_are_not_averaged(own_run):
    run = made_up_run({"log-s": [1, None, 1], "log-g": [4, 5, 6]})
    assert "failed 1 of 3" in render_run(run, "text")
    assert render_run(own_run({"svm": 1}, reps=2, failed=[("svm", 1)]), "text").count("failed 1 of 2") == 1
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


def line_of(text, start):
    return next(line for line in text.splitlines() if line.startswith(start))


def test_nothing_is_marked_where_the_dummy_errs_least():
    text = render_run(made_up_run({"dummy": [12, 12], "svm": [13, 14], "log-s": [14, 14]}), "text")
    assert " 13.50 ± 0.71\n" in text and " 14.00 ± 0.00\n" in text
    assert "no method beats the dummy" in text
    assert line_of(text, "     Ignores features (dummy)").endswith(" 12.00 ± 0.00")


def test_one_data_set_has_its_main_metrics_side_by_side(own_run):
    run = own_run({"svm": 2, "dummy": 0}, reps=2, optimise="mcc")
    text = " ".join(render_run(run, "text").split())
    assert text.startswith("cells, 92 training rows (mean ± sd of 2 splits)")
    assert "Method mcc error, % balanced-error, % auc sensitivity specificity fit, s" in text
    assert "(dummy) 0.000 ± 0.000 12.50 ± 0.00 50.00 ± 0.00 0.500 ± 0.000 0.000 ± 0.000 1.000 ± 0.000 0.25" in text
    assert "The positive class is 'b'" in text
    assert "sensitivity" not in render_run(run, "text", "auc")
    assert [row["metric"] for row in json.loads(render_run(run, "json"))] == ["mcc", "mcc"]


@pytest.mark.parametrize(("rare", "is_noted"), [(14, True), (50, False)])
def test_unbalanced_classes_get_a_note(own_run, rare, is_noted):
    text = " ".join(render_run(own_run({"svm": 1}, [0] * (116 - rare) + [1] * rare, reps=1), "text").split())
    assert ("unbalanced classes ('b' 14, 'a' 102)" in text) == ('optimise="balanced-error"' in text) == is_noted


@pytest.mark.parametrize("format", ["text", "markdown", "latex", "csv", "json"])
def test_show_repeats_the_warnings_of_reading(own_run, in_tmp, format):
    write_run(in_tmp / "run", own_run({"svm": 1}, reps=1, warnings=["Leaky."]))
    result, for_programs = hetbench(f"show run --format {format}"), format in ("csv", "json")
    assert ("Leaky." in result.stderr, "Leaky." in result.stdout) == (for_programs, not for_programs)


def test_an_older_run_has_the_floors_new_name_and_says_which_metric_it_lacks():
    text = hetbench("show --metric mcc", ROOT / "tests/format-1").stdout
    assert line_of(text, "    Ignores features (dummy)").endswith("not recorded")
    assert "older than that metric" in text


def test_ids_stand_beside_labels_but_not_in_the_papers_tables():
    assert "s reg (log-s)" in hetbench("show extended-binary").stdout
    paper = hetbench("show table3").stdout
    assert "log-s" not in paper and "n is the number of training rows" in paper


def test_a_variant_is_explained_under_its_table():
    assert "pal-s-no-penalty: pal-s-0.1 with η = 0." in hetbench("show wide --methods all").stdout
    assert "exp-hd-unshrunk: exp-hd with learning_rate = 1." in hetbench("show shrinkage").stdout
    assert "changed" not in hetbench("show table4-published").stdout


def test_a_notebook_gets_the_table_with_names_as_text(own_run):
    html = RunResult(own_run({"<b>x": 3, "svm": 0}, reps=2))._repr_html_()
    assert "&lt;b&gt;x" in html and "<b>" not in html
    assert "<strong>" in html and "sensitivity" in html
