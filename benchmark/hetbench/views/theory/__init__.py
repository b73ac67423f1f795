"""The tables and figures of `hetbench theory`."""
