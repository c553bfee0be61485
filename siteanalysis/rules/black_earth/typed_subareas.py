"""A runoff model's typed subareas, with the chapter's changes to their curve numbers."""

from pathlib import Path

from siteanalysis.core.diagnostics import Diagnostic, assumption, warning
from siteanalysis.hydrology.covers import LAWN, covers
from siteanalysis.hydrology.runoff import PAVED_CN
from siteanalysis.rules.black_earth.ordinance import Ordinance
from siteanalysis.rules.black_earth.rate_control import compacted_group, farm_cn, undeveloped_cn
from siteanalysis.schema.design import CoverPart, ModelSettings, Subarea
from siteanalysis.stormwater.network import SHARED_OUTLET, Subcatchment
from siteanalysis.stormwater.worksheets import (
    cover_cautions,
    curve_number_parts,
    time_of_concentration,
)

_LAWN_CN = 61


def typed_subcatchment(
    subarea: Subarea,
    settings: ModelSettings,
    ordinance: Ordinance,
    *,
    two_year_in: float,
    path: Path,
) -> tuple[Subcatchment, list[Diagnostic]]:
    """Work through TR-55's worksheets 2 and 3, for covers that go by their full names."""
    lines = [line for line in subarea.cover if line.acres]
    diagnostics: list[Diagnostic] = []
    for line in lines:
        diagnostics += _line_cautions(line, subarea)
        diagnostics += cover_cautions(subarea, line)
    parts = curve_number_parts(
        [(line, _curve_number(line, subarea, ordinance)) for line in lines],
        weight_runoff=subarea.weighting == "runoff",
        round_cn=settings.round_cn,
    )
    tc_min, travel, warnings = time_of_concentration(
        subarea, sheet_flow_max_ft=settings.sheet_flow_max_ft, two_year_in=two_year_in, path=path
    )
    subcatchment = Subcatchment(
        subarea.name,
        subarea.condition,
        parts=parts,
        tc_min=tc_min,
        to=subarea.to or SHARED_OUTLET,
        kind="run_on" if subarea.run_on else "own",
        developed_parts=parts if _is_developed(subarea) else (),
        impervious_acres=sum(line.acres * _paved_fraction(line) for line in lines),
        pond_swamp_pct=subarea.pond_swamp_pct,
        travel=tuple(travel),
    )
    return subcatchment, diagnostics + warnings


def _is_developed(subarea: Subarea) -> bool:
    return subarea.condition == "post" and not (subarea.undisturbed or subarea.run_on)


def _is_new_lawn(line: CoverPart, subarea: Subarea) -> bool:
    return _is_developed(subarea) and str(line.cover).startswith(LAWN)


def _curve_number(line: CoverPart, subarea: Subarea, ordinance: Ordinance) -> float:
    """Return a line's curve number before its `impervious_pct`."""
    if line.cn is not None:
        return line.cn
    cover, group = covers()[str(line.cover)], str(line.soil)
    is_compacted = _is_new_lawn(line, subarea) if line.compacted is None else line.compacted
    if is_compacted:
        group = compacted_group(group)
    cn = cover.curve_numbers[group]
    if not _is_developed(subarea):
        cn = undeveloped_cn(cn, cover.name, group, ordinance)
    return farm_cn(cn, group, ordinance) if cover.is_farmed else cn


def _paving_is_stated(line: CoverPart) -> bool:
    return "impervious_pct" in line.model_fields_set


def _paved_fraction(line: CoverPart) -> float:
    """Return the share that is impervious: what the cover or number implies, and the stated."""
    if line.cn is None:
        implied = covers()[str(line.cover)].paved_fraction
    elif line.cn > PAVED_CN or (line.cn < PAVED_CN and _paving_is_stated(line)):
        implied = 0.0
    else:
        implied = max(line.cn - _LAWN_CN, 0) / (PAVED_CN - _LAWN_CN)
    return implied + (1 - implied) * line.impervious_pct / 100


def _line_cautions(line: CoverPart, subarea: Subarea) -> list[Diagnostic]:
    is_post = subarea.condition == "post"
    if line.cn is not None:
        if is_post and _LAWN_CN < line.cn < PAVED_CN and not _paving_is_stated(line):
            words = (
                "For oil and grease, a curve number with no impervious_pct is as paved as it would "
                f"be over lawn of CN {_LAWN_CN}."
            )
            return [assumption("paving_from_curve_number", words, "subarea.cover.impervious_pct")]
        return []
    if not is_post and str(line.cover).endswith(("/poor", "/fair")):
        words = (
            f"{subarea.name}: the ordinance takes predevelopment cover "
            f"in good condition, not {line.cover}."
        )
        return [warning("cover_not_good", words, "subarea.cover")]
    if line.compacted is None and _is_new_lawn(line, subarea):
        words = "Developed lawn is heavily compacted, so it drops one soil group."
        return [assumption("lawn_compacted", words, "subarea.cover.compacted")]
    return []
