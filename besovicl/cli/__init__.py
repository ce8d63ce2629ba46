"""The `besovicl` command."""

import atexit
import gc
import importlib
import pkgutil
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from besovicl._core.errors import InputError, MissingExtraError
from besovicl._version import __version__
from besovicl.cli import commands
from besovicl.cli._repeats import Command
from besovicl.cli.output import ExitStatus, discard_unwritten_output, print_error, spell_out_missing_characters


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"besovicl {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Check the assumptions and rates of nonparametric in-context learning by computation."""


def build_app() -> typer.Typer:
    """Each module of `commands` defines one command, as a function of the same name."""
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback()(_root)
    for module in pkgutil.iter_modules(commands.__path__):
        app.command(cls=Command)(getattr(importlib.import_module(f"{commands.__name__}.{module.name}"), module.name))
    return app


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line and return its exit status."""
    spell_out_missing_characters()
    if arguments is None:  # the process is ours, and most of a short run goes on importing objects that never die
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    try:
        status = _run(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return ExitStatus.INTERRUPTED
    except BrokenPipeError:
        discard_unwritten_output()
        return ExitStatus.PIPE_CLOSED
    except (InputError, MissingExtraError, OSError) as error:
        print_error(str(error))
        discard_unwritten_output()
        return ExitStatus.BAD_INPUT
    except Exception:
        print_error("this is a fault in besovicl, not in your input. Please report it with the text above.", trace=True)
        return ExitStatus.INTERNAL_ERROR
    return status


def _run(arguments: Sequence[str] | None) -> int:
    try:
        # On Windows, Typer would otherwise expand x1*x2 as a pattern of file names.
        build_app()(args=arguments, prog_name="besovicl", windows_expand_args=False)
    except SystemExit as stop:
        cause = stop.__context__
        if isinstance(cause, typer.Exit) or stop.code in (ExitStatus.DONE, ExitStatus.BAD_INPUT):
            return int(stop.code or 0)
        # Typer and Rich turn a closed pipe or an abort into status 1, which here means a verdict.
        if isinstance(cause, typer.Abort):
            cause = cause.__cause__
        raise cause or RuntimeError(f"The command stopped with {stop.code!r}.") from None
    return ExitStatus.DONE
