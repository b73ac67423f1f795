"""From a run to numbers: the verdict, features, ranks, the gate, the match with the paper, the theory."""
