"""Every public name has a full docstring, whose example runs."""

import doctest
import inspect
import re

import pytest

import hetbench
from hetbench import baselines, theory
from hetbench.baselines.logistic import StandardisedLogistic
from hetbench.baselines.svm import RadialSVM

PUBLIC = [
    *(getattr(hetbench, name) for name in hetbench.__all__ if "HetBoost" in name),
    *(getattr(module, name) for module in (baselines, theory) for name in module.__all__),
    RadialSVM,
    StandardisedLogistic,
]


def entries(thing, heading):
    """{name: type} for each entry of a section that has a description under it."""
    section = re.search(rf"^{heading}\n-+\n(.*?)(?=^[\w ]+\n-+$|\Z)", inspect.getdoc(thing), re.MULTILINE | re.DOTALL)
    return dict(re.findall(r"^(\w+) : (.+)\n {4}\S", section[1] if section else "", re.MULTILINE))


def own_methods(cls):
    methods = (method for name, method in inspect.getmembers(cls, inspect.isroutine) if not name.startswith("_"))
    return [method for method in methods if method.__module__.startswith("hetbench")]


def run_example(public):
    example = doctest.DocTestParser().get_doctest(public.__doc__, {}, public.__name__, None, None)
    outcome = doctest.DocTestRunner().run(example, clear_globs=False)
    assert outcome.attempted and not outcome.failed
    return example


@pytest.mark.parametrize("name", [name for name in hetbench.__all__ if "HetBoost" not in name and name[0] != "_"])
def test_the_examples_of_the_python_interface_run(in_tmp, name):
    run_example(getattr(hetbench, name))


@pytest.mark.parametrize("public", PUBLIC, ids=lambda public: public.__name__)
def test_the_docstring_is_complete_and_its_example_runs(public):
    for thing in [public, *own_methods(public)] if inspect.isclass(public) else [public]:
        documented = entries(thing, "Parameters")
        parameters = [p for p in inspect.signature(thing).parameters.values() if p.name != "self"]
        assert list(documented) == [parameter.name for parameter in parameters], thing
        for parameter in parameters:
            default = documented[parameter.name].partition(", default=")[2]
            assert (eval(default) if default else parameter.empty) == parameter.default, (thing, parameter)
        assert inspect.isclass(thing) or entries(thing, "Returns"), thing

    example = run_example(public)
    if hasattr(public, "fit"):
        fitted = {name for name in dir(example.globs["model"]) if name.endswith("_") and not name.startswith("_")}
        assert set(entries(public, "Attributes")) == fitted | {"feature_names_in_"}
