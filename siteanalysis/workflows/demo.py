"""The demo: an invented village, run through the ordinary jobs."""

import shutil
import tempfile
from contextlib import ExitStack
from os import PathLike
from pathlib import Path

from pyogrio.errors import DataLayerError, DataSourceError

from siteanalysis.errors import InputError, no_room_in_temporary_folder
from siteanalysis.example.village import LAYOUT, PROPOSALS, write_village
from siteanalysis.schema.result import SiteResult
from siteanalysis.workflows.design import design_site
from siteanalysis.workflows.report import write_report
from siteanalysis.workflows.runoff import analyze_runoff
from siteanalysis.workflows.site import analyze_site
from siteanalysis.workflows.village import screen_village
from siteanalysis.workflows.watershed import delineate_watersheds

_MARKER = "INVENTED.txt"


def run_demo(folder: str | PathLike[str], *, seed: int = 140) -> dict[str, SiteResult]:
    """Invent a village in a folder, and return the result of each of its three proposals.

    Results go to ``folder/outputs/NAME``, beside those of the other jobs and a clinic's design. A
    village that is already there is run as it stands, so edits to it are kept.

    Raises
    ------
    InputError
        If the village would overwrite a file that is not from this demo.
    """
    root = Path(folder)
    if root.is_file():
        raise InputError(f"{root}: this is a file. Give the demo a folder.")
    label = f"This village is invented, by `siteanalysis demo --seed {seed}`. None of it is real.\n"
    marker = root / _MARKER
    if not (marker.is_file() and marker.read_text(encoding="utf-8") == label):
        _invent(root, seed, label)
    raw = root / "data" / "raw"
    delineate_watersheds(
        raw / "dem.tif",
        raw / "outlets.gpkg",
        root / "outputs" / "watersheds",
        culverts=raw / "culverts.gpkg",
    )
    screen_village(root / "siteanalysis.toml", root / "outputs" / "village")
    analyze_runoff(root / "sites" / "runoff_model.toml", root / "outputs" / "runoff")
    # An earlier release's village has no layout.
    if (root / "sites" / LAYOUT).is_dir():
        design_site(root / "sites" / LAYOUT, root / "outputs" / LAYOUT)
    jobs = dict.fromkeys(PROPOSALS, analyze_site) | {PROPOSALS[-1]: write_report}
    return {name: jobs[name](root / "sites" / name, root / "outputs" / name) for name in PROPOSALS}


def _invent(root: Path, seed: int, label: str) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as draft:
        try:
            write_village(Path(draft), seed)
        except (DataSourceError, DataLayerError) as error:
            raise no_room_in_temporary_folder("The demo's layers") from error
        names = [path.relative_to(draft) for path in Path(draft).rglob("*") if path.is_file()]
        for name in [
            *names,
            *(
                Path("outputs", proposal)
                for proposal in (*PROPOSALS, LAYOUT, "village", "watersheds", "runoff")
            ),
        ]:
            if (root / name).exists():
                raise InputError(
                    f"{root}: the demo would overwrite {name.as_posix()}. Give it a new folder."
                )
        (Path(draft) / _MARKER).write_text(label, encoding="utf-8")
        with ExitStack() as undo:
            for name in [*names, Path(_MARKER)]:
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                # Half a village would be taken for the user's own files by the next run.
                undo.callback((root / name).unlink, missing_ok=True)
                shutil.copyfile(Path(draft) / name, root / name)
            undo.pop_all()
