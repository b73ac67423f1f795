import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from hetbench.auto.regressor import AutoHetBoostRegressor

pytestmark = pytest.mark.usefixtures("few_rounds")


@parametrize_with_checks([AutoHetBoostRegressor()])
def test_estimator_checks(estimator, check):
    check(estimator)
