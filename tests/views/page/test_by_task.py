"""The sections on held-out predictions. Only one test draws."""

import numpy as np
import pandas as pd
import pytest

from hetbench.core.errors import InputError
from hetbench.experiment.store.folder import open_run
from hetbench.views.page.chapters import chapters
from support import ROOT

BALANCED = [0, 1] * 58
FEATURES = pd.DataFrame(
    {"feature": [f"$g{i}" for i in range(30)], "importance": 0.1, "stability": 0.5, "reliable": np.arange(30) < 2}
)


def sections(run, find_features=None):
    (chapter,) = chapters([run], None, find_features)
    return {s.title: s for family in chapter.families for s in family.sections}


def test_the_methods_paragraph_is_written_from_the_run(own_run):
    options = {"groups": np.arange(116) // 2, "optimise": "mcc", "shuffled_aucs": {92: [0.5] * 19}, "reps": 4}
    text, *references = sections(own_run({"svm": 3, "log-s": 1}, **options))["Methods, for a paper"].paragraphs
    for fact in (
        *("116 samples in 58 groups", "(102 'a', 14 'b')", "4 stratified random splits", "about 92 training samples"),
        *(
            "C (1, 10, 100, 1000)",
            "decision threshold",
            "Matthews correlation was obtained with an RBF-kernel support vector machine",
            "p = 0.050",
            "hetbench 9.9",
        ),
    ):
        assert fact in text
    assert [word for word in ("svm", "log-s", "hetbench.", "sklearn", "--", "`") if word in text] == []
    assert [reference.split()[0].rstrip(",") for reference in references] == ["Pedregosa", "Reeve", "Tsamardinos"]


@pytest.mark.parametrize("skills", [{"svm": 2}, {"dummy": 0}], ids=["verdict", "no verdict"])
def test_the_page_gives_a_warning_once(own_run, skills):
    found = sections(own_run(skills, sizes=[60, 92], reps=2, warnings=["Leaky."])).values()
    texts = [text for section in found for text in section.paragraphs]
    texts += [note for section in found for table in section.tables for note in table.notes]
    assert " ".join(texts).count("Leaky.") == 1


def test_what_cannot_be_shown_gets_a_line(own_run):
    def lost(run, dataset):
        raise InputError("not-found", "Cannot find it.")

    assert "Cannot find it." in sections(own_run({"svm": 2}, reps=2), lost)["Features"].paragraphs[0]
    assert "No verdict" in sections(own_run({"dummy": 0}, reps=2))["Verdict"].paragraphs[0]
    older = sections(open_run(str(ROOT / "tests/format-1"), print))
    assert "Results" in older and "Confusion matrix" not in older


def test_each_training_size_has_a_verdict_on_top_and_the_largest_has_the_details(own_run):
    titles = list(sections(own_run({"svm": 2}, sizes=[60, 92], reps=2)))
    assert titles[:3] == ["Verdict: cells, 60 training rows", "Verdict: cells, 92 training rows", "Results"]
    assert [title for title in titles if title.startswith("Calibration")] == ["Calibration: cells, 92 training rows"]


@pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")
def test_the_figures_show_the_classes_and_the_top_features(own_run):
    found = sections(own_run({"svm": 2}, [0, 1, 2, 2] * 29, names=("x", "_y", "z"), reps=2), lambda *_: FEATURES)
    titles = "ROC and precision-recall curves", "Confusion matrix", "Calibration", "Features"
    curves, confusion, calibration, features = (found[title].chart.draw(True) for title in titles)
    legend = [text.get_text().strip().partition(", AUC 0.") for text in curves.legends[0].texts]
    assert [name for name, auc, _ in legend if auc] == ["mean of all", "x", "_y", "z"]
    assert len(confusion.axes[0].texts) == 9
    assert len(calibration.axes[0].lines[-1].get_xdata()) == 5
    assert [label.get_text() for label in features.axes[0].get_yticklabels()] == FEATURES["feature"][:20].tolist()
    assert "association, not cause" in found["Features"].paragraphs[1]


@pytest.mark.parametrize("metric", [None, "error"])
def test_one_metric_and_one_best_method_lead_the_whole_page(own_run, metric):
    run = own_run({"sharp": 1.5, "blunt": 0}, reps=4)
    for row in run.rows:  # the rare class makes it easy for the two metrics to disagree
        row.values["error"] = 30 if row.method == "sharp" else 10
    best = "blunt" if metric else "sharp"
    found = {section.title: section for section in chapters([run], metric)[0].families[0].sections}
    assert f"Use {best}" in " ".join(found["Verdict"].paragraphs)
    assert found["Against the best method"].tables[0].title.endswith(f"against {best}")
    (results,) = found["Results"].tables
    assert "error" in results.title if metric else results.header[1] == "auc"
    assert f"obtained with {best}" in found["Methods, for a paper"].paragraphs[0]
