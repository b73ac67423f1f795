"""What is kept: a run, its folder and its predictions."""
