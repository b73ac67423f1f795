# How a run is compared with the printed numbers in published.csv.

# By the `table` column of published.csv.
tables:
  "3":
    recipe: table3
    least_tolerance: 0.75
  "4":
    recipe: table4-published
    least_tolerance: 0.025
    # The paper describes cross-validated boosters, and the printed numbers came from ones that were not.
    not_judged_with: hetbench.HetBoostClassifierCV
    why_described_differs: its printed Table 4 appears to be nDCG@3 of 100-round models, and not the experiment that it describes
    note: >-
      Table 4 is compared as nDCG@3, each number on the data set that it appears to belong to. The paper calls the
      metric AUC, and prints the columns of Scene, Yeast, Emotions and Flags under Emotions, Flags, Scene and Yeast.

# Published cells that a run may miss without failing `hetbench compare --paper`. They are still shown as misses.
# Each entry has: method, dataset, n_train, why.
explained_misses: []
