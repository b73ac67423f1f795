"""The paper's boosters. Estimators validate; `compiled` runs Algorithm 1 quickly, and `plain` with any base learner."""
