"""The command line: parse, call, print. Commands import numeric libraries only once they run."""
