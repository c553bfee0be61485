"""Erosion control and stormwater permit screening for the Village of Black Earth, Wisconsin.

The names here are the public API. Everything in the subpackages may change between releases.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from siteanalysis.core.html_renderer import use_renderer
from siteanalysis.environment import use_own_gis_data
from siteanalysis.errors import InputError

if TYPE_CHECKING:
    from siteanalysis.api.site import Site
    from siteanalysis.app.serve import serve_study
    from siteanalysis.schema.checks import CheckResult, FetchResult
    from siteanalysis.schema.permit_record import RecordResult
    from siteanalysis.schema.result import RunoffResult, SiteResult, WatershedResult
    from siteanalysis.schema.village import ParcelResult, VillageResult
    from siteanalysis.workflows.check import check_file
    from siteanalysis.workflows.demo import run_demo
    from siteanalysis.workflows.design import design_site
    from siteanalysis.workflows.fetch import fetch_data
    from siteanalysis.workflows.parcel import screen_parcel
    from siteanalysis.workflows.record import record_permits
    from siteanalysis.workflows.report import write_report
    from siteanalysis.workflows.runoff import analyze_runoff
    from siteanalysis.workflows.site import analyze_site
    from siteanalysis.workflows.starter import init_study
    from siteanalysis.workflows.village import screen_village
    from siteanalysis.workflows.watershed import delineate_watersheds

__all__ = [
    "CheckResult",
    "FetchResult",
    "InputError",
    "ParcelResult",
    "RecordResult",
    "RunoffResult",
    "Site",
    "SiteResult",
    "VillageResult",
    "WatershedResult",
    "analyze_runoff",
    "analyze_site",
    "check_file",
    "delineate_watersheds",
    "design_site",
    "fetch_data",
    "init_study",
    "record_permits",
    "run_demo",
    "screen_parcel",
    "screen_village",
    "serve_study",
    "write_report",
]


def _as_html(result: object, shapes: tuple[object, ...]) -> str:
    from siteanalysis.render.notebook import as_html

    return as_html(result, shapes)


use_own_gis_data()
use_renderer(_as_html)

# Imported on first use, so that `--help` does not wait for GDAL and numba.
_HOMES = {
    "Site": "api.site",
    "RunoffResult": "schema.result",
    "analyze_runoff": "workflows.runoff",
    "SiteResult": "schema.result",
    "analyze_site": "workflows.site",
    "WatershedResult": "schema.result",
    "delineate_watersheds": "workflows.watershed",
    "VillageResult": "schema.village",
    "screen_village": "workflows.village",
    "ParcelResult": "schema.village",
    "screen_parcel": "workflows.parcel",
    "CheckResult": "schema.checks",
    "check_file": "workflows.check",
    "FetchResult": "schema.checks",
    "fetch_data": "workflows.fetch",
    "design_site": "workflows.design",
    "write_report": "workflows.report",
    "RecordResult": "schema.permit_record",
    "record_permits": "workflows.record",
    "serve_study": "app.serve",
    "init_study": "workflows.starter",
    "run_demo": "workflows.demo",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, *(name for name in globals() if name.startswith("__"))]
