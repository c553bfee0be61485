"""The steps that a site and a runoff model share: their storms, and their soil loss."""

from pathlib import Path

from siteanalysis.io.layers.curves import read_erosivity, read_rainfall
from siteanalysis.rules.black_earth.erosion_standards import (
    erosion_standards,
    refuse_unknown_covers,
    soil_loss_cautions,
)
from siteanalysis.rules.black_earth.ordinance import Ordinance
from siteanalysis.rules.black_earth.soil_loss import MeasuredFactors
from siteanalysis.rules.black_earth.storms import design_storms, storm_cautions
from siteanalysis.schema.findings import Finding
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.soil_loss import SoilLoss, SoilLossPlan
from siteanalysis.schema.study import Storms
from siteanalysis.stormwater.storms import DesignStorms


def read_storms(
    stated: Storms, depths_in: dict[int, float], ordinance: Ordinance, log: InputLog
) -> DesignStorms:
    """Return the storms of some depths, in the pattern that the file or the ordinance names."""
    pattern = stated.distribution or ordinance.rate_control.distribution
    rainfall = read_rainfall(pattern, log, smooth=stated.interpolation == "smooth")
    storms = design_storms(stated, depths_in, rainfall, ordinance)
    log.extend(storm_cautions(stated, storms, ordinance))
    return storms


def scenario_storms(stated: Storms, scenario: Ordinance) -> DesignStorms:
    """Return a scenario's own storms, whatever depths and pattern the file gives."""
    own = Storms(interpolation=stated.interpolation)
    return read_storms(own, scenario.rate_control.depths_in, scenario, InputLog())


def check_soil_loss(
    plan: SoilLossPlan, measured: MeasuredFactors, ordinance: Ordinance, path: Path, log: InputLog
) -> tuple[SoilLoss | None, list[Finding]]:
    """Return a plan's soil loss, and the findings on erosion."""
    refuse_unknown_covers(plan, path)
    loss, findings = erosion_standards(
        plan, measured, read_erosivity(plan.erosivity, log), ordinance
    )
    if loss:
        log.extend(soil_loss_cautions(plan, loss))
    return loss, findings
