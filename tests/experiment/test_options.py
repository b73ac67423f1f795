"""An option of `run` is one field, and a message spells it as its caller would type it."""

from pathlib import Path

import pytest

from hetbench import api
from hetbench.core.errors import InputError
from hetbench.core.messages import Option, Text
from hetbench.experiment.execute import study
from hetbench.experiment.execute.record import command
from hetbench.experiment.plan.request import Request
from hetbench.experiment.store.merging import NamedRun, merged
from support import hetbench, made_up_run, patients, refused

pytestmark = pytest.mark.usefixtures("in_tmp")


def suite_file(entry, more=""):
    Path("s.yaml").write_text(f"datasets: [{{{entry}}}]\nmethods: [dummy]\n{more}")
    return "s.yaml"


def test_a_remedy_is_a_flag_a_keyword_or_a_key():
    patients().drop(columns="name").to_csv("d.csv", index=False)
    on_the_command_line = hetbench("run --data d.csv --target marker --positive 1", code=2).stderr
    assert "--positive" in on_the_command_line and "--task classification" in on_the_command_line
    with refused("unsuitable-option", "`positive`", 'task="classification"'):
        api.run("d.csv", target="marker", positive=1)
    in_a_suite = hetbench("run --positive 1 --suite", suite_file("file: d.csv, target: marker"), code=2).stderr
    assert "--positive" in in_a_suite and "`task: classification`" in in_a_suite


def test_a_finding_about_a_suites_data_is_stored_with_keys():
    patients().drop(columns="name").assign(site=["Aa"] * 30 + ["aa"] * 30 + ["AA"] * 30).to_csv("d.csv", index=False)
    result = api.run(suite=suite_file("file: d.csv, target: status"), reps=1, progress=lambda _: None)
    assert "`spellings: merge`" in " ".join(result._run.description.data["d"].warnings)


def test_a_validators_message_keeps_its_code_and_gains_its_place():
    with refused("conflicting-options", "s.yaml: datasets entry 1: `folds` and `time` each"):
        api.run(suite=suite_file("file: d.csv, folds: 3, time: day"))
    assert "`folds` and `time` each" in hetbench("run --suite s.yaml", code=2).stderr
    assert "--folds and `time` each" in hetbench("run --folds 3 --suite", suite_file("file: d, time: t"), code=2).stderr
    assert "Error: --reps: " in hetbench("run --suite demo --reps 9999", code=2).stderr


def test_python_is_not_advised_of_an_option_that_only_the_command_has(monkeypatch):
    def refuse(*_):
        raise InputError("code", "No.", *(Text("Give ", Option(name), ".") for name in ("out", "dry_run", "seed")))

    monkeypatch.setattr(study, "make_plan", refuse)
    with pytest.raises(InputError, match=r"^No\. Give `seed`\.$"):
        api.run(suite="demo")
    assert "No. Give --out. Give --dry-run. Give --seed." in hetbench("run --suite demo", code=2).stderr


def test_only_options_that_were_given_replace_the_suites():
    file = suite_file("name: wine, positive: a, train_sizes: 50", "seed: 7\nreps: 3\nreuse: true")
    kept, _ = Request(suite=file, seed=None, positive=None).as_suite()
    assert (kept.seed, kept.reps, kept.reuse, kept.datasets[0].positive) == (7, 3, True, "a")
    changed, _ = Request(suite=file, seed=0, reps=10, reuse=False, positive="b", train_fraction=0.5).as_suite()
    assert (changed.seed, changed.reps, changed.reuse) == (0, 10, False)
    assert (changed.datasets[0].positive, changed.datasets[0].train_sizes) == ("b", ())


def test_the_stored_command_has_the_options_that_decide_results_and_no_folders():
    request = Request(data="/home/me/d.csv", target="a b", seed=0, transpose=True, no_header=False, jobs=2, reuse=True)
    assert command(request) == "hetbench run --data d.csv --target 'a b' --transpose --seed 0"
    assert command(Request(data=patients(), target="Ellipsis")) == "hetbench.run(data=..., target=('Ellipsis',))"


def test_the_order_of_options_does_not_make_another_command():
    one, reordered, other = (
        made_up_run({"svm": [1]}).description.model_copy(update={"command": f"hetbench run {options}"})
        for options in ("--seed 2 --reps 3", "--reps 3 --seed 2", "--seed 3 --reps 2")
    )
    assert one.same_command(reordered) and not one.same_command(other)


@pytest.mark.parametrize(("option", "spelling"), [({"optimise": "mcc"}, 'optimise="mcc"'), ({"folds": 2}, "folds=2")])
def test_runs_that_differ_in_an_option_that_must_agree_do_not_merge(option, spelling):
    runs = [api.run(suite=suite_file("name: wine"), reps=1, **options)._run for options in ({}, option)]
    with refused("different-options", spelling):
        merged([NamedRun("A", runs[0]), NamedRun("B", runs[1])], print)
