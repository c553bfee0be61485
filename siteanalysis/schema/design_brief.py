"""The [design] table of a site file, and the figures that a design is made to."""

from datetime import date
from typing import Annotated

from pydantic import BeforeValidator, Field

from siteanalysis.core.diagnostics import Diagnostic, assumption, warning
from siteanalysis.schema.paths import FilePath
from siteanalysis.schema.structures import Names, PondKind
from siteanalysis.schema.study import Layer
from siteanalysis.schema.toml_table import CHOICE, Amount, Positive, TomlTable, as_list


class DesignBrief(TomlTable):
    """What the engineer asks of `design`. The last three keys are what it says of its own work."""

    practice: Annotated[PondKind, CHOICE] | None = None
    pond_at: Layer | None = None
    keep_clear: Annotated[list[Layer], BeforeValidator(as_list)] = []
    buildings: Layer | None = None
    private_well_ft: Amount | None = None
    community_well_ft: Amount | None = None
    fuelling: bool = False
    off_site_outfall: bool | None = None
    regrade: bool = True
    start: date | None = None
    defaults: FilePath | None = None
    shortfalls: Names = []
    questions: Names = []
    notes: Names = []

    def remarks(self) -> list[Diagnostic]:
        """Return what was said of a design, for every result and report on it to repeat."""
        return [
            *(warning("design_falls_short", words, "design") for words in self.shortfalls),
            *(warning("design_question", words, "design") for words in self.questions),
            *(assumption("design_note", words, "design") for words in self.notes),
        ]


class DesignDefaults(TomlTable):
    """The figures of design/defaults.toml, which says what each is."""

    setback_ft: Annotated[Amount, Field(le=500)]
    paving_clearance_ft: Annotated[Amount, Field(le=200)]
    stream_buffer_ft: Annotated[Amount, Field(le=1000)]
    wetland_buffer_ft: Annotated[Amount, Field(le=1000)]
    steep_pct: Annotated[Positive, Field(ge=5, le=100)]
    side_slope: Annotated[Positive, Field(ge=3, le=10)]
    top_width_ft: Annotated[Positive, Field(ge=6, le=30)]
    freeboard_ft: Annotated[Positive, Field(ge=1, le=5)]
    shelf_width_ft: Annotated[Positive, Field(le=20)]
    shelf_slope: Annotated[Positive, Field(ge=10, le=50)]
    pool_slope: Annotated[Positive, Field(ge=2, le=10)]
    pool_depth_ft: Annotated[Positive, Field(ge=3.5, le=10)]
    forebay_pct: Annotated[Positive, Field(le=30)]
    ponding_ft: Annotated[Positive, Field(le=4)]
    ponding_h: Annotated[Positive, Field(le=72)]
    separation_ft: Annotated[Amount, Field(le=50)]
    private_well_ft: Amount
    community_well_ft: Amount
    cover_ft: Annotated[Positive, Field(le=5)]
    sewer_years: Annotated[int, Field(gt=0)]
    culvert_years: Annotated[int, Field(gt=0)]
    culvert_rain_in: Annotated[Positive, Field(le=50)]
    pipe_fps: Positive
    mat_psf: Positive
    least_paving_pct: Annotated[Positive, Field(ge=0.3, le=5)]
    ramp_pct: Annotated[Positive, Field(ge=2, le=15)]
    highest_fill_ft: Annotated[Positive, Field(le=50)]
    pond_fill_ft: Annotated[Positive, Field(le=50)]
    first_flush_in: Annotated[Positive, Field(le=5)]
    tracking_pad_ft: Annotated[Positive, Field(le=200)]
    ditch_check_fall_ft: Annotated[Positive, Field(ge=0.5)]
    start: date
    least_bare_days: Annotated[int, Field(ge=1, le=365)]
