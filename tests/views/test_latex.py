import re
import shutil
import subprocess

import pytest

from hetbench.views.formats import Aside, Table, latex, render
from studies.findings import stored
from support import hetbench

COMMANDS = [
    *(f"show {name}" for name in ("table3", "table4", "extended-binary", "extended-multilabel")),
    *("show wide --focus hetboost-auto", "show small --focus hetboost-auto", "show small --metric auc"),
    *(
        "compare table3 --paper",
        "compare table4-published --paper",
        "compare table4 table4",
        "compare table4 table4 --exact",
        "theory norms --draws 2",
    ),
]
HOSTILE = r"[1] *\input{x} $body 5% a_b & #1 ^~<|>"


def table_of(n_rows, n_columns):
    header = ["Method", *(f"A_long_name_of_DATA_{column} n = 100" for column in range(n_columns))]
    labels = [HOSTILE, "A name of many words " * 5, *(f"Method {row}" for row in range(2, n_rows))]
    rows = [[label, *(f"{row}.{column:02} ± 10.00" for column in range(n_columns))] for row, label in enumerate(labels)]
    return Table(HOSTILE, header, [rows], [HOSTILE])


SHAPES = {(5, 30): "adjustbox", (40, 30): "adjustbox", (300, 4): "xltabular"}


@pytest.mark.parametrize(("shape", "package"), SHAPES.items())
def test_a_table_holds_each_value_once_beside_its_label_and_names_its_package(shape, package):
    table = table_of(*shape)
    text = render("latex", [table], [])
    assert re.findall(r"(\d+\.\d\d) \$", text) == [cell.split()[0] for row in table.sections[0] for cell in row[1:]]
    assert "\nMethod 4 & 4.00 " in text
    assert rf"\begin{{{package}}}" in text and package in text.splitlines()[0]


@pytest.mark.parametrize("name", ["table3", "table4"])
def test_the_papers_tables_stay_in_one_piece(in_tmp, name):
    assert hetbench(f"show {name} --format latex").stdout.count(r"\begin{table}") == 1


def test_a_collections_table_has_labels_and_each_sd():
    text = hetbench("show wide --focus svm --methods random-forest --format latex").stdout
    assert r"Data set & Random Forest & SVM \\" in text
    assert re.search(r"\ncolon & \S+ \$\\pm\$ \S+ & \\textbf\{\S+ \$\\pm\$ \S+\} ", text)
    labels = ["tab:wide-error", "tab:ranking-wide-error", "tab:svm-against-others-error"]
    assert re.findall(r"\\label\{(.*)\}", text) == labels


def test_a_table_too_wide_for_a_page_is_divided_and_loses_no_cell():
    assert r"$\pm$" not in hetbench("show wide --format latex").stdout
    text = hetbench("show wide --methods all --format latex").stdout
    rows = re.findall(r"\ncolon & .*", text)
    assert len(rows) > 1
    assert sum(row.count(r"$\pm$") for row in rows) == len(stored("wide").suite.methods)


@pytest.mark.parametrize("options", ["wide", "table4", "extended-binary --metric sensitivity"])
def test_a_caption_names_no_command_and_no_processor(options):
    caption = " ".join(re.findall(r"\\caption.*", hetbench(f"show {options} --format latex").stdout))
    assert not re.search("hetbench|--|`|EPYC|Xeon", caption)
    assert "Bold" in caption


def test_what_a_caption_leaves_out_is_a_comment_that_stays_one():
    table = Table("α₂", ["a"], [[["b"]]], ["Kept.", Aside("x\n^^M\\input{y}"), Aside("Try --this.")])
    text = render("latex", [table, table], [])
    assert r"\caption{$\alpha$$_2$. Kept.}" in text
    assert text.endswith("\\end{table}\n% x ^ ^ M\\input{y}\n% Try --this.")
    assert len(set(re.findall(r"\\label.*", text))) == 2


def naming(text):
    return render("latex", [Table(text, ["Method", text], [[[text, "1.0"]]], [])], [])


FOR_PDFLATEX = {
    "CD4⁺": r"CD4\textsuperscript{+}",
    "CD8⁻": r"CD8\textsuperscript{$-$}",
    "Tₘ": r"T\textsubscript{m}",
    "γδ\u2009T": r"$\gamma$$\delta$ T",
    "Kaba\u0301n": "Kabán",
    "5 µg at 37 °C": "5 µg at 37 °C",
}
FOR_UNICODE_ENGINES = ["норма", "Ασθενής", "Wałęsa", "þorn"]


@pytest.mark.parametrize(("text", "written"), FOR_PDFLATEX.items())
def test_the_symbols_of_science_need_no_other_engine(text, written):
    assert f"\n{written} & 1.0" in naming(text)
    assert "LuaLaTeX" not in naming(text)


@pytest.mark.parametrize("text", [*FOR_UNICODE_ENGINES, "患者", "✓"])
def test_other_characters_are_kept_and_the_first_comment_names_the_engine(text):
    assert f"\n{text} & 1.0" in naming(text)
    assert naming(text).startswith("% Compile with LuaLaTeX or XeLaTeX")


@pytest.mark.parametrize("engine", ["pdflatex", "lualatex"])
def test_a_table_compiles_as_its_comments_say(in_tmp, engine):
    if not shutil.which(engine):
        pytest.skip(f"{engine} is not installed")
    texts = [*FOR_PDFLATEX, *latex._PDFLATEX_HAS, *latex._SYMBOLS, *latex._GREEK]
    if engine == "lualatex":
        if not shutil.which("fc-list") or not subprocess.check_output(["fc-list", "CMU Serif"]):
            pytest.skip("the font CMU Serif is not installed")
        texts = [*FOR_PDFLATEX, *FOR_UNICODE_ENGINES]
    names = Table("Names", ["Name"], [[[" ".join(texts)]]], ["A note."], summary=["A summary."])
    table = render("latex", [names, Table("No rows", ["Name"], [])], [])
    preamble = [r"\documentclass{article}", *re.findall(r"% Needs (.*)", table), r"\begin{document}"]
    (in_tmp / "a.tex").write_text("\n".join([*preamble, table, r"\end{document}"]), encoding="utf-8")
    done = subprocess.run([engine, "-interaction=nonstopmode", "a.tex"], capture_output=True, errors="replace")
    assert done.returncode == 0, re.findall("(?m)^!.*", done.stdout)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
@pytest.mark.slow
def test_tables_fit_the_page_of_an_article(in_tmp):
    tables = [hetbench(command, "--format", "latex").stdout for command in COMMANDS]
    tables += [render("latex", [table_of(*shape)], []) for shape in SHAPES]
    needs = dict.fromkeys(re.findall(r"% Needs (.*)", "\n".join(tables)))
    for points in 10, 11, 12:
        preamble = "".join([rf"\documentclass[{points}pt]{{article}}", *needs, r"\begin{document}"])
        source = in_tmp / f"{points}.tex"
        source.write_text("\n\\clearpage\n".join([preamble, *tables, r"\end{document}"]), encoding="utf-8")
        done = subprocess.run(["pdflatex", "-interaction=nonstopmode", source], capture_output=True, errors="replace")
        assert done.returncode == 0, re.findall("(?m)^!.*", done.stdout)
        assert re.findall(r"Overfull.*|Float too large.*|.*X Columns too narrow.*", done.stdout) == []
