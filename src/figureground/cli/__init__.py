"""The command line. Each module parses, calls a workflow and prints; heavy imports wait inside."""

import io
import logging
import signal
import sys
import traceback
from typing import Annotated, Any

import typer

import figureground
from figureground._core.interruption import Interrupted, interruption
from figureground._core.process import tune_process
from figureground.cli import (
    actions,
    adapt,
    cut,
    events,
    gait,
    matte,
    people,
    plate,
    score,
    skin,
    studio,
    subtract,
    train,
)
from figureground.cli.output import FLAGS, Notices, complain

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    matte.matte,
    plate.plate,
    subtract.subtract,
    events.events,
    skin.skin,
    people.people,
    cut.cut,
    studio.studio,
    adapt.adapt,
    score.score,
):
    app.command()(command)
app.add_typer(gait.app, name="gait")
app.add_typer(actions.app, name="actions")
app.add_typer(train.app, name="train")


@app.callback(invoke_without_command=True)
def _top(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
    debug: Annotated[
        bool, typer.Option("--debug", help="Show the traceback of a failure.")
    ] = False,
) -> None:
    """Separate people from the background of ordinary footage."""
    if version or context.invoked_subcommand is None:
        print(figureground.__version__ if version else context.get_help())
        raise typer.Exit


def _stop_signals() -> list[int]:
    numbers: list[int] = [signal.SIGINT, signal.SIGTERM]
    # Windows has no hang-up, and nohup has told us to ignore it.
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        numbers.append(signal.SIGHUP)
    return numbers


def _flags_of(arguments: list[str]) -> dict[str, str]:
    """For the command that `arguments` name, each option's first flag by its name in Python."""
    command: Any = typer.main.get_command(app)
    for word in arguments[:2]:
        command = getattr(command, "commands", {}).get(word, command)
    return {one.name: one.opts[0] for one in command.params if one.opts[0].startswith("-")}


def main() -> None:
    """Run the command, and turn every expected failure into one line and an exit status."""
    tune_process()
    log = logging.getLogger("figureground")
    log.addHandler(Notices())
    # It is taken anywhere on the line, since people add it to the command that just failed.
    arguments = [word for word in sys.argv[1:] if word != "--debug"]
    is_debugging = len(arguments) < len(sys.argv) - 1
    log.setLevel(logging.DEBUG if is_debugging else logging.INFO)
    FLAGS.update(_flags_of(arguments))
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            # Windows would give a pipe or a file its old code page, which lacks most names.
            stream.reconfigure(
                encoding=None if stream.isatty() else "utf-8", errors="backslashreplace"
            )
    try:
        with interruption.on(_stop_signals()):
            sys.exit(app(arguments, prog_name="figureground", standalone_mode=False))
    except Interrupted as stop:
        complain("interrupted; any unfinished result was not written.")
        sys.exit(stop.exit_status)
    except typer.TyperException as error:
        complain(f"{error.format_message()} See --help.")
        sys.exit(2)
    except (figureground.FiguregroundError, OSError) as error:
        log.debug("%s", traceback.format_exc())
        complain(str(error))
        sys.exit(1)
