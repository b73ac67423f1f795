"""The safeguards act on each usual leak as a careful analyst would, and leave harmless data alone."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import RidgeClassifier

import hetbench as api
from hetbench.core.specs import validated_options
from hetbench.experiment.model.signal import signal_p
from hetbench.experiment.plan.planning import make_plan
from hetbench.experiment.plan.request import Request
from hetbench.fitting.preparation import Counts
from studies import leaky_studies as leaky
from support import hetbench, refused, trials


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def study(monkeypatch, rng):
    """Return a function that makes a leaky study from Gaussian rows, in place of a downloaded table."""
    y = np.arange(400) % 2
    monkeypatch.setattr(leaky, "_table", lambda _: (rng.normal(size=(400, 30)) + 0.4 * y[:, None], y))
    return lambda kind, has_signal=False: kind(leaky.Draw(rng, has_signal))


def planned(data, **options):
    request = validated_options(Request, {"data": data, "target": "y", "methods": "dummy"} | options)
    return make_plan(request, lambda _: None)


def loaded(data, **options):
    return next(iter(planned(data, **options).data.values()))


def codes(data, **options):
    return [decision.code for decision in loaded(data, **options).decisions]


def labelled(X, rng):
    return pd.DataFrame(X).add_prefix("x").assign(y=rng.permutation(np.arange(len(X)) % 2))


@pytest.mark.parametrize(
    ("kind", "code", "n_groups"),
    [
        (leaky.subject_column, "subjects", 40),
        (leaky.subject_numbers_under_any_name, "subjects", 40),
        (leaky.identifier_that_repeats, "subjects", 40),
        (leaky.subject_in_the_sample_sheet, "subjects", 40),
        (leaky.copies_with_their_own_identifiers, "related-rows", 60),
        (leaky.near_copies, "related-rows", 60),
        (leaky.technical_replicates, "related-rows", 40),
        (leaky.noisy_replicates_on_consecutive_rows, "related-rows", 40),
        (leaky.training_rows_in_the_test_file, "test-overlap", 170),
        (leaky.identifier_in_the_order_of_the_classes, "identifier", 120),
        (leaky.identifier_in_the_order_of_a_numeric_target, "identifier", 120),
        (leaky.batch_in_the_sample_sheet, "batch", 120),
        (leaky.batch_in_numbers, "batch", 120),
        (leaky.batch_under_any_name, "batch", 120),
        (leaky.depth_of_sequencing, "counts", 80),
        (leaky.random_walks_with_a_date, "drift", 200),
        (leaky.classes_that_drift_with_a_date, "drift", 200),
    ],
)
def test_a_decision_is_the_same_as_typing_its_options(study, kind, code, n_groups):
    options = study(kind)
    found = loaded(**options)
    decision = found.decisions[-1]
    assert decision.code == code
    assert 0.8 * n_groups <= len(set(found.dataset.units)) <= n_groups  # two noisy subjects may be taken for one
    changes = {key: value for one in found.decisions for key, value in one.changes.items()}
    typed = loaded(**options | changes, no_safeguards=True)
    assert (typed.dataset.checksum, typed.decisions) == (found.dataset.checksum, ())
    assert code not in codes(**options | dict([decision.undo]))


@pytest.mark.parametrize(
    ("kind", "code", "column"),
    [
        (leaky.target_recoded, "recoded-target", "arm"),
        (leaky.column_filled_for_one_class, "filled-for-one-class", "size_mm"),
        (leaky.event_with_its_follow_up_time, "survival-data", "followup_months"),
    ],
)
def test_a_column_that_gives_the_target_away_is_refused(study, kind, code, column):
    options = study(kind)
    with refused(code, column, "drop", "keep"):
        planned(**options)
    assert column in loaded(**options, keep=column).dataset.feature_names
    assert column not in loaded(**options, drop=column).dataset.feature_names


def test_loose_clusters_do_not_join_known_subjects(rng):
    # Half of the subjects are so alike that their rows mingle.
    centres = rng.normal(size=(40, 30)) * np.repeat([0.3, 1], 20)[:, None]
    subjects = np.repeat(np.arange(40), 3)
    table = pd.DataFrame(centres[subjects] + 0.7 * rng.normal(size=(120, 30))).assign(y=subjects % 2, patient=subjects)
    assert len(set(loaded(table).dataset.units)) == 40


def noisy_replicates(rng, times, is_numeric=False):
    """Return the subject of each row, and a table with no signal whose replicates form few clear clusters."""
    subjects = rng.permutation(np.repeat(np.arange(240 // times), times))
    X = rng.normal(size=(240 // times, 30))[subjects] + rng.normal(size=(240, 30))
    return subjects, pd.DataFrame(X).assign(y=rng.normal(size=240)[subjects] if is_numeric else subjects % 2)


@pytest.mark.parametrize(("times", "is_numeric"), [(2, False), (3, False), (6, False), (3, True)])
def test_noisy_replicates_in_any_order_are_linked_only_within_a_target(rng, times, is_numeric):
    subjects, table = noisy_replicates(rng, times, is_numeric)
    dataset = loaded(table).dataset
    assert table.groupby(dataset.units)["y"].nunique().gt(1).mean() < 0.05
    are_replicates = (subjects[:, None] == subjects) & ~np.eye(240, dtype=bool)
    assert (dataset.units[:, None] == dataset.units)[are_replicates].mean() > 0.4
    assert signal_p(loaded(table, together="none").dataset) < signal_p(dataset)
    assert codes(table, together="none") == []


def test_a_weak_signal_is_seldom_taken_for_replicates(rng):
    y = rng.permutation(100) % 2
    tables = rng.normal(size=(100, 100, 120)) + 1.2 * np.outer(y, np.arange(120) < 3)
    assert sum("related-rows" in codes(pd.DataFrame(X).assign(y=y)) for X in tables) <= 4


def test_a_smooth_signal_is_not_taken_for_replicates(rng):
    X = rng.random((300, 10))
    assert codes(pd.DataFrame(X).assign(y=np.sin(3 * X[:, 0] * X[:, 1]) + 2 * (X[:, 2] - 0.5) ** 2 + X[:, 3])) == []


def test_an_option_for_the_same_question_wins_and_a_conflicting_one_stops(study):
    options = study(leaky.subject_column)
    assert codes(**options, group="patient_id") == []
    assert codes(**study(leaky.depth_of_sequencing), prepare="none") == []
    with refused("drift-conflict", "folds"):
        planned(**study(leaky.random_walks_with_a_date), folds=5)


@pytest.mark.parametrize("has_signal", [False, True])
def test_under_time_classes_are_judged_by_what_is_new_in_each_row(study, has_signal):
    p = signal_p(loaded(**study(leaky.classes_that_drift_with_a_date, has_signal)).dataset)
    assert (p < 0.002) == has_signal


@pytest.mark.parametrize(("later", "code"), [([0, 1], "drift"), ([1, 1], "drift-unresolved")])
def test_a_study_that_began_with_one_class_is_trained_on_the_past_if_later_rows_have_both(rng, later, code):
    y = np.concatenate([np.zeros(60, int), np.tile(later, 30), np.ones(60, int)])
    table = pd.DataFrame(rng.normal(np.arange(180)[:, None] / 60, size=(180, 20))).assign(y=y)
    assert codes(table.assign(date=pd.date_range("2024-01-01", periods=180))) == [code]


def test_a_test_file_of_training_rows_is_refused(rng):
    table = labelled(rng.normal(size=(60, 4)), rng)
    with refused("test-rows-in-training"):
        planned(table, test=table[:20])


@pytest.mark.parametrize("has_signal", [False, True])
def test_a_clean_study_is_left_alone(study, has_signal):
    assert codes(**study(leaky.no_leak, has_signal)) == []


@pytest.mark.parametrize(("n_rows", "n_columns"), [(2000, 3), (300, 6), (400, 16)])
def test_rows_of_a_few_categories_repeat_by_nature(rng, n_rows, n_columns):
    party = rng.random((n_rows, 1)) < 0.5
    votes = pd.DataFrame(party ^ (rng.random((n_rows, n_columns)) < 0.12)).assign(y=party)
    assert votes.duplicated().mean() > 0.2
    assert codes(votes) == codes(votes[:200], test=votes[200:]) == []


@pytest.mark.parametrize("runs", [[10] * 12, [5, 35, 10, 30, 30, 10, 35, 5], [20, 10] * 5])
def test_a_design_with_round_numbers_has_no_replicates(rng, runs):
    y = np.repeat(np.arange(len(runs)) % 2, runs)
    assert codes(pd.DataFrame(rng.normal(size=(len(y), 10))).assign(y=y)) == []


def test_pixels_and_questionnaires_are_not_sequencing_counts(rng):
    y = np.arange(200) % 2
    for highest in 5, 16:
        answers = rng.binomial(highest, 0.3 + 0.2 * y[:, None], (200, 64))
        assert codes(pd.DataFrame(answers).assign(y=y)) == []


def test_clinical_columns_and_strong_predictors_are_left_alone(rng):
    table = labelled(rng.normal(size=(200, 10)), rng)
    is_case, is_exception = table["y"] == 1, np.arange(200) % 25 == 0
    table["odour"] = np.where(is_case ^ is_exception, "foul", "none")
    table["stage"] = rng.binomial(3, 0.3 + 0.4 * is_case)
    table["YearsAtCompany"] = rng.poisson(8 - 3 * is_case)
    table["viral_load"] = rng.lognormal(14 + 4 * is_case, 0.5).round()
    assert codes(table) == []


@pytest.mark.parametrize("n_classes", [2, 5])
@pytest.mark.parametrize(("n_columns", "name"), [(3, "ref"), (2000, "barcode")])
def test_an_identifier_that_follows_the_class_in_any_order(rng, n_classes, n_columns, name):
    frame = pd.DataFrame(rng.normal(size=(100, n_columns))).assign(y=np.arange(100) * n_classes // 100)
    frame.insert(1, name, 1000 * np.arange(100) + rng.integers(1000, size=100))
    assert name not in loaded(frame.sample(frac=1, random_state=0)).dataset.feature_names


@pytest.fixture
def subjects(rng):
    """Return the subject of each row, and a table in which subjects have one to five rows each, in any order."""
    of_row = rng.permutation(np.repeat(np.arange(40), np.arange(40) % 5 + 1))
    return of_row, labelled(rng.normal(size=(len(of_row), 3)), rng).assign(y=rng.permutation(40)[of_row] % 2)


@pytest.mark.parametrize("written", ["number", "code", "name"])
def test_unequal_subjects_stay_together_however_they_are_written(rng, subjects, written):
    of_row, table = subjects
    names = [f"P{subject}_rep{row}" for row, subject in enumerate(of_row)]
    table["qq"] = {"number": of_row, "code": rng.choice(9000, 40, replace=False)[of_row], "name": names}[written]
    units = loaded(table).dataset.units
    assert len(set(units)) == len(set(zip(units, of_row, strict=True))) == 40


def test_rows_with_no_subject_do_not_hide_copies_or_replace_given_sets(subjects):
    of_row, table = subjects
    table["patient"] = np.where(np.arange(len(table)) < 12, np.nan, of_row)
    assert len(set(loaded(table, together="1,2").dataset.units[:2])) == 1
    table.iloc[6:12] = table.iloc[:6].to_numpy()
    units = loaded(table).dataset.units
    assert list(units[:6]) == list(units[6:12])


def test_a_file_sorted_by_a_quantity_keeps_it_as_a_feature(rng):
    level = np.sort(rng.integers(50, size=150))
    table = labelled(rng.normal(size=(150, 10)) + level[:, None] / 10, rng)
    assert codes(table.assign(qq=level)) == codes(table.assign(dose_mg=5 * np.arange(150))) == []


@pytest.fixture
def batched(rng):
    """Return the batch of each row, and a table whose target goes with it."""
    batch = np.arange(120) // 60
    return batch, labelled(rng.normal(size=(120, 4)), rng).assign(y=batch ^ (np.arange(120) % 5 == 0))


@pytest.mark.parametrize("name", ["Gerät", "Messtag", "批次", "scanner_model", "MSrun2", "Charge_Nr"])
def test_a_batch_under_other_names(batched, name):
    batch, table = batched
    assert codes(table.assign(**{name: batch})) == ["batch"]


def test_names_that_only_resemble_a_batch(batched):
    batch, table = batched
    assert codes(table.assign(net_charge=batch, n_site=batch, batch_size=batch)) == []


def test_batches_that_differ_in_case_or_are_missing(batched):
    batch, table = batched
    assert loaded(table.assign(batch=np.where(batch, "a", "A"))).dataset.batch_names == ("A", "a")
    assert codes(table.assign(site=np.where(batch, "Main", "MAIN"))) == []
    assert "unknown" in loaded(table.assign(plate=np.where(np.arange(120) < 3, np.nan, batch))).dataset.batch_names
    with refused("incomplete-column"):
        planned(table.assign(plate=np.where(np.arange(120) % 4 == 0, np.nan, batch)))


@pytest.mark.parametrize("name", ["taken", "Jahr", "run_order", "study_day"])
def test_times_written_as_numbers_in_any_row_order(rng, name):
    step = rng.permutation(120)
    dates = pd.date_range("2020-01-01", periods=120).strftime("%Y%m%d").astype(int)
    times = {"taken": dates[step], "Jahr": 2000 + step // 6, "run_order": step, "study_day": step + 0.5}[name]
    table = pd.DataFrame(rng.normal(size=(120, 6)), columns=list("abcdey")).assign(**{name: times})
    table["y"] += step / 40
    assert loaded(table).dataset.feature_names == tuple("abcde")
    (decision,) = loaded(table.assign(a=table["a"] + step / 20)).decisions
    assert (decision.code, decision.undo) == ("drift", ("keep", (name,)))


def test_survival_data_in_another_language(rng):
    table = labelled(rng.normal(size=(40, 3)), rng).assign(Überlebenszeit=rng.exponential(size=40))
    with refused("survival-data"):
        planned(table.rename(columns={"y": "verstorben"}), target="verstorben")


def test_thinning_hides_the_depth_and_treats_a_row_alike_in_any_company(rng):
    shares = rng.dirichlet(np.full(300, 0.2))
    counts = rng.multinomial(np.repeat([2000, 20_000], 50), shares).astype(float)
    X = np.column_stack([counts, rng.normal(size=100)])
    step = Counts(range(301)).fit(X)
    prepared = step.transform(X)
    assert np.expm1(prepared[:, :300]).sum(axis=1) == pytest.approx(2000, rel=0.01)
    zeros = (prepared[:, :300] == 0).sum(axis=1)
    assert zeros[:50].mean() == pytest.approx(zeros[50:].mean(), abs=4)
    assert np.array_equal(prepared[:, 300], X[:, 300])
    assert np.array_equal(step.transform(X[70:71]), prepared[70:71])


def test_the_verdict_and_the_report_state_a_decision_once(study, in_tmp):
    study(leaky.subject_column)["data"].to_csv("visits.csv", index=False)
    command = "run --data visits.csv --target y --methods logistic-regression --reps 2"
    assert hetbench(command, "--dry-run").output.count("appears to name subjects") == 1
    output = hetbench(command).output
    assert output.count("appears to name subjects") == output.count("--keep patient_id") == 1
    hetbench(command, "--group", "patient_id", "--out", "typed")
    assert trials("typed") == trials("runs/visits")

    for format in "markdown", "latex":
        assert "appears to name subjects" in hetbench("verdict runs/visits --format", format).output
    assert json.loads(hetbench("verdict runs/visits --format json").stdout)[0]["safeguards"] == ["subjects"]
    hetbench("report runs/visits --out page.html")
    assert (in_tmp / "page.html").read_text(encoding="utf-8").count("appears to name subjects") == 2


def test_a_loaded_run_prepares_new_rows_and_features_as_it_did_its_own(study, in_tmp):
    options = study(leaky.depth_of_sequencing)
    table = options["data"].assign(y=options["samples"]["y"].to_numpy())
    table.to_csv("counts.csv", index=False)
    with pytest.warns(UserWarning, match='prepare="none"'):
        api.run("counts.csv", target="y", methods="logistic-regression", reps=2).save("run")
    run = api.load_run("run")
    assert list(run.fit().named_steps)[:2] == ["columns", "preparation"]
    assert len(run.predict(table[:3])) == 3
    assert run.features()["reliable"].sum() <= 1


def test_a_batch_that_equals_the_class_leaves_no_claim(rng):
    table = labelled(rng.normal(size=(60, 20)), rng)
    table.iloc[:, :20] += 2 * table[["y"]].to_numpy()
    table["plate"] = table["y"] + 1
    result = api.run(table, target="y", methods=[RidgeClassifier()], reps=3, progress=lambda _: None)
    assert result.verdict()[["beats_chance", "safeguards"]].to_numpy().tolist() == [[False, ["batch"]]]
    assert not result.features()["reliable"].any()
