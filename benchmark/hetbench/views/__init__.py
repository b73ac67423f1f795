"""Views of a run: tables, comparisons, statistics, figures and the page."""
