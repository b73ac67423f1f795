"""The tabarena collection has TabArena-Lite's own splits, and keeps their test rows out of all other splits."""

import pandas as pd
import pytest

import hetbench
from hetbench.analysis.scores.scoreboard import scoreboards
from hetbench.data import builtin
from hetbench.data.builtin.declarations import registry
from hetbench.data.builtin.tabarena import with_published_split
from hetbench.data.designs.weka import JavaRandom
from hetbench.experiment.plan.data_entries import members_of
from hetbench.experiment.store.folder import read_run
from studies.tabarena_splits import loss_as_in_tabarena, published_losses
from support import hetbench as command
from support import refused, trials

TASKS = {name: declared for name, declared in registry().items() if declared.tabarena}
QUICK = [f"tabarena-{name}" for name in ("diabetes", "credit-g", "fitness-club", "insurance", "fish-toxicity")]


@pytest.fixture
def fetched(paper_data, monkeypatch, in_tmp):
    loaded = {name: paper_data(name) for name in ("wine", "tabarena-qsar-biodeg", *QUICK)}
    monkeypatch.setattr(builtin, "load", lambda name, _: loaded[name])


@pytest.mark.parametrize(
    ("seed", "bound", "known"),
    [
        (0, 100, [60, 48, 29, 47, 15, 53, 91, 61, 19, 54]),
        (42, 10, [0, 3, 8, 4, 0, 5, 5, 8, 9, 3]),
        (0, 2, [1, 1, 0, 1, 1, 0, 1, 0, 1, 1]),  # A power of two takes the highest bits.
    ],
)
def test_the_generator_gives_what_java_does(seed, bound, known):
    random = JavaRandom(seed)
    assert [random.next_int(bound) for _ in known] == known


def test_the_suite_has_every_task_under_a_name_of_its_own():
    assert sorted(members_of("tabarena")) == sorted(TASKS)
    assert all(name.startswith("tabarena-") and declared.licence for name, declared in TASKS.items())


@pytest.mark.parametrize("name", TASKS)
def test_the_first_split_is_the_published_one(paper_data, name):
    dataset, declared = paper_data(name), TASKS[name]
    train, test, _ = dataset.split(*builtin.usual_train_sizes(name), rep=1)
    assert tuple(dataset.row_numbers[test[:5]]) == declared.tabarena.first_test_rows
    assert len(test) == -(-declared.rows // 3)
    assert sorted(dataset.row_numbers[[*train, *test]]) == list(range(1, declared.rows + 1))


def test_a_wrong_recipe_is_refused(paper_data):
    dataset = paper_data("tabarena-diabetes")
    as_in_the_file, recipe = dataset.take(dataset.row_numbers.argsort()), TASKS["tabarena-diabetes"].tabarena
    assert with_published_split(as_in_the_file, recipe).checksum == dataset.checksum
    with refused("wrong-declaration"):
        with_published_split(as_in_the_file, recipe.model_copy(update={"shuffles": 2}))


def test_later_splits_never_use_a_test_row_and_only_the_first_counts_as_published(paper_data):
    dataset = paper_data("tabarena-diabetes")
    train, test, _ = dataset.split(dataset.train_size(), rep=2)
    assert sorted([*train, *test]) == sorted(dataset.split(512, rep=1).train)
    named = [builtin.tabarena_task("tabarena-diabetes", *trial) for trial in [(512, 1), (400, 1), (409, 2)]]
    assert named == ["diabetes", None, None]
    assert builtin.tabarena_task("diabetes", 512, 1) is None


def test_options_keep_to_the_one_split_or_to_its_training_rows(fetched, in_tmp):
    def splits(options):
        command(f"run --suite tabarena --methods dummy {options} --out", folder := in_tmp / str(len(options)))
        return [(row["dataset"], row["n_train"], row["rep"]) for row in trials(folder)]

    name = "tabarena-diabetes"
    assert splits(f"--datasets {name} --first-rep 2 --reps 2") == [(name, "409", "2"), (name, "409", "3")]
    mixed = splits(f"--datasets {name},wine --reps 2")
    assert mixed == [(name, "512", "1"), ("wine", "142", "1"), ("wine", "142", "2")]
    for code, options in ("too-many-splits", {"reps": 3}), ("conflicting-options", {"folds": 3}):
        with refused(code):
            hetbench.run(suite="tabarena", datasets=name, methods="dummy", **options)


def test_a_suite_of_ones_own_gets_categories_the_loss_and_the_costs(fetched, in_tmp):
    (in_tmp / "own.py").write_text(
        "from sklearn.dummy import DummyClassifier\n"
        "class Raw(DummyClassifier):\n"
        "    def fit(self, X, y):\n"
        "        assert list(X.select_dtypes('category')) == ['V24', 'V25', 'V26', 'V29', 'V33']\n"
        "        return super().fit(X, y)\n"
    )
    suite = "datasets: [tabarena-qsar-biodeg]\nmethods: [{id: raw, estimator: own.Raw, raw_columns: true}]"
    (in_tmp / "own.yaml").write_text(suite)
    command("run --suite own.yaml --out run")
    run = read_run(in_tmp / "run")
    assert [board.metric.name for board in scoreboards(run)] == ["tabarena-loss"]
    assert run.rows[0].values["tabarena-loss"] == 0.5
    assert run.rows[0].values["predict_seconds"] > 0
    assert list(pd.read_csv("run/trials.csv"))[-2:] == ["predict_seconds", "peak_mb"]


@pytest.mark.parametrize("name", QUICK)
def test_our_linear_models_score_as_the_published_one_when_prepared_like_it(paper_data, name):
    dataset = paper_data(name)
    loss = loss_as_in_tabarena(dataset, dataset.split(dataset.n_pool, rep=1), ours=True)
    assert loss == pytest.approx(published_losses()[name], rel=0.02)
