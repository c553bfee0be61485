"""Results as Jupyter shows them: tables, and a map as a picture, which needs no script."""

import base64
from dataclasses import dataclass, field
from typing import Any

from siteanalysis.core.bounds import Receiver
from siteanalysis.render import parcel_words, wording
from siteanalysis.render.paper import small_maps
from siteanalysis.render.paper.cold_water_plan import cold_water_map
from siteanalysis.render.paper.typesetting import png_of
from siteanalysis.render.runoff_tables import ALARM, TextTable, runoff_tables
from siteanalysis.render.templates import TEMPLATES
from siteanalysis.schema.checks import CheckResult, FetchResult
from siteanalysis.schema.findings import Finding
from siteanalysis.schema.result import RunoffResult, SiteResult, WatershedResult
from siteanalysis.schema.village import ParcelResult, VillageResult

_Shapes = tuple[Any, ...]


@dataclass(frozen=True)
class _Display:
    title: str
    tables: list[TextTable]
    picture: bytes | None = None
    lines: list[str] = field(default_factory=list)
    width_px: int = 420


def as_html(result: Any, shapes: _Shapes) -> str:
    """Return a result as a piece of a page. With no `shapes` it has no map."""
    display = _DISPLAYS[type(result)](result, shapes)
    return TEMPLATES.get_template("notebook.html").render(
        display=display,
        picture=display.picture and base64.b64encode(display.picture).decode(),
        invented=getattr(result, "invented_data", False),
        lists={
            heading: getattr(result, key, [])
            for heading, key in (
                ("Problems", "problems"),
                ("Open questions", "questions"),
                ("Warnings", "warnings"),
            )
        },
        notices=getattr(result, "notices", []),
        alarm=ALARM,
    )


def _findings(findings: list[Finding]) -> list[TextTable]:
    return [
        (heading, [], [[f.section, wording.outcome_word(f), wording.titled(f)] for f in group])
        for heading, group in wording.sections(findings)
    ]


def _site(result: SiteResult, shapes: _Shapes) -> _Display:
    verdicts = [
        f"{wording.PERMIT_NAMES[permit]}: {status.replace('_', ' ')}."
        for permit, status in result.permits
    ]
    screens = [
        [screen.section, screen.outcome, f"{screen.title}. {screen.statement}"]
        for screen in wording.by_urgency(result.other_permits)
    ]
    others: TextTable = (wording.OTHER_PERMITS, [], screens)
    return _Display(
        result.name,
        [*_findings(result.findings), others, *runoff_tables(result.runoff)],
        png_of(small_maps.site_map(shapes[0], shapes[1])) if shapes else None,
        verdicts + wording.headlines(result),
    )


def _runoff(result: RunoffResult, _: _Shapes) -> _Display:
    return _Display(result.name, _findings(result.findings) + runoff_tables(result.runoff))


def _parcel(result: ParcelResult, shapes: _Shapes) -> _Display:
    parcel, limits = result.parcel, result.thresholds
    tables: list[TextTable] = [("", [], [[*pair] for pair in parcel_words.card(parcel, limits)])]
    tables += [
        (
            f"{name}: needed for any of these, unless exempt",
            [],
            [[t.section, t.statement] for t in result.triggers if t.permit == permit],
        )
        for permit, name in wording.PERMIT_NAMES.items()
    ]
    return _Display(
        parcel_words.full_title(parcel),
        tables,
        png_of(small_maps.parcel_map(shapes[0], shapes[1], limits.steep_pct)) if shapes else None,
        [wording.THERMAL[parcel.cold_water]],
    )


def _village(result: VillageResult, shapes: _Shapes) -> _Display:
    counts = [
        [label, *(f"{n:,}" for n in answers)] for label, answers in wording.answer_counts(result)
    ]
    watersheds = [
        [
            Receiver(b.name, b.water_class).label,
            wording.acres(b.acres, b.complete),
            f"{b.parcels:,}",
        ]
        for b in result.watersheds
    ]
    picture = None
    if shapes:
        picture = png_of(cold_water_map(result, shapes[0], "watersheds"))
    tables: list[TextTable] = [
        ("Parcels", ["", "Yes", "No", "Undetermined"], counts),
        ("Cold-water watersheds", ["Drains to", "Acres", "Parcels"], watersheds),
    ]
    return _Display(
        title=result.name,
        tables=tables,
        picture=picture,
        lines=[wording.row_count(result)],
        width_px=800,
    )


def _watersheds(result: WatershedResult, shapes: _Shapes) -> _Display:
    rows = [
        [w.name, wording.acres(w.acres, w.complete), f"{w.longest_path_ft:,.0f}", w.drains_to or ""]
        for w in result.watersheds
    ]
    return _Display(
        "Watersheds",
        [("", ["Outlet", "Acres", "Longest path, ft", "Drains to"], rows)],
        png_of(small_maps.watershed_map(shapes[0])) if shapes else None,
        width_px=600,
    )


def _check(result: CheckResult, _: _Shapes) -> _Display:
    rows = [[each.role, each.name, each.contents, each.crs or ""] for each in result.inputs]
    title = f"{len(result.problems) or 'No'} problem(s) in this {result.kind.replace('_', ' ')}"
    return _Display(title, [("", [], rows)])


def _fetch(result: FetchResult, _: _Shapes) -> _Display:
    rows = [[each.layer, each.status, each.message] for each in result.layers]
    return _Display("Public data", [("", [], rows)])


_DISPLAYS: dict[type, Any] = {
    SiteResult: _site,
    RunoffResult: _runoff,
    ParcelResult: _parcel,
    VillageResult: _village,
    WatershedResult: _watersheds,
    CheckResult: _check,
    FetchResult: _fetch,
}
