from invented_runs import make_run, own_run  # noqa: F401
