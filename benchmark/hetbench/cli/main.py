"""The `hetbench` command: its sub-commands, and how errors end it."""

import errno
import sys
from typing import Any

import click

from hetbench import __version__
from hetbench.cli.answers import features, predict, verdict
from hetbench.cli.cache import cache
from hetbench.cli.common import BAD_INPUT, INTERRUPTED, note
from hetbench.cli.compare import compare
from hetbench.cli.inspect import fetch, list_things, show
from hetbench.cli.merge import merge
from hetbench.cli.report import report
from hetbench.cli.run import run
from hetbench.cli.theory import theory
from hetbench.core.errors import InputError
from hetbench.core.messages import Caller, called_by


class _Group(click.Group):
    def main(self, *args: Any, **options: Any) -> Any:
        # On Windows, click would take --target 'label_*' for a pattern of file names.
        options["windows_expand_args"] = False
        return super().main(*args, **options)

    def invoke(self, context: click.Context) -> Any:
        for stream in sys.stdout, sys.stderr:
            if hasattr(stream, "reconfigure"):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # tables have ± and η in any locale
        try:
            return super().invoke(context)
        except KeyboardInterrupt:
            note("Interrupted.")
            context.exit(INTERRUPTED)
        except InputError as error:
            note(f"Error: {error}")
        except MemoryError:
            note("Error: out of memory. Use fewer rows, features or --jobs.")
        except OSError as error:
            if error.errno == errno.EPIPE:
                raise  # click ends quietly
            problem = f"{error.filename or 'a file'}: {error.strerror or error}"
            note(f"Error: {problem}. Check the path, its permissions and the free space.")
        context.exit(BAD_INPUT)


@click.group(cls=_Group, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="hetbench", message="%(prog)s %(version)s")
def main() -> None:
    """Reproduce, check and extend "Heterogeneous sets in dimensionality reduction and ensemble learning".

    \b
    hetbench run --suite demo      a first table, with no download
    hetbench show table3           the stored Table 3
    hetbench run --table 3         compute it yourself
    hetbench run --data FILE --target COLUMN
    """


def _word_messages_for(command: click.Command) -> None:
    """Make the command's messages spell options as flags, and name none that it lacks."""
    flags = [flag for parameter in command.params for flag in parameter.opts if flag.startswith("--")]
    caller = Caller("command", {flag.removeprefix("--").replace("-", "_") for flag in flags})
    if command.callback is not None:
        command.callback = called_by(caller)(command.callback)
    for subcommand in command.commands.values() if isinstance(command, click.Group) else ():
        _word_messages_for(subcommand)


for command in fetch, list_things, run, show, merge, verdict, features, predict, compare, report, theory, cache:
    _word_messages_for(command)
    main.add_command(command)
