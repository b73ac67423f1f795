"""Planning a run: from the user's request to its suite, its data and its methods."""
