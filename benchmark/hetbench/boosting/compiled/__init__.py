"""Algorithm 1 with the paper's tanh learners: the driver loops, and kernels compute."""
