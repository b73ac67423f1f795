"""`predict` and a fitted Pipeline name no option that they lack."""

import re
import shlex
from pathlib import Path

import pytest

from support import hetbench, refused


def flags_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", text))


def test_the_command_offers_only_its_own_option_and_it_works(command):
    predict = command("plain.csv --target y")
    said = predict("word-new.csv", code=2).stderr
    assert flags_in(said) == {"--missing"}
    assert len(predict("word-new.csv", *shlex.split(re.search(r"--missing '.*?'", said)[0])).table) == 2


def test_python_offers_a_keyword_and_the_pipeline_offers_none(trained):
    run = trained("plain.csv", target="y")
    with refused("word-among-numbers", 'give missing="not done".') as raised:
        run.predict("word-new.csv")
    assert not re.search("--|categorical|drop", str(raised.value))
    assert len(run.predict("word-new.csv", missing="not done")) == 2
    with refused("word-among-numbers", "correct it") as raised:
        run.fit().predict("word-new.csv")
    assert not re.search("--|categorical|drop|missing", str(raised.value))


@pytest.mark.parametrize("name", ["predict R plain.csv", "features R"])
@pytest.mark.parametrize(
    "text", ["a,b,y\n" + "1.5,2,ill\n2.5,1,well\n" * 9 + "x,1,ill\n", "a,b,z\n1,2,3\n", "1,2\n5,3\n"]
)
def test_the_runs_data_is_not_mended_by_options(command, name, text):
    command("plain.csv --target y")
    Path("other.csv").write_text(text)
    assert flags_in(hetbench(f"{name} --method dummy --data other.csv", code=2).stderr) == {"--data"}
