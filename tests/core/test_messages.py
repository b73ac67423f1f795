"""Messages are data, and each caller gets them in its own spelling."""

import ast
import pickle
import re

import pytest

from hetbench.cli.main import main
from hetbench.core.errors import InputError, naming
from hetbench.core.messages import Caller, Message, Option, Text, called_by, in_suite_file
from hetbench.core.paths import PACKAGE


@pytest.mark.parametrize(
    ("option", "flag", "keyword", "key"),
    [
        (Option("task", "regression"), "--task regression", 'task="regression"', "`task: regression`"),
        (Option("no_header", True), "--no-header", "no_header=True", "`no_header: true`"),
        (Option("transpose", False), "--no-transpose", "transpose=False", "`transpose: false`"),
        (Option("hold_out"), "--hold-out", "`hold_out`", "`hold_out`"),
        (Option("positive", "no"), "--positive no", 'positive="no"', '`positive: "no"`'),
        (
            Option("missing", ("<LOD", "-9")),
            "--missing '<LOD' --missing -9",
            'missing=["<LOD", "-9"]',
            '`missing: ["<LOD", "-9"]`',
        ),
    ],
)
def test_an_option_is_spelled_for_its_caller(option, flag, keyword, key):
    assert Caller("command").spelled(option) == flag
    assert Caller("python").spelled(option) == keyword
    assert Caller("command", suite_keys=[option.name]).spelled(option) == key


def test_a_remedy_is_dropped_if_the_caller_lacks_its_option_and_users_text_is_left_alone():
    remedies = Text("Give ", Option("drop", "a"), "."), Text("Run with ", Option("seed", 1, "run"), "."), "Mend it."
    message = Message("code", "'--drop {a}' is odd.", remedies)
    assert (
        Caller("python", ["drop"]).rendered(message)
        == """'--drop {a}' is odd. Give drop="a". Run with seed=1. Mend it."""
    )
    assert Caller("command", []).rendered(message) == "'--drop {a}' is odd. Run with --seed 1. Mend it."


def test_an_error_keeps_the_wording_of_where_it_was_raised_and_its_code_when_pickled():
    with pytest.raises(InputError) as raised, called_by(Caller("command")), naming("a.csv"), in_suite_file(["id"]):
        raise InputError("some-code", "It is odd.", Text("Give ", Option("id", "x"), " or ", Option("reps", 2), "."))
    assert str(raised.value) == "a.csv: It is odd. Give `id: x` or --reps 2."
    assert pickle.loads(pickle.dumps(raised.value)).code == "some-code"


def nodes():
    for file in PACKAGE.rglob("*.py"):
        yield from ((file.relative_to(PACKAGE), node) for node in ast.walk(ast.parse(file.read_text("utf-8"))))


def test_only_the_command_line_spells_flags_and_every_option_in_a_message_exists():
    commands = [*main.commands.values(), *main.commands["theory"].commands.values()]
    known = {flag[2:].replace("-", "_") for command in commands for own in command.params for flag in own.opts}
    docstrings, flags, unknown = set(), [], []
    for file, node in nodes():
        if isinstance(node, ast.Expr):
            docstrings.add(node.value)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings:
            is_free = file.parts[0] in ("cli", "views") or file.name == "messages.py"
            flags += [] if is_free else [(str(file), flag) for flag in re.findall(r"(?<![\w-])--[a-z-]+", node.value)]
        elif isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("Option", "spelled"):
            name = getattr(node.args[0], "value", None)
            unknown += [(str(file), name)] if isinstance(name, str) and name not in known else []
    assert flags == []
    assert unknown == []
