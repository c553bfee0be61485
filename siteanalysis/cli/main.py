"""The commands. Each imports its job late, so that help is quick."""

import io
import sys
from pathlib import Path
from typing import Annotated

import typer

import siteanalysis
from siteanalysis.errors import InputError, printable

app = typer.Typer(
    help="Which erosion control and stormwater permits does a piece of work need, and why?",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
Out = Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="Folder for the results.")]


@app.command()
def site(
    site_file: Annotated[Path, typer.Argument(metavar="SITE.toml", help="The site file.")], out: Out
) -> None:
    """Find the permits, check the runoff, and draw the map."""
    from siteanalysis.render.terminal import print_site

    print_site(siteanalysis.analyze_site(site_file, out), out)


@app.command()
def demo(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("outputs/demo"),
    seed: Annotated[int, typer.Option(min=0, help="Another seed gives another village.")] = 140,
) -> None:
    """Invent a village, and run three proposals in it."""
    from siteanalysis.render.terminal import print_demo

    print_demo(siteanalysis.run_demo(folder, seed=seed), folder)


@app.command()
def init(folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path()) -> None:
    """Make a study's folders and starter files. Nothing is overwritten."""
    from siteanalysis.render.terminal import print_init

    print_init(siteanalysis.init_study(folder), folder)


def main() -> None:
    """Run a command. Exit 0 whatever the verdict, and 2 for bad input."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        app(prog_name="siteanalysis")
    except (InputError, OSError) as error:
        lines = str(error).split("\n")
        print("Error:", "\n".join(map(printable, lines)), file=sys.stderr)
        sys.exit(2)
