"""The page's templates, which escape all text. A notebook borrows the one for tables, and needs no figures."""

from collections.abc import Sequence
from pathlib import Path

import jinja2

from hetbench.views.formats import Table

TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)

# The classes keep Jupyter from taking a dollar sign in a name for a formula.
_NOTEBOOK = """{% from "table.html" import show %}
<div class="tex2jax_ignore mathjax_ignore">{% for table in tables %}{{ show(table) }}{% endfor %}</div>"""


def notebook_html(tables: Sequence[Table]) -> str:
    """Write the tables as HTML for a notebook."""
    return TEMPLATES.from_string(_NOTEBOOK).render(tables=tables)
