# Published cells that a run may miss without failing `hetbench compare --paper`. They are still shown as misses.
# Each entry has: method, dataset, n_train, why.
[]
