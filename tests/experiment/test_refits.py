"""The refits of the determinism check: when they run, and what the progress says about them."""

from sklearn.datasets import load_iris

import hetbench
from hetbench.experiment.execute.schedule import Schedule
from hetbench.experiment.execute.study import Study
from hetbench.experiment.model.trial import Outcome
from hetbench.experiment.plan.request import Request


def test_the_last_report_names_the_method_that_is_still_to_be_refitted():
    news = []
    hetbench.run(load_iris(return_X_y=True), methods=["dummy"], reps=2, jobs=1, no_cache=True, progress=news.append)
    *_, earlier, last = (one.message for one in news if one.kind == "trials")
    assert "left" in earlier and "dummy" not in earlier
    assert "left" not in last and "dummy" in last


def test_a_random_method_is_refitted_once_and_not_last():
    study = Study(Request(data=load_iris(return_X_y=True), methods=["extra-trees", "dummy"], reps=4), lambda _: None)
    check, outcomes = study._determinism, {}
    for trial in check.among(Schedule(study.trials), len(study.trials), outcomes):
        assert trial not in outcomes
        outcomes[trial] = Outcome("ok", checksum="" if trial.method.spec.is_dummy else str(trial.seed))
    refits = [(at, trial.method.spec.id) for at, trial in enumerate(outcomes) if trial in check.original_of]
    assert refits == [(4, "extra-trees"), (5, "dummy"), (10, "dummy"), (11, "dummy")]
    assert check.found(outcomes) == {"extra-trees": False, "dummy": True}
