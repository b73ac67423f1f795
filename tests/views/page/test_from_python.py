"""Tables, figures and the page of a RunResult."""

import io
import subprocess
import sys

import matplotlib
import pytest
from matplotlib.figure import Figure

from hetbench import RunResult, load_run
from hetbench.views.page.chapters import chapters
from support import hetbench, refused


@pytest.mark.parametrize("format", ["text", "latex", "csv"])
def test_a_table_is_what_show_prints(format):
    printed = hetbench(f"show wide --methods svm,lightgbm --focus svm --metric auc --format {format}").stdout
    assert load_run("wide").select(["svm", "lightgbm"]).table(format, focus="svm", metric="auc") + "\n" == printed


def test_a_wrong_format_or_file_is_refused(in_tmp):
    with refused("unknown-name", "Did you mean 'latex'"):
        load_run("table3").table("LaTeX")
    with refused("wrong-suffix", "ends in .html"):
        load_run("table3").report("report.pdf")


def test_only_our_own_pages_and_figures_are_replaced(make_run, in_tmp):
    result = RunResult(make_run({("d", 80): {"a": [1]}}))
    for _ in range(2):
        result.report(figures="figures")
    for path in in_tmp / "report.html", *(in_tmp / "figures").iterdir():
        ours = path.read_bytes()
        path.write_text("mine")
        with refused("would-overwrite"):
            result.report(figures="figures")
        assert path.read_text() == "mine"
        path.write_bytes(ours)


def test_a_focus_is_ranked_on_the_data_sets_that_it_has(make_run):
    cells = {(f"d{at}", 80): {"a": [2], "b": [3]} | ({"mine": [1]} if at < 6 else {}) for at in range(8)}
    run = make_run(cells, extra={"seconds": 1.0})

    def text(focus):
        sections = chapters([run], focus=focus)[0].families[0].sections
        return " ".join(paragraph for section in sections for paragraph in section.paragraphs)

    assert "No error on 2 of 8 data sets: mine" in text(None)
    assert "mine is number 1 of 3" in text("mine")
    assert "2 data sets (d6, d7)" in text("mine")
    ranks = RunResult(run).figures(focus="mine")["ranks"]
    assert [label.get_text() for label in ranks.axes[0].get_yticklabels()] == ["mine", "a", "b"]
    assert [label.get_fontweight() for label in ranks.axes[0].get_yticklabels()] == ["bold", "normal", "normal"]


def test_figures_keep_names_as_text_wherever_they_are_saved(make_run, in_tmp):
    result, before = RunResult(make_run({("d", 80): {"$x^$": [1]}})), matplotlib.rcParams.copy()
    (figure,) = result.figures().values()
    assert isinstance(figure, Figure)
    figure.savefig(io.BytesIO(), format="pdf")
    assert figure._repr_png_().startswith(b"\x89PNG")
    assert "$x^$" in result.report().read_text(encoding="utf-8")
    assert dict.items(matplotlib.rcParams) == dict.items(before)


@pytest.mark.slow
def test_importing_and_drawing_leave_matplotlib_and_its_loggers_alone():
    code = """if True:
        import logging, sys, matplotlib
        before = dict(dict.items(matplotlib.rcParams))
        import hetbench.api.reporting
        hetbench.load_run("shrinkage").select("adaboost", "mice").figures()
        assert before == dict(dict.items(matplotlib.rcParams)) and "matplotlib.pyplot" not in sys.modules
        assert logging.getLogger("matplotlib.font_manager").level == logging.NOTSET
    """
    subprocess.run([sys.executable, "-c", code], check=True)
