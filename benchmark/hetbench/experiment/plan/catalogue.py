"""The methods and suites that ship with the package."""

import re
from functools import cache
from pathlib import Path

from hetbench.core.errors import InputError, unknown_name
from hetbench.core.messages import in_suite_file
from hetbench.core.paths import PACKAGE
from hetbench.core.specs import read_yaml
from hetbench.core.text import count
from hetbench.experiment.plan.suite import DataSpec, MethodSpec, Suite

LARGEST_PANEL = 100


@cache
def methods() -> dict[str, MethodSpec]:
    return {method.id: method for method in read_yaml(Path(__file__).with_name("methods.yaml"), list[MethodSpec])}


def built_in(id: str) -> MethodSpec | None:
    """Return the built-in method with this id, which may be a panel of any size, or None if there is none."""
    size = re.fullmatch(r"panel-([1-9][0-9]{0,5})", id)
    if id in methods() or size is None or int(size[1]) > LARGEST_PANEL:
        return methods().get(id)
    about = f"A linear or logistic model of {count(int(size[1]), 'selected feature')}"
    panel = methods()["panel-10"].with_settings({"n_features": int(size[1])}, {})
    return panel.model_copy(update={"id": id, "label": f"Panel of {size[1]}", "about": about})


def is_like_a_panel(id: str) -> bool:
    return id.casefold().startswith("panel")


def _unknown_method(id: str) -> InputError:
    if not is_like_a_panel(id):
        return unknown_name("method", id, methods())
    remedy = f"For a panel, give its number of features, from panel-1 to panel-{LARGEST_PANEL}."
    return InputError("unknown-name", f"Unknown method '{id}'.", remedy)


def completed(method: MethodSpec) -> MethodSpec:
    """Return the method with its unspecified fields taken from the built-in method that it is based on."""
    if method.base and method.estimator:
        raise InputError("conflicting-options", f"{method.id} has both `base` and `estimator`.", "Give one of them.")
    base = built_in(method.base or method.id)
    if base is None:
        if method.base or not method.runs:
            raise _unknown_method(method.base or method.id)
        return method.model_copy(update={"label": method.label or method.id})
    given = {key: getattr(method, key) for key in method.model_fields_set}
    if method.id != base.id:
        given = {"label": method.id, "group": base.group if method.label else ""} | given
    if method.runs not in ("", base.estimator):  # the old estimator's settings would not fit the new one
        return method.model_copy(update={"group": base.group, "label": base.label} | given)
    changed = base.with_settings(method.params, method.grid)
    kept = {key: value for key, value in given.items() if key not in ("params", "grid")}
    return changed.model_copy(update=kept | {"base": base.id})


def suite_files() -> dict[str, Path]:
    return {path.stem: path for path in sorted((PACKAGE / "suites").glob("*.yaml"), key=lambda path: path.stem)}


def load_suite(name_or_file: str) -> tuple[Suite, Path]:
    """Return the suite of this name or file, and the folder that its paths are relative to."""
    path = Path(name_or_file)
    if not path.is_file():
        if name_or_file in suite_files():
            path = suite_files()[name_or_file]
        elif path.suffix or len(path.parts) > 1:
            raise InputError(
                "missing-file", f"There is no suite file {path}.", "`hetbench list suites` shows the built-in ones."
            )
        else:
            raise unknown_name("suite", name_or_file, suite_files())
    with in_suite_file([*Suite.model_fields, *DataSpec.model_fields]):
        suite = read_yaml(path, Suite)
    return suite.model_copy(update={"name": suite.name or path.stem}), path.parent
