"""The models that are fitted: the tuned model that a trial scores, and the final model that predicts new rows."""
