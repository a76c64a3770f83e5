"""The list of commands."""

from typing import Annotated

import typer

from spherecover.cli.evaluate import evaluate
from spherecover.cli.explain import explain
from spherecover.cli.label import label
from spherecover.cli.predict import predict
from spherecover.cli.suggest import suggest

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # plain help appears in half the time
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (label, predict, suggest, evaluate, explain):
    app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("spherecover", version("spherecover"))
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version)
    ] = False,
) -> None:
    """Fill in the labels of a table from a few labelled rows."""
