"""The ``graphdial`` command. Commands import the library late, so that ``--help`` is quick."""

import signal
import sys
from collections.abc import Callable

import typer

from graphdial.cli import (
    compare,
    console,
    convert,
    fit,
    generate,
    measure,
    predict,
    reproduce,
    sample,
    test,
    twin,
)
from graphdial.cli.command import command
from graphdial.runtime.process import prepare_process

app = typer.Typer(
    help="Large sparse random graphs with the degrees, clustering and assortativity you ask for.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_COMMANDS: dict[str, Callable[..., None]] = {
    "generate": generate.generate,
    "twin": twin.twin,
    "fit": fit.fit,
    "sample": sample.sample,
    "model": sample.model,
    "measure": measure.measure,
    "compare": compare.compare,
    "test": test.null_test,
    "predict": predict.predict,
    "reproduce": reproduce.reproduce,
    "convert": convert.convert,
}
for _name, _function in _COMMANDS.items():
    app.command(_name)(command(_function))


def _show_version(wanted: bool) -> None:
    if wanted:
        from graphdial import __version__

        print(__version__)
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(
        False, "--version", callback=_show_version, is_eager=True, help="Show the version."
    ),
) -> None:
    pass


def main() -> None:
    """Run the command line, turning any failure into one message and exit status 1."""
    # Unwinding on SIGTERM, as on Ctrl-C, lets writers remove their unfinished files.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    prepare_process()
    try:
        with console.showing_progress():
            app(prog_name="graphdial")
    except SystemExit as stop:
        # Typer's status for Ctrl-C.
        if stop.code == 130:
            sys.exit("Error: interrupted")
        raise
    except Exception as error:
        sys.exit(f"Error: {console.describe(error)}")
