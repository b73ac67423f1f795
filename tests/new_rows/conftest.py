import io
import shutil
import warnings

import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB

import hetbench
import support


@pytest.fixture(autouse=True)
def faults(in_tmp):
    shutil.copytree(support.ROOT / "tests" / "faults", in_tmp, dirs_exist_ok=True)


@pytest.fixture
def trained():
    """Return a function that makes a run from Python, with a method that is quick to fit."""

    def run(data, **options):
        return hetbench.run(data, methods=[("bayes", GaussianNB())], reps=2, progress=lambda _: None, **options)

    return run


@pytest.fixture
def command():
    """Return a function that makes the run R of a file, and itself returns a function for `hetbench predict R`."""

    def predict(arguments, *more, code=0):
        result = support.hetbench(f"predict R --method dummy {arguments}", *more, code=code)
        if not code and result.stdout:
            result.table = pd.read_csv(io.StringIO(result.stdout), dtype=str, keep_default_na=False)
        return result

    def run(arguments):
        support.hetbench(f"run --methods dummy --reps 1 --out R --data {arguments}")
        return predict

    return run


@pytest.fixture
def answer():
    """Return a function that gives the table and warnings of `run.predict`, and checks that the Pipeline agrees."""

    def both(run, new):
        with warnings.catch_warnings(record=True, action="always") as caught:
            table = run.predict(new, "bayes")
        model = run.fit("bayes")
        with warnings.catch_warnings(record=True, action="always") as caught_again:
            assert model.predict(new).tolist() == table["predicted"].tolist()
        said, said_again = (
            [str(w.message) for w in each if w.category is UserWarning] for each in (caught, caught_again)
        )
        assert said == said_again
        assert [w for w in caught if w.category is RuntimeWarning] == []
        return table, said

    return both
