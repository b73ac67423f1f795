"""The booster with nothing to choose: several kinds of compressive learner, weighed on held-out rows."""
