import base64
import subprocess
import sys
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from hetbench.cli.report import report
from hetbench.core.errors import InputError
from hetbench.experiment.store.folder import write_run
from hetbench.views.page.chapters import chapters
from hetbench.views.page.output import page

pytestmark = pytest.mark.filterwarnings("error")

SCRIPT = '"><script>x</script>'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def values(self, *names):
        return [attributes[name] for _, attributes in self.tags for name in names if name in attributes]


def svg_texts(uri):
    svg = ElementTree.fromstring(base64.b64decode(uri.removeprefix("data:image/svg+xml;base64,")))
    return {element.text for element in svg.iter("{http://www.w3.org/2000/svg}text")}


def test_hostile_names_stay_text_on_a_self_contained_page(make_run):
    cells = {SCRIPT: [1, 1], "$x^$": [1, 1], "_方法\x00": [2, 2], "w" * 200: ["failed", 3]}
    run = make_run({(SCRIPT * 5, 800): cells}, name=SCRIPT, extra={"seconds": 0.0, "eta": 0.0})
    found = Page(page(chapters([run])))
    assert not {"script", "link", "b"} & {tag for tag, _ in found.tags}
    assert SCRIPT in found.text and "hetbench run --suite study.yaml" in found.text
    assert len(found.values("src")) == len(found.values("srcset")) == len(list(filter(None, found.values("alt")))) == 4
    assert all({SCRIPT, "$x^$"} <= svg_texts(uri) for uri in found.values("src", "srcset"))


def test_links_lead_to_distinct_places_with_the_same_mixed_run_twice(make_run):
    cells = {"a": ["failed"]}
    run = make_run({("d", 800): cells, ("e", 800): cells}, data={"e": {"task": "multi-label"}})
    found = Page(page(chapters([run, run])))
    ids = found.values("id")
    assert len(set(ids)) == len(ids)
    assert {link.removeprefix("#") for link in found.values("href")} <= set(ids)
    assert "study (study-2)" in found.text and "Multi-label data" in found.text


@pytest.mark.parametrize("scores", [[1, 2, 3], [1, 1, 1]])
def test_the_rank_diagram_states_its_test(make_run, scores):
    run = make_run({(f"d{i}", 800): {id: [x] for id, x in zip("abc", scores, strict=True)} for i in range(5)})
    (section,) = (section for section in chapters([run])[0].families[0].sections if section.title == "Average ranks")
    figure = section.chart.draw(False)
    assert ("p = 0.007" if scores[1] > 1 else "p = 1.000") in figure.get_suptitle().replace("\n", " ")
    assert figure.legends[0].get_texts()[-1].get_text().endswith("critical difference, 1.48")


def test_the_command_writes_the_page_and_keeps_figures_in_their_folder(make_run, in_tmp):
    write_run(in_tmp / "run", make_run({("d", 800): {"方法": [1]}}, name="../a/b"))
    result = CliRunner().invoke(report, ["run", "--figures", "figures"], catch_exceptions=False)
    assert (result.exit_code, result.stdout) == (0, "")
    assert (in_tmp / "report.html").read_text(encoding="utf-8").startswith("<!DOCTYPE html>")
    files = {path.name: path.read_bytes()[:4] for path in (in_tmp / "figures").iterdir()}
    assert files == {"a-b-scores.pdf": b"%PDF", "a-b-scores.png": b"\x89PNG"}


@pytest.mark.parametrize("out", ["run/trials.csv", "run/run.json", "run/run.json/page.html"])
def test_a_runs_own_files_are_left_alone(make_run, in_tmp, out):
    write_run(in_tmp / "run", make_run({("d", 800): {"a": [1]}}))
    before = {path: path.read_bytes() for path in (in_tmp / "run").iterdir()}
    with pytest.raises(InputError):
        CliRunner().invoke(report, ["run", "--out", out], catch_exceptions=False)
    assert {path: path.read_bytes() for path in (in_tmp / "run").iterdir()} == before


def test_the_command_imports_no_numeric_library_until_it_runs():
    code = "import sys, hetbench.cli.report; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
