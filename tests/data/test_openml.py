"""`openml:ID`, on the recorded replies that scikit-learn installs with its tests. The live service is not tried."""

import gzip
import io
import re
from email.message import Message
from pathlib import Path
from urllib.error import HTTPError, URLError

import pytest
from sklearn.datasets import _openml

from hetbench import InputError, api
from hetbench.data.builtin import openml
from hetbench.data.layout import read_table
from hetbench.data.loading import read_dataset
from hetbench.data.options import DataOptions
from support import hetbench

RECORDED = Path(_openml.__file__).parent / "tests" / "data" / "openml"
KINDS = {"/json/data/features/": "api-v1-jdf-*", "/json/data/qualities/": "api-v1-jdq-*", "/json/data/": "api-v1-jd-*"}


class Reply(io.BytesIO):
    def info(self):
        return {}


@pytest.fixture
def serve(monkeypatch):
    def serve(id):
        if not (folder := RECORDED / f"id_{id}").is_dir():
            pytest.skip("this scikit-learn was installed without its tests")

        def urlopen(request, **_):
            pattern = next((name for part, name in KINDS.items() if part in request.full_url), "data-v1-*")
            return Reply(gzip.decompress(next(folder.glob(pattern)).read_bytes()))

        monkeypatch.setattr(_openml, "urlopen", urlopen)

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
    assert "anneal as inactive" in inactive.message and "Read timed out" in error.message


def test_a_damaged_download_is_not_kept(serve, in_tmp, monkeypatch):
    serve(61)
    sound = _openml.urlopen
    monkeypatch.setattr(_openml, "urlopen", lambda request: Reply(sound(request).read().replace(b"5.1,3.5", b"5,3")))
    with pytest.raises(InputError, match="checksum"):
        openml.read_openml("61", DataOptions())
    serve(61)
    assert read(61) == ("multi-class", 150, 4, 3)


def test_another_target_can_be_chosen(serve):
    serve(42585)
    assert read(42585, target="island") == ("multi-class", 344, 6, 3)


def test_a_run_names_its_source_and_can_be_repeated_offline(serve, in_tmp, monkeypatch):
    serve(61)
    hetbench("run --data openml:61 --methods logistic-regression --reps 2 --out iris")
    assert "--data openml:61" in Path("iris/run.json").read_text(encoding="utf-8")
    monkeypatch.delattr(_openml, "urlopen")
    assert "petal" in hetbench("features iris").stdout


@pytest.mark.parametrize(
    ("fault", "said"),
    [(URLError("no route"), "Check the network"), (HTTPError("url", 404, "Not Found", Message(), None), "the number")],
)
def test_a_failed_download_names_the_remedy(in_tmp, monkeypatch, fault, said):
    def urlopen(*_, **__):
        raise fault

    monkeypatch.setattr(_openml, "urlopen", urlopen)
    monkeypatch.setattr(_openml.time, "sleep", lambda _: None)
    assert re.search(f"data set 7.*{said}", hetbench("run --data openml:7", code=2).stderr)


def test_a_name_is_no_number(in_tmp):
    assert "such as openml:61" in hetbench("run --data openml:iris", code=2).stderr
