"""These scripts run the Makefile's checks and measure the figures in the docs. They are not part of the package."""
