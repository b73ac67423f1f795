# Seconds on one core for each round, tree, block or fit of an estimator, as a sum of terms in n training rows,
# d features, m = min(n, d) and q classes or labels (1 for two classes).
# The terms follow from the algorithms. `make measure-costs` times fits and rewrites the numbers.

booster-subspace: {'1': 1.9e-05, n q: 4.7e-08, m q: 7.6e-08, n m q: 8.6e-11}
booster-gaussian: {'1': 2.9e-05, n q: 5.8e-08, m^2: 1.0e-09, n m^2: 2.6e-12, n m q: 1.5e-10, d: 1.2e-09}
booster-none: {'1': 1.3e-05, n q: 4.6e-08, m q: 4.0e-07, n m q: 1.1e-09, d q: 0.0}
AutoHetBoostClassifier: {'1': 0.015, n: 0.00022, n^0.5 q: 0.00083, n^0.5 d^0.5: 0.00019, n m^0.5: 9.1e-05, d: 0.0, n d: 5.3e-07}
RadialSVM: {'1': 0.003, n d: 2.0e-09, n^2: 2.5e-08, n^2 d: 0.0}
StandardisedLogistic: {q: 0.0056, '1': 0.0, n q: 0.0, n d: 1.1e-08, n m q^0.5: 3.8e-08}
ExtraTreesClassifier: {'1': 0.0015, n^1.1 q^0.5: 1.6e-07, n^1.1 d^0.5: 9.6e-08}
RandomForestClassifier: {'1': 0.0026, n^1.2 d^0.5: 8.5e-08, n^1.2 d^0.5 q^0.5: 6.9e-08}
HistGradientBoostingClassifier: {q: 0.00044, n q: 0.0, d: 1.5e-06, d q m^0.5: 8.2e-07, n d q: 4.7e-08}
LightGBM: {q: 0.011, n q: 0.0, d: 0.00041, n d^0.5 q: 2.0e-05}
XGBoost: {q: 0.073, n q: 0.0, d q^0.5: 0.0005, n d q^0.5: 2.0e-05}
CatBoost: {'1': 0.0003, n q: 0.0, d q: 4.0e-05, d q n^0.5: 4.3e-06}
AdaBoostClassifier: {'1': 0.005, n: 4.6e-07, n^1.1 d: 6.5e-08}
DummyClassifier: {'1': 0.0028}
RaSELDA: {'1': 0.00087, m: 1.2e-05, d: 3.8e-06, d^2: 3.5e-10}
RaSEKNN: {'1': 0.0, n^1.5: 3.3e-06, n^2 m^0.5: 1.5e-08, n d: 1.1e-08}
RPEnsembleLDA: {'1': 0.00058, d: 3.4e-06, d^2: 2.0e-08, n d: 1.8e-08}
RPEnsembleKNN: {'1': 0.00075, d: 5.9e-06, n^2: 2.5e-08, n d: 1.3e-08}
COCOA: {q: 0.028, n q: 0.0, d q: 7.3e-05, n d q: 6.1e-07}
ECC: {q: 0.0016, n d: 1.3e-07, n d m: 9.2e-10}
FRAkEL: {q: 0.0019, n d q: 1.9e-08, n d m q: 1.3e-10}
AutoHetBoostRegressor: {'1': 0.052, n: 0.00031, n^0.5 d^0.5: 0.0003, n m^0.5: 6.5e-05, d: 0.0, n d: 2.9e-07}
RadialSVR: {'1': 0.0013, n d: 1.6e-09, n^2: 4.0e-08, n^2 d: 0.0}
Ridge: {'1': 0.00026, n d: 6.2e-09, n d m: 1.7e-11}
ElasticNetClassifier: {'1': 0.0017, q: 0.0017, n d: 1.5e-08, n m q: 5.0e-08}
ElasticNetRegressor: {'1': 0.00044, n d: 5.0e-09, n m: 0.0, d m: 3.3e-08, d: 0.0}
PLSClassifier: {'1': 0.0009, n d: 1.9e-09, n d m: 9.2e-12, n m q: 8.2e-09}
PLSRegressor: {'1': 0.00058, n d: 2.2e-09, n d m: 1.1e-11, n m: 8.9e-09}
ExtraTreesRegressor: {'1': 0.00083, n^1.1: 3.1e-07, n^1.1 d: 1.1e-07}
RandomForestRegressor: {'1': 0.0014, n^1.2: 1.3e-07, n^1.2 d: 3.6e-08}
HistGradientBoostingRegressor: {'1': 0.00037, n: 0.0, d m^0.5: 8.8e-07, n d: 2.7e-08}
LightGBMRegressor: {'1': 0.085, n: 0.0, d: 0.00072, n d^0.5: 2.5e-05}
XGBoostRegressor: {'1': 0.0, n: 0.0, d: 0.03, n d: 3.6e-05}
CatBoostRegressor: {'1': 0.0, n: 0.0, d: 6.8e-05, d n^0.5: 4.9e-06}
DummyRegressor: {'1': 0.0016}
PanelClassifier: {'1': 0.0063, n q: 6.1e-07, n d: 2.2e-08}
PanelRegressor: {'1': 0.0018, n: 5.2e-07, n d: 5.7e-09}
StackClassifier: {'1': 1.5, q: 0.0, n: 0.0074, n m^0.5 q^0.5: 8.2e-05, n d: 6.3e-07}
StackRegressor: {'1': 0.8, n: 0.0069, n m^0.5: 0.00026, n d: 6.3e-07}
