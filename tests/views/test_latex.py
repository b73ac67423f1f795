import re
import shutil
import subprocess

import pytest

from hetbench.views.formats import Table, render
from support import hetbench

COMMANDS = [
    *(f"show {name}" for name in ("table3", "table4", "extended-binary", "extended-multilabel")),
    *("show wide --focus hetboost-auto", "show small --focus hetboost-auto", "show small --metric auc"),
    *("compare table3 --paper", "compare table4-published --paper", "compare table4 table4", "theory norms --draws 2"),
]
VALUES = [[f"{row}.{column:02} ± 10.00" for column in range(30)] for row in range(40)]
HUGE = Table(
    "Huge",
    ["Method", *(f"A_long_name_of_DATA_{column} n = 100" for column in range(30))],
    [[[f"Method {number} " + "W_" * 30 * (number == 3), *row] for number, row in enumerate(VALUES)]],
)


def test_a_table_in_parts_holds_each_value_once_beside_its_label():
    text = render("latex", [HUGE], [])
    assert sorted(re.findall(r"(\d+\.\d\d)\$", text)) == sorted(cell.split()[0] for row in VALUES for cell in row)
    assert re.search(r"Method 39 & [^\n]*39\.29", text)


@pytest.mark.parametrize("name", ["table3", "table4"])
def test_the_papers_tables_stay_in_one_piece(in_tmp, name):
    assert hetbench(f"show {name} --format latex").stdout.count(r"\begin{table}") == 1


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
@pytest.mark.parametrize("points", [10, 11, 12])
def test_tables_fit_the_page_of_an_article(in_tmp, points):
    tables = [hetbench(command, "--format", "latex").stdout for command in COMMANDS] + [render("latex", [HUGE], [])]
    preamble = rf"\documentclass[{points}pt]{{article}}\usepackage{{booktabs,graphicx}}\begin{{document}}"
    (in_tmp / "t.tex").write_text("\n\\clearpage\n".join([preamble, *tables, r"\end{document}"]), encoding="utf-8")
    done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "t.tex"], capture_output=True, errors="replace")
    assert done.returncode == 0, re.findall("(?m)^!.*", done.stdout)
    assert re.findall(r"Overfull.*|Float too large.*", done.stdout) == []
