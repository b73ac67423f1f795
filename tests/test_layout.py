from hetbench.core.paths import PACKAGE
from hetbench.experiment.plan.user_code import imports

LAYERS = ["cli", "api", "views analysis", "experiment", "data", "theory", "auto boosting baselines", "kernels", "core"]


def test_imports_point_down_and_no_estimator_imports_another_kind():
    depth = {name: depth for depth, layer in enumerate(LAYERS) for name in layer.split()}
    upward = [
        (file.name, module)
        for file in PACKAGE.rglob("*.py")
        if (own := file.relative_to(PACKAGE).parts[0].removesuffix(".py")) in depth
        for module in imports(file.read_text(encoding="utf-8"))
        if module.startswith("hetbench.") and (other := module.split(".")[1]) in depth
        if other != own and depth[other] <= depth[own] and {own, other} != {"views", "analysis"}
    ]
    assert upward == []
