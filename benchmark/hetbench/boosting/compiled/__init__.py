"""Algorithm 1 with the paper's tanh learners, compiled by Numba.

`driver` sets up a fit, and `rounds` is the boosting loop. `learner` fits one learner, using `lbfgs`, `objective` and
`products`. `ensemble` and `wide` hold the fitted model. Boosters that differ only in η are fitted in lock step: they
take each step together, and share their random draws and their passes over the data.
"""
