"""What discards a cached trial, and what does not."""

import shutil
from pathlib import Path

import pytest
from sklearn.naive_bayes import GaussianNB

from hetbench.core.paths import PACKAGE
from hetbench.experiment.execute import fingerprint
from hetbench.experiment.plan import catalogue, user_code
from hetbench.experiment.plan.method import Method
from hetbench.experiment.plan.suite import MethodSpec


def built_in_fingerprints():
    fingerprint._own_module.cache_clear()
    return {id: fingerprint.fingerprint(Method(catalogue.methods()[id])) for id in ("log-s", "ecc", "cocoa", "dummy")}


@pytest.mark.parametrize(
    ("file", "discarded"),
    [
        ("data/dataset.py", ["log-s", "ecc", "cocoa", "dummy"]),
        ("kernels/encoding.py", ["log-s", "ecc", "cocoa", "dummy"]),
        ("baselines/multilabel.py", ["ecc", "cocoa"]),
        ("boosting/compiled/objective.py", ["log-s"]),
        ("views/tables.py", []),
    ],
)
def test_an_edit_discards_the_trials_that_can_reach_it(tmp_path, monkeypatch, request, file, discarded):
    request.addfinalizer(fingerprint._own_module.cache_clear)
    before = built_in_fingerprints()
    copy = shutil.copytree(PACKAGE, tmp_path / "hetbench", ignore=shutil.ignore_patterns("__pycache__"))
    (copy / file).write_text((copy / file).read_text(encoding="utf-8") + "EDITED = 1\n", encoding="utf-8")
    monkeypatch.setattr(fingerprint, "PACKAGE", copy)
    assert [id for id, after in built_in_fingerprints().items() if after != before[id]] == discarded


@pytest.fixture
def lab(in_tmp, monkeypatch, request):
    """A package, in a folder on the path, that imports another only when it is used."""
    name = f"lab_{request.node.name}"
    Path(name).mkdir()
    Path(name, "__init__.py").write_text("class Model:\n    def fit(self):\n        import lab_helper\n")
    Path("lab_helper.py").write_text("x = 1")
    monkeypatch.syspath_prepend(in_tmp)
    request.addfinalizer(fingerprint._distributions.cache_clear)

    def current():
        fingerprint._distributions.cache_clear()
        return fingerprint.fingerprint(Method(MethodSpec(id="m", estimator=f"{name}.Model")))

    return Path(name), current


def install(name, version, requires=""):
    Path(f"{name}.dist-info").mkdir(exist_ok=True)
    Path(f"{name}.dist-info/METADATA").write_text(f"Name: {name}\nVersion: {version}\n{requires}")
    Path(f"{name}.dist-info/top_level.txt").write_text(name)


def test_edits_in_a_package_and_in_what_it_imports_are_noticed(lab):
    package, current = lab
    seen = [current()]
    Path("unrelated.py").touch()
    assert current() == seen[0]
    for file in package / "core.py", Path("lab_helper.py"):
        file.write_text("x = 22")
        seen.append(current())
    assert len(set(seen)) == 3


def test_an_upgrade_of_a_requirement_is_noticed(lab, monkeypatch, in_tmp):
    package, current = lab
    monkeypatch.setattr(fingerprint.site, "getsitepackages", lambda: [str(in_tmp)])
    install(package.name, 1, "Requires-Dist: lab_middle>=1")
    install("lab_middle", 1, "Requires-Dist: lab_deep; python_version > '3'")
    install("lab_deep", 1)
    before = current()
    install("lab_deep", 2)
    assert current() != before


def test_an_object_is_fingerprinted_by_its_settings_unless_its_code_is_in_no_file():
    class Local(GaussianNB):
        pass

    def of(estimator):
        return fingerprint.fingerprint(Method(MethodSpec(id="m"), packed=user_code.packed(estimator)))

    assert of(GaussianNB()) == of(GaussianNB()) != of(GaussianNB(var_smoothing=1))
    assert of(Local()) is of(GaussianNB(priors=lambda: 0)) is None
