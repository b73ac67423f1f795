"""Scripts behind the Makefile and the figures in the docs. Not part of the package."""
