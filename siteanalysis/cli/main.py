"""The commands. Each imports its job late, so that help is quick."""

import atexit
import gc
import io
import os
import sys
import warnings
from pathlib import Path
from typing import Annotated

import typer

import siteanalysis
from siteanalysis.cli.lean_imports import spare_imports
from siteanalysis.errors import InputError, in_words, printable

app = typer.Typer(
    help="Which erosion control and stormwater permits does a piece of work need, and why?",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
Out = Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="Folder for the results.")]
SiteTable = Annotated[
    Path, typer.Argument(metavar="SITE.toml", help="The site file, or its folder.")
]
Date = Annotated[
    str | None, typer.Option(metavar="YYYY-MM-DD", help="The date to print. [default: today]")
]
_STUDY_HELP = "The study. [default: the nearest siteanalysis.toml]"


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print("siteanalysis", version("siteanalysis"))
        raise typer.Exit


@app.callback()
def _common_options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


@app.command()
def site(site_file: SiteTable, out: Out) -> None:
    """Find the permits, check the runoff, and draw the map."""
    from siteanalysis.render.terminal import print_site

    print_site(siteanalysis.analyze_site(site_file, out), out)


@app.command()
def design(site_file: SiteTable, out: Out) -> None:
    """Site, grade and size the ponds, pipes and erosion controls."""
    from siteanalysis.render.progress import progress_bars
    from siteanalysis.render.terminal import print_design

    with progress_bars() as progress:
        result = siteanalysis.design_site(
            site_file, out, progress=lambda _, done, total: progress("Designing", done, total)
        )
    print_design(result, out)


@app.command()
def report(
    site_file: SiteTable,
    out: Out,
    sheet: Annotated[
        str, typer.Option(metavar="letter|11x17|24x36", help="The plan set's paper.")
    ] = "11x17",
    date: Date = None,
    memo_only: Annotated[
        bool, typer.Option("--memo-only", help="Write only the planner's memo.")
    ] = False,
    since: Annotated[
        Path | None, typer.Option(metavar="OLD_DIR", help="Add what changed since that package.")
    ] = None,
) -> None:
    """Do what `site` does, and write the submittal package."""
    from siteanalysis.render.terminal import print_report

    result = siteanalysis.write_report(
        site_file, out, sheet=sheet, date=date, memo_only=memo_only, since=since
    )
    print_report(result, out, memo_only=memo_only)


@app.command()
def parcel(
    wanted: Annotated[
        list[str], typer.Argument(metavar="ID_OR_ADDRESS", help="A parcel's number or address.")
    ],
    study: Annotated[Path | None, typer.Option(metavar="STUDY.toml", help=_STUDY_HELP)] = None,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", metavar="DIR", help="Write memo.pdf there.")
    ] = None,
    date: Date = None,
) -> None:
    """Say what would trigger a permit on a bare parcel."""
    from siteanalysis.render.village_terminal import print_parcel

    print_parcel(siteanalysis.screen_parcel(" ".join(wanted), study, out, date=date), out)


@app.command()
def record(
    file: Annotated[
        Path,
        typer.Argument(metavar="SITE|PERMITS.csv", help="A saved proposal, or past permits."),
    ],
    status: Annotated[
        str | None,
        typer.Option(metavar="approved|built|withdrawn", help="[default, for a site: approved]"),
    ] = None,
    date: Annotated[
        str | None, typer.Option(metavar="YYYY-MM-DD", help="A site's date. [default: today]")
    ] = None,
    permit: Annotated[
        str | None, typer.Option(metavar="NUMBER", help="A site's permit number.")
    ] = None,
    study: Annotated[Path | None, typer.Option(metavar="STUDY.toml", help=_STUDY_HELP)] = None,
) -> None:
    """Put paving in the permit record, so that it counts next time."""
    from siteanalysis.render.record_terminal import print_record

    print_record(
        siteanalysis.record_permits(file, status=status, date=date, permit=permit, study_file=study)
    )


@app.command()
def village(
    out: Out,
    study: Annotated[Path | None, typer.Argument(metavar="[STUDY.toml]", help=_STUDY_HELP)] = None,
    since: Annotated[
        Path | None, typer.Option(metavar="OLD_DIR", help="List what differs from that run.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS|local", help="Run the blocks on a dask cluster.")
    ] = None,
    pdf: Annotated[
        bool, typer.Option("--pdf", help="Write the office's map and list too.")
    ] = False,
    date: Date = None,
) -> None:
    """Map the cold-water watersheds, and screen every parcel."""
    from siteanalysis.render.progress import progress_bars
    from siteanalysis.render.village_terminal import print_village

    with progress_bars() as progress:
        result = siteanalysis.screen_village(
            study, out, since=since, scheduler=scheduler, pdf=pdf, date=date, progress=progress
        )
    print_village(result, out, pdf=pdf)


@app.command()
def serve(
    study: Annotated[Path | None, typer.Argument(metavar="[STUDY.toml]", help=_STUDY_HELP)] = None,
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any that is free.")
    ] = 8140,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address.")
    ] = False,
    design: Annotated[
        bool, typer.Option("--design", help="Only the design view, which needs no study.")
    ] = False,
) -> None:
    """In the browser: find a parcel, draw the work, see the permits."""
    siteanalysis.serve_study(study, port=port, open_browser=not no_browser, design=design)


@app.command()
def watershed(
    dem: Annotated[
        Path, typer.Argument(metavar="DEM", help="A grid, or a folder or zip of tiles.")
    ],
    outlets: Annotated[
        Path, typer.Option(metavar="FILE", help="Points, or lines across the flow.")
    ],
    out: Out,
    z_units: Annotated[
        str | None, typer.Option(metavar="ft|m", help="The unit of the heights.")
    ] = None,
    snap_ft: Annotated[
        float | None,
        typer.Option(metavar="N", help="How far a point may move. [default: 30, or 1.5 cells]"),
    ] = None,
    culverts: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Lines to cut through.")
    ] = None,
    storm_sewers: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Lines, inlet first.")
    ] = None,
    closed_depressions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A point in each that never spills.")
    ] = None,
    terrain_engine: Annotated[str, typer.Option(metavar="numba|richdem")] = "numba",
) -> None:
    """Delineate the watersheds of some outlets."""
    from siteanalysis.render.terminal import print_watersheds

    result = siteanalysis.delineate_watersheds(
        dem,
        outlets,
        out,
        z_units=z_units,
        snap_ft=snap_ft,
        culverts=culverts,
        storm_sewers=storm_sewers,
        closed_depressions=closed_depressions,
        terrain_engine=terrain_engine,
    )
    print_watersheds(result, out)


@app.command()
def runoff(
    model_file: Annotated[Path, typer.Argument(metavar="MODEL.toml", help="The runoff model.")],
    out: Out,
) -> None:
    """Check typed subareas, ponds and soil loss."""
    from siteanalysis.render.terminal import print_runoff

    print_runoff(siteanalysis.analyze_runoff(model_file, out), out)


@app.command()
def check(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A study, site or runoff model, or a data file.")
    ],
) -> None:
    """Say what each input is, and list every problem."""
    from siteanalysis.render.check_terminal import print_check

    result = siteanalysis.check_file(file)
    print_check(result)
    raise typer.Exit(2 if result.problems else 0)


@app.command()
def fetch(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="The study's folder.")] = Path(),
    boundary: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The area. [default: Black Earth]")
    ] = None,
    services: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Other addresses. [default: DIR/services.toml]"),
    ] = None,
    only: Annotated[str, typer.Option(metavar="LAYER,...", help="Get only these.")] = "",
    refresh: Annotated[
        bool, typer.Option("--refresh", help="Download again what is there.")
    ] = False,
    check: Annotated[
        bool, typer.Option("--check", help="Only see whether each service answers.")
    ] = False,
) -> None:
    """Download the public data for a study, and write its study file."""
    from siteanalysis.render.check_terminal import print_fetch
    from siteanalysis.render.progress import progress_bars

    with progress_bars() as progress:
        result = siteanalysis.fetch_data(
            folder,
            boundary=boundary,
            services=services,
            only=only.replace(",", " ").split(),
            refresh=refresh,
            check=check,
            progress=progress,
        )
    print_fetch(result)
    raise typer.Exit(1 if any(layer.status == "failed" for layer in result.layers) else 0)


@app.command()
def demo(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("outputs/demo"),
    seed: Annotated[int, typer.Option(min=0, help="Another seed gives another village.")] = 140,
) -> None:
    """Invent a village, and run three proposals in it."""
    from siteanalysis.example.village import LAYOUT
    from siteanalysis.render.terminal import print_demo

    print_demo(siteanalysis.run_demo(folder, seed=seed), folder, LAYOUT)


@app.command()
def init(
    paths: Annotated[list[Path] | None, typer.Argument(metavar="[DIR]")] = None,
    from_files: Annotated[
        list[Path] | None,
        typer.Option(
            "--from", metavar="FILE...", help="Write only DIR/site.toml, from these files' layers."
        ),
    ] = None,
    crs: Annotated[
        str | None, typer.Option(metavar="EPSG:N", help="The drawings' system. [default: a guess]")
    ] = None,
) -> None:
    """Start a study, or a site from drawings. Nothing is overwritten."""
    from siteanalysis.render.check_terminal import print_started
    from siteanalysis.render.terminal import print_init
    from siteanalysis.workflows.starter import names_data, start_site

    # An option takes one value, so the files after the first arrive beside DIR.
    more_files = [path for path in paths or [] if from_files and names_data(path)]
    folder, *others = [path for path in paths or [] if path not in more_files] or [Path()]
    if others:
        raise InputError(
            f"{folder} and {others[0]} cannot both be the folder to write in. Put --from before "
            "each folder of data."
        )
    if from_files:
        print_started(start_site(folder, [*from_files, *more_files], crs))
    else:
        print_init(siteanalysis.init_study(folder, crs=crs), folder)


def program() -> None:
    """Run a command in a process that does nothing else."""
    main(owns_the_process=True)


def main(*, owns_the_process: bool = False) -> None:
    """Run a command. Exit 0 whatever the verdict, 2 for bad input, 1 for a failed download."""
    # Imports and parcels make many objects and no garbage; collecting as usual costs seconds.
    gc.set_threshold(1_000_000, 50)
    atexit.register(gc.freeze)
    # Idle BLAS threads spin on the cores that the terrain engine needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # No plugin of pydantic's is used, and looking for them opens every installed package.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    if owns_the_process:
        spare_imports(sys.argv[1:])
        # rasterio hides this about its own scratch grids, but not safely across threads.
        warnings.filterwarnings("ignore", "Dataset has no geotransform")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        app(prog_name="siteanalysis")
    except (InputError, OSError) as error:
        lines = in_words(error).split("\n")
        print("Error:", "\n".join(map(printable, lines)), file=sys.stderr)
        sys.exit(2)
