"""The Typer app. Each command imports the pipeline only when it runs, so that help is quick."""

from typing import Annotated

import typer

from ..facs import VERSION, FacslineError, LabelError
from .calibrate import calibrate
from .clean import clean
from .compile import compile
from .demo import demo
from .doctor import doctor
from .evaluate import evaluate
from .live import live
from .process import process
from .report import report
from .terminal import complain, say
from .train import train

_PROBLEMS_SHOWN = 20

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    # Typer's tracebacks can show local variables, such as a URL with its password.
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (demo, process, live, report, calibrate, train, evaluate, clean, compile, doctor):
    app.command()(command)


@app.callback(invoke_without_command=True)
def _root(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Read facial action unit (AU) intensities, 0 to 5, from video and cameras."""
    if version:
        say(f"facsline {VERSION}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        typer.echo(context.get_help())


def run(arguments: list[str]) -> int:
    """Run one command, and return its exit status."""
    try:
        return int(app(arguments, prog_name="facsline", standalone_mode=False) or 0)
    except LabelError as error:
        for problem in error.problems[:_PROBLEMS_SHOWN]:
            complain(problem)
        if (more := len(error.problems) - _PROBLEMS_SHOWN) > 0:
            complain(f"The labels have {more:,} more problems. Put these right to see them.")
        return 1
    except FacslineError as error:
        complain(str(error))
        return 1
    except typer.TyperException as error:
        message = error.format_message()
        # A usage error quotes the argument at fault, which may hold a password.
        if "://" in message or "@" in message:
            message = "A URL is out of place. Write: facsline live --source URL."
        complain(f"{message} See facsline --help.")
        return error.exit_code
