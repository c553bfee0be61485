"""The hydrology in a result."""

from typing import Literal

from pydantic import Field

from siteanalysis.schema.findings import Asking, Outcome, Record
from siteanalysis.schema.structures import PondKind

Condition = Literal["pre", "post"]
# A subarea as given, the share of one that goes around a pond or reach, or water from off the site.
AreaKind = Literal["own", "bypass", "run_on"]
FlowKind = Literal["sheet", "shallow", "channel", "pipe"]


def distribution_words(name: str) -> str:
    """Write the name of a rainfall distribution, or of the file that holds one."""
    return name if "." in name else "NRCS " + name.upper().replace("TYPE_", "Type ")


class TravelTime(Record):
    """One line of a time-of-concentration worksheet."""

    kind: FlowKind
    length_ft: float
    slope_pct: float
    manning_n: float | None
    hydraulic_radius_ft: float | None
    minutes: float


class CoverShare(Record):
    """One line of a curve-number worksheet."""

    cover: str
    soil_group: str
    acres: float
    cn: float


class StormRunoff(Record):
    """One storm at one outlet. A condition with no subarea at all is null.

    The peaks and volumes are of the site, with any run-on that enters a pond or changes outlets.
    """

    years: int
    rain_in: float
    pre_cfs: float | None
    post_cfs: float | None
    post_detained_cfs: float | None
    pre_acft: float | None
    post_acft: float | None
    storage_estimate_acft: float | None = Field(
        None, description="TR-55 chapter 6, within its limits."
    )
    own_pre_cfs: float | None = Field(None, description="With no run-on.")
    own_post_cfs: float | None = Field(None, description="With no run-on, and with detention.")
    whole_pre_cfs: float | None = Field(None, description="With all of the run-on.")
    whole_post_cfs: float | None = Field(None, description="With all of it, and with detention.")

    @property
    def governing_cfs(self) -> tuple[float, float]:
        """The peaks before and after that compare worst: with the run-on that counts, or none."""
        pairs = [
            (pre, post)
            for pre, post in (
                (self.pre_cfs, self.post_detained_cfs),
                (self.own_pre_cfs, self.own_post_cfs),
            )
            if pre is not None and post is not None
        ]
        return max(pairs, key=lambda pair: pair[1] - pair[0], default=(0.0, 0.0))

    @property
    def rise_cfs(self) -> float:
        """How far the work raises the peak. Detaining run-on offsets none of the site's rise."""
        pre_cfs, post_cfs = self.governing_cfs
        return post_cfs - pre_cfs

    @property
    def rises(self) -> bool:
        """Whether the work raises the peak."""
        return self.rise_cfs > 0

    @property
    def rises_with_run_on(self) -> bool:
        """Whether it does with the run-on that counts."""
        return self.pre_cfs is not None and (self.post_detained_cfs or 0) > self.pre_cfs

    @property
    def rises_alone(self) -> bool:
        """Whether it does from the site's own ground."""
        return self.own_pre_cfs is not None and (self.own_post_cfs or 0) > self.own_pre_cfs


class OutletRunoff(Record):
    """The table of 140-11A(4) for one outlet. Tc is the longest of its subareas'."""

    name: str
    storms: list[StormRunoff]
    pre_cn: float | None
    post_cn: float | None
    pre_tc_min: float | None
    post_tc_min: float | None

    @property
    def counts_run_on(self) -> bool:
        """Whether any run-on is in its peaks."""
        return any(
            (s.own_pre_cfs, s.own_post_cfs) not in ((None, None), (s.pre_cfs, s.post_detained_cfs))
            for s in self.storms
        )


class SubareaStorm(Record):
    """One storm on one subarea."""

    years: int
    runoff_in: float
    peak_cfs: float
    graphical_cfs: float | None = Field(
        description="TR-55 chapter 4, if asked for and in its limits."
    )


class SubareaRunoff(Record):
    """One subarea, and the ponds and reaches that its water passes on the way to its outlet."""

    name: str
    condition: Condition
    kind: AreaKind
    acres: float
    developed_acres: float
    impervious_acres: float
    cn: float
    tc_min: float
    travel: list[TravelTime]
    passes: list[str]
    outlet: str
    storms: list[SubareaStorm]
    to: str | None = Field(None, description="The pond, reach or outlet that it drains to first.")
    covers: list[CoverShare] = []
    connected_acres: float = Field(0, description="Paving that runs off alone, in its own Tc.")
    connected_tc_min: float | None = None
    connected_travel: list[TravelTime] = []
    is_compared: bool = Field(True, description="False for run-on that only passes through.")
    developed_one_year_acft: float = Field(0, description="The runoff that carries its sediment.")
    kept_paving_one_year_acft: float = 0


class PondStorm(Record):
    """One storm routed through one pond."""

    years: int
    inflow_cfs: float
    outflow_cfs: float
    peak_stage_ft: float
    peak_storage_acft: float = Field(description="Above the starting level.")
    freeboard_ft: float = Field(description="Negative where the pond overtops.")
    infiltrated_acft: float
    drawdown_h: float | None = Field(description="From the peak to within 0.1 ft of the start.")


class PondRunoff(Record):
    """One pond, after the work. `pool_sqft` is 0 if it has no permanent pool."""

    name: str
    top_ft: float
    start_ft: float
    pool_sqft: float
    one_year_outflow_cfs: float
    settles_microns: float | None = Field(description="The finest particle that the pool retains.")
    settles_microns_before: float | None = Field(description="The same, if the pond is there now.")
    storms: list[PondStorm]
    kind: PondKind | None = None
    to: str | None = None
    spillway_ft: float | None = None
    buried_acft: float = Field(0, description="The part of the peak storage that is in voids.")
    one_year_soaked_pct: float = 0
    removal_pct: float | None = Field(None, description="A maker's figure, as it was typed.")
    feels_tailwater: bool = False


class ReachStorm(Record):
    """The design discharge and velocity of a ditch or pipe: 140-10A(7) and (8)."""

    years: int
    discharge_cfs: float
    depth_ft: float
    velocity_fps: float = Field(description="At normal depth, or at a culvert's outlet.")
    shear_psf: float | None = None
    headwater_elev_ft: float | None = Field(None, description="The grade line at its upper end.")
    tailwater_elev_ft: float | None = Field(None, description="Null for a free outfall.")
    overtopping_cfs: float = Field(0, description="What goes over the road, the rim or the banks.")


class RiprapApron(Record):
    """The riprap that a barrel's greatest flow needs (HEC-14). It starts three rises wide."""

    d50_in: float
    length_ft: float
    end_width_ft: float
    depth_ft: float


class ReachRunoff(Record):
    """One ditch, pipe or culvert, after the work."""

    name: str
    role: Literal["site_outlet", "ultimate_outlet"] | None
    capacity_cfs: float
    permissible_fps: float | None
    run_on_left_out_acres: float = Field(0, description="Always 0: run-on is routed.")
    storms: list[ReachStorm]
    kind: Literal["ditch", "pipe", "culvert"] | None = None
    to: str | None = None
    overflow_to: str | None = Field(None, description="Null where its overflow follows it.")
    is_sized: bool = Field(True, description="If not, its figures are for the size that it needs.")
    needs_diameter_in: float | None = Field(None, description="For a pipe's greatest flow.")
    permissible_psf: float | None = None
    apron: RiprapApron | None = None
    one_year_overflow_pct: float = 0
    removal_pct: float | None = Field(None, description="A maker's figure, as it was typed.")


class TypedFigure(Record):
    """A figure that was typed or drawn, beside the measured one that it replaces."""

    what: str
    unit: str
    typed: float
    measured: float


class ProposedBasin(Record):
    """A preliminary basin that passes when routed. `toml` can be pasted into the input."""

    outlet: str
    description: str
    top_area_sqft: float
    storage_acft: float
    storms: list[StormRunoff]
    routing: PondRunoff
    toml: str


class StormScenario(Record):
    """The same design in another authority's storms and curve numbers. No finding rests on it."""

    id: str
    name: str
    confirmed: Literal[False] = Field(False, description="Its figures are only recalled.")
    statement: str
    distribution: str
    outlets: list[OutletRunoff]
    peak_rises: Outcome
    overtopped: list[str] = Field(description="The ponds that one of its storms overtops.")


class Runoff(Asking):
    """The runoff check. With no outlets it could not be made, and `question` says why."""

    distribution: str
    interpolation: Literal["linear", "smooth"]
    outlets: list[OutletRunoff] = []
    subareas: list[SubareaRunoff] = []
    ponds: list[PondRunoff] = []
    reaches: list[ReachRunoff] = []
    proposed_basins: list[ProposedBasin] = []
    peak_rises: Outcome = "undetermined"
    typed_figures: list[TypedFigure] = []
    scenario: StormScenario | None = None
