"""The design job: a layout in; a graded site, as ordinary input files, and its check out."""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from os import PathLike
from pathlib import Path

import shapely

from siteanalysis.design.designer import MOST_LAYOUTS, design_drainage
from siteanalysis.design.erosion_control import erosion_controls
from siteanalysis.design.finishing import with_aprons, with_practices
from siteanalysis.design.land import Land
from siteanalysis.design.remarks import not_met, with_remarks
from siteanalysis.design.roofs import with_low_roofs
from siteanalysis.design.sequence import with_sequence
from siteanalysis.errors import InputError, cause_of
from siteanalysis.io.design_brief import read_brief, read_defaults
from siteanalysis.io.site_file import SITE_FILE, cache_for, file_meant, read_site_file
from siteanalysis.render.site_map import site_map_html
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.plan import Plan
from siteanalysis.schema.result import SiteResult
from siteanalysis.workflows.designing.files import drawing_files, site_file_bytes, starting_surface
from siteanalysis.workflows.designing.trials import Trials
from siteanalysis.workflows.site import Analysis, analyze
from siteanalysis.workflows.steps.outputs import write_outputs
from siteanalysis.workflows.steps.site_memory import open_site

_STEPS = MOST_LAYOUTS + 4


def design_site(
    site_file: str | PathLike[str],
    out_dir: str | PathLike[str] | None = None,
    *,
    progress: Callable[[str, int, int], None] | None = None,
) -> SiteResult:
    """Site, grade and size a layout's ponds, pipes and erosion controls, and check the result.

    The result is that of `analyze_site` on the design. If nothing fits, its findings say so, and
    so does each warning with the code "design_falls_short".

    Parameters
    ----------
    site_file
        The site's TOML file, or a folder with a site.toml. Its [design] table may steer the work.
    out_dir
        Where to write site.toml, the surface, the shapes, result.json and map.html. With None,
        nothing is kept.
    progress
        Called with (what is being done, steps done, steps in all).

    Raises
    ------
    InputError
        If an input cannot be used. Earlier results in `out_dir` are left as they were.
    """

    def doing(words: str, steps: int) -> None:
        if progress:
            progress(words, steps, _STEPS)

    doing("Reading the site", 0)
    path, log = file_meant(Path(site_file), SITE_FILE).absolute(), InputLog()
    folder = None if out_dir is None else Path(out_dir).resolve()
    if folder and (folder / SITE_FILE) == path.resolve():
        raise InputError(
            f"{out_dir}: the design would replace the site file. Choose another folder."
        )
    file = read_site_file(path, log)
    site = open_site(path, file, cache_for(path.parent), log)
    if site.prepared.layers.boundary is None:
        raise InputError(
            f"{path}: a design needs the property. Add boundary or parcel_ids under [site]."
        )
    trials = Trials(site)
    trial = trials(Plan())[1]
    trials = trials.with_outlets_of(trial)
    land = Land(
        trial=trials(Plan())[1] if trials.pinned else trial,
        surface=starting_surface(site),
        brief=read_brief(file, site.reader, site.prepared.outline),
        defaults=read_defaults(file.design.defaults, log),
        taken=shapely.Polygon(),
    )
    plan = _plan(land, trials, doing)
    doing("Drawing the design", _STEPS - 2)
    contents = drawing_files(trials, plan, land.surface)
    doing("Checking the design", _STEPS - 1)
    contents[SITE_FILE] = site_file_bytes(trials, plan, land.surface, folder)
    analysis = _checked(contents, folder)
    # The files may differ a little from what was tried, and their check has the last word.
    if not plan.shortfalls and (unmet := not_met(analysis.result.findings)):
        plan = replace(plan, shortfalls=unmet)
        contents[SITE_FILE] = site_file_bytes(trials, plan, land.surface, folder)
        analysis = _checked(contents, folder)
    doing("Checking the design", _STEPS)
    if folder is None:
        return analysis.result
    contents["map.html"] = site_map_html(analysis.result, analysis.scene).encode()
    return write_outputs(folder, analysis.result, contents, log, job="design")


def _plan(land: Land, trials: Trials, doing: Callable[[str, int], None]) -> Plan:
    tried = design_drainage(land, trials, lambda number: doing(f"Trying layout {number}", number))
    doing("Laying out erosion control", _STEPS - 3)
    tried = with_low_roofs(tried)
    plan = with_practices(tried.layout, with_aprons(tried.plan, tried.trial), tried.trial)
    trial = replace(tried.trial, disturbed=land.trial.disturbed | trials.limits(plan))
    plan = replace(plan, features=[*plan.features, *erosion_controls(land, plan, trial)])
    eroding = trials.eroding(plan, trial)
    return with_remarks(land, tried, with_sequence(land, plan, eroding.plan, eroding.judge))


def _checked(contents: dict[str, bytes], folder: Path | None) -> Analysis:
    """Run `site` on the files, beside the folder that they are for, so that their paths hold."""
    beside = folder and folder.parent
    try:
        if beside:
            beside.mkdir(parents=True, exist_ok=True)
        staging = tempfile.TemporaryDirectory(".design", ".", beside, ignore_cleanup_errors=True)
    except OSError as error:
        raise InputError(
            f"{beside}: the design cannot be drafted there ({cause_of(error)}). Choose another "
            "output folder."
        ) from None
    with staging as draft:
        for name, data in contents.items():
            (Path(draft) / name).write_bytes(data)
        return analyze(Path(draft), InputLog())
