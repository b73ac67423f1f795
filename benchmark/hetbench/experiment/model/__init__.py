"""What is fitted: a tuned model, a trial that scores one, and the final one that predicts."""
