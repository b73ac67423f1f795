from hetbench.core.paths import PACKAGE
from hetbench.experiment.plan.user_code import imports

LAYERS = [
    "cli",
    "api",
    "views",
    "analysis",
    "experiment",
    "data",
    "theory",
    "auto boosting baselines",
    "fitting",
    "kernels",
    "core",
]


def test_imports_point_down_and_no_estimator_imports_another_kind():
    depth = {name: depth for depth, layer in enumerate(LAYERS) for name in layer.split()}
    upward = [
        (file.name, module)
        for file in PACKAGE.rglob("*.py")
        if (own := file.relative_to(PACKAGE).parts[0].removesuffix(".py")) in depth
        for module in imports(file.read_text(encoding="utf-8"))
        if module.startswith("hetbench.") and (other := module.split(".")[1]) in depth
        if other != own and depth[other] <= depth[own]
    ]
    assert upward == []


def imported_by(folder):
    return {module for file in (PACKAGE / folder).rglob("*.py") for module in imports(file.read_text(encoding="utf-8"))}


def test_the_command_line_comes_in_through_the_api():
    used = {module.split(".")[1] for module in imported_by("cli") if module.startswith("hetbench.")}
    assert used == {"__version__", "api", "cli", "core"}


def test_the_parts_of_an_experiment_import_in_one_direction():
    parts = ["execute", "store", "model", "plan"]
    for position, part in enumerate(parts):
        above = tuple(f"hetbench.experiment.{other}" for other in parts[:position])
        assert [module for module in imported_by(f"experiment/{part}") if module.startswith(above)] == []
