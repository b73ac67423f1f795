"""What will be run: a request, its suite, its data and its methods."""
