"""No message advises an option that its command lacks."""

import ast
import re
import shlex
from pathlib import Path

import pytest
from hetbench.core.messages import Caller

from hetbench import InputError
from hetbench.cli.main import main
from hetbench.core.paths import PACKAGE
from support import hetbench


def options_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", re.sub(r"`?hetbench \w+ [^.]*", "", text)))


def test_the_advice_on_a_word_works(command, trained):
    predict = command("plain.csv --target y")
    said = predict("word-new.csv", code=2).stderr
    assert options_in(said) == {"--missing"}
    assert len(predict("word-new.csv", *shlex.split(re.search(r"--missing '.*?'", said)[0])).table) == 2

    run = trained("plain.csv", target="y")
    with pytest.raises(InputError, match=r"give missing='<LOD'\. Otherwise correct it\.$"):
        run.predict("word-new.csv")
    assert len(run.predict("word-new.csv", missing="<LOD")) == 2
    with pytest.raises(InputError, match=r"in a column of numbers\. Correct it\.$"):
        run.fit().predict("word-new.csv")


@pytest.mark.parametrize("name", ["predict R plain.csv", "features R"])
@pytest.mark.parametrize(
    "text", ["a,b,y\n" + "1.5,2,ill\n2.5,1,well\n" * 9 + "x,1,ill\n", "a,b,z\n1,2,3\n", "1,2\n5,3\n"]
)
def test_the_runs_data_is_not_mended_by_options(command, name, text):
    command("plain.csv --target y")
    Path("other.csv").write_text(text)
    assert options_in(hetbench(f"{name} --method dummy --data other.csv", code=2).stderr) == {"--data"}


@pytest.mark.parametrize("name", ["predict", "features", "report", "verdict", "show", "merge", None])
def test_no_text_in_the_source_keeps_an_option_that_the_caller_lacks(name):
    own = {flag for option in main.commands[name].params for flag in option.opts} if name else set()
    caller = Caller({flag[2:].replace("-", "_") for flag in own}, is_python=name is None)
    files = [file for folder in ("data", "experiment", "analysis") for file in (PACKAGE / folder).rglob("*.py")]
    nodes = [node for file in files for node in ast.walk(ast.parse(file.read_text("utf-8")))]
    texts = [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]
    texts = [text for text in texts if options_in(text) and not re.search("['`]", text)]
    assert len(texts) > 50
    for text in texts:
        assert options_in(caller.advised(f"It failed. {text}")) <= own, text


@pytest.mark.parametrize(
    ("message", "for_a_command", "for_python"),
    [
        ("No. Use --drop, or give --data.", "No. Give --data.", "No. Give `data`."),
        ("'--drop. It' is odd. Fix it or --drop it.", "'--drop. It' is odd. Fix it.", "'--drop. It' is odd. Fix it."),
        ("a/--b.csv: no. Give --missing '' --missing NA.", None, "a/--b.csv: no. Give missing=['', 'NA']."),
        (
            "Few. Run it with --reps.",
            "Few. Run it with `hetbench run --reps`.",
            "Few. Run it with `hetbench run --reps`.",
        ),
    ],
)
def test_only_the_advice_changes(message, for_a_command, for_python):
    assert Caller({"data", "missing"}).advised(message) == (for_a_command or message)
    assert Caller({"data", "missing"}, is_python=True).advised(message) == for_python
