"""Everything between a user's file, or the name of a built-in data set, and the train/test splits."""
