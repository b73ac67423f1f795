"""`openml:ID`, against a loopback server that plays the replies recorded in scikit-learn's tests."""

import gzip
import json
import re
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import sklearn.datasets

from hetbench import InputError, api
from hetbench.core.paths import downloads
from hetbench.data.builtin import download, openml
from hetbench.data.layout import read_table
from hetbench.data.loading import read_dataset
from hetbench.data.options import DataOptions
from support import hetbench, refused

RECORDED = Path(sklearn.datasets.__file__).parent / "tests" / "data" / "openml"


class Handler(BaseHTTPRequestHandler):
    """Sends `server.replies[path]`, which is a body, a status, or a function that answers in its own way."""

    def do_GET(self):
        reply = self.server.replies.get(self.path, 412)
        with suppress(ConnectionError):
            if callable(reply):
                reply(self)
            elif isinstance(reply, int):
                self.send_error(reply)
            else:
                self.begin({"Content-Encoding": "gzip"}).write(gzip.compress(reply, 1))

    def begin(self, headers):
        self.send_response(200)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        return self.wfile

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(time, "sleep", lambda _: None)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.replies = {}
        monkeypatch.setattr(openml, "_API", f"http://127.0.0.1:{httpd.server_port}")
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        yield httpd
        httpd.shutdown()


@pytest.fixture
def serve(server):
    def serve(id):
        if not (folder := RECORDED / f"id_{id}").is_dir():
            pytest.skip("this scikit-learn was installed without its tests")
        about, features, arff = (
            gzip.decompress(next(folder.glob(pattern)).read_bytes())
            for pattern in (f"api-v1-jd-{id}.*", f"api-v1-jdf-{id}.*", "data-v1-*")
        )
        about = json.loads(about)
        about["data_set_description"]["url"] = f"{openml._API}/arff"
        server.replies = {f"/{id}": json.dumps(about).encode(), f"/features/{id}": features, "/arff": arff}

    return serve


def read(id, **options):
    (info,) = api.run(
        f"openml:{id}", methods="dummy", reps=1, progress=lambda _: None, **options
    )._run.description.data.values()
    return info.task, info.rows, info.features, info.outputs


@pytest.mark.parametrize(
    ("id", "expected"),
    [(61, ("multi-class", 150, 4, 3)), (3, ("binary", 3196, 36, 2)), (292, ("binary", 85, 14, 2))],
    ids=["numbers", "categories", "sparse"],
)
def test_a_set_comes_with_its_own_target(serve, id, expected):
    serve(id)
    assert read(id) == expected


# Most of the replies were cut to a few rows. Each has its rows, its columns, its targets and the columns to ignore.
REPLIES = {
    1: (11, 39, "class", ""),
    2: (11, 39, "class", ""),
    3: (3196, 37, "class", ""),
    61: (150, 5, "class", ""),
    62: (101, 18, "type", "animal"),
    292: (85, 15, "Y", ""),
    561: (209, 8, "class", ""),
    1119: (10, 16, "class", "ID"),
    1590: (10, 15, "class", ""),
    40589: (13, 78, "amazed.suprised happy.pleased relaxing.calm quiet.still sad.lonely angry.aggresive", ""),
    40675: (163, 10, "class", ""),
    40945: (1309, 14, "survived", ""),
    40966: (7, 82, "class", "MouseID Genotype Treatment Behavior"),
    42074: (10, 10, "", ""),
    42585: (344, 7, "species", ""),
}


def outcome(*arguments):
    try:
        dataset = read_dataset(*arguments).dataset
    except InputError as error:
        return str(error).partition(": ")[2]
    return dataset.checksum, dataset.feature_names, dataset.categorical, dataset.task.names


@pytest.mark.parametrize("id", REPLIES)
def test_every_reply_is_read_as_its_arff_file(serve, in_tmp, id):
    serve(id)
    n_rows, n_columns, targets, ignored = REPLIES[id]
    fetched, options, _ = openml.read_openml(str(id), DataOptions())
    table = read_table(fetched, options)
    assert (len(table), len(table.columns)) == (n_rows, n_columns)
    assert (list(options.target), table.declared.annotations) == (targets.split(), ignored.split())
    file = next((RECORDED / f"id_{id}").glob("data-v1-*"))
    options = options.model_copy(update={"target": options.target or ("country",)})
    assert outcome(fetched, options) == outcome(file, options.model_copy(update={"drop": tuple(ignored.split())}))


def test_declared_types_are_kept(serve, in_tmp):
    serve(40945)
    fetched, options, _ = openml.read_openml("40945", DataOptions(drop="ticket,boat"))
    assert read_table(fetched, options).declared.nominal == {"sex", "embarked"}
    assert read_dataset(fetched, options).dataset.y.sum() == 500


def test_what_openml_has_on_record_is_passed_on(serve, in_tmp):
    serve(1)
    inactive, error = openml.read_openml("1", DataOptions())[2]
    assert "anneal as inactive" in str(inactive) and "Read timed out" in str(error)


def test_a_damaged_download_is_not_kept(serve, server, in_tmp):
    serve(61)
    server.replies["/arff"] = server.replies["/arff"].replace(b"5.1,3.5", b"5,3")
    with refused("download-failed", "checksum"):
        openml.read_openml("61", DataOptions())
    serve(61)
    assert read(61) == ("multi-class", 150, 4, 3)


def test_another_target_can_be_chosen(serve):
    serve(42585)
    assert read(42585, target="island") == ("multi-class", 344, 6, 3)


def test_a_run_names_its_source_and_can_be_repeated_offline(serve, server, in_tmp):
    serve(61)
    hetbench("run --data openml:61 --methods logistic-regression --reps 2 --out iris")
    assert "--data openml:61" in Path("iris/run.json").read_text(encoding="utf-8")
    server.replies.clear()
    assert "petal" in hetbench("features iris").stdout


@pytest.mark.parametrize(
    ("reply", "said"),
    [(412, "Check the number"), (503, "HTTP 503.*try later"), (b"<html>Log in</html>", "does not describe a data set")],
)
def test_a_failed_download_names_the_remedy(server, in_tmp, reply, said):
    server.replies["/7"] = reply
    assert re.search(f"(?s)data set 7.*{said}", hetbench("run --data openml:7", code=2).stderr)
    assert not list(downloads().rglob("*.json"))


def silence(handler):
    handler.rfile.read(1)  # This returns when the client gives up.


def stall(handler):
    handler.begin({}).write(b"{")
    silence(handler)


def trickle(handler):
    output = handler.begin({})
    while not threading.Event().wait(0.01):
        output.write(b" ")


def endless(handler):
    output = handler.begin({})
    while True:
        output.write(b" " * 2**16)


def announced_as_huge(handler):
    handler.begin({"Content-Length": str(10**12)})
    silence(handler)


def assert_is_given_up(server, path, reply, said):
    server.replies[path] = reply
    with refused("download-failed", "data set 61") as raised:
        openml.read_openml("61", DataOptions())
    assert raised.match(said)


@pytest.mark.parametrize("reply", [silence, stall, trickle])
def test_a_server_that_does_not_finish_its_answer_is_given_up(server, monkeypatch, reply):
    monkeypatch.setattr(download, "_TIMEOUTS", (4, 0.2))
    assert_is_given_up(server, "/61", reply, "no answer|cut off|slowed")  # Which comes first depends on the load.


@pytest.mark.parametrize("path", ["/61", "/features/61", "/arff"])
@pytest.mark.parametrize("reply", [endless, announced_as_huge, b" " * 10**6], ids=["endless", "announced", "packed"])
def test_the_limit_on_size_stops_a_download(serve, server, monkeypatch, path, reply):
    serve(61)
    monkeypatch.setattr(download, "MAX_BYTES", 10**5)
    monkeypatch.setattr(openml, "MAX_BYTES", 10**5)
    assert_is_given_up(server, path, reply, "over the limit of 100,000 bytes")
    assert {file.name for file in (downloads() / "openml/61").iterdir()} <= {"description.json", "features.json"}


def test_a_name_is_no_number(in_tmp):
    assert "such as openml:61" in hetbench("run --data openml:iris", code=2).stderr
