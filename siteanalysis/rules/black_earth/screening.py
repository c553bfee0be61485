"""What would trigger a permit on a parcel, before anyone has a plan."""

from siteanalysis.rules.black_earth.decision import RULES
from siteanalysis.rules.black_earth.ordinance import Ordinance
from siteanalysis.schema.study import Settings
from siteanalysis.schema.village import ParcelRecord, Thresholds, Trigger


def thresholds(ordinance: Ordinance) -> Thresholds:
    """Return the figures that a parcel is held against."""
    return Thresholds(
        steep_pct=ordinance.slope_pct.limit,
        channel_ft=ordinance.channel_ft.limit,
        checklist_sqft=ordinance.checklist.site_sqft,
        checklist_pct=ordinance.checklist.slope_pct,
        impervious_sqft=ordinance.impervious_sqft.limit,
    )


def parcel_triggers(
    parcel: ParcelRecord | None, ordinance: Ordinance, settings: Settings
) -> list[Trigger]:
    """Return each trigger, with what the parcel's ground says of it. None is any parcel."""
    triggers = (rule.on_parcel(parcel, ordinance, settings) for rule in RULES)
    return [trigger for trigger in triggers if trigger]
