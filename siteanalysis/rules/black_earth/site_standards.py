"""The stormwater standards on a site: judged as designed, and a pass held to every doubt."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from siteanalysis.core.diagnostics import Diagnostic, Diagnostics
from siteanalysis.core.doubts import Doubt
from siteanalysis.core.questions import Question
from siteanalysis.rules.black_earth.other_readings import as_measured, guesses
from siteanalysis.rules.black_earth.performance import FOR_THE_REVIEWER
from siteanalysis.rules.black_earth.pond_limits import (
    backflow_doubts,
    doubts_about_ponds,
    impossible_ponds,
)
from siteanalysis.rules.black_earth.rate_control import overtopped
from siteanalysis.rules.black_earth.site_areas import SiteAreas
from siteanalysis.rules.black_earth.site_practices import site_practices
from siteanalysis.rules.black_earth.site_runoff import RunoffCheck, SiteRun
from siteanalysis.rules.black_earth.standards import (
    Scope,
    left_open,
    off_site_findings,
    standard_findings,
)
from siteanalysis.rules.black_earth.storms import datum_doubts, interpolation_cautions
from siteanalysis.schema.design import Practices
from siteanalysis.schema.findings import Finding
from siteanalysis.schema.layers import SoilUnit
from siteanalysis.schema.runoff_result import Runoff, TypedFigure
from siteanalysis.stormwater.cautions import cautions
from siteanalysis.stormwater.storms import DesignStorms

if TYPE_CHECKING:
    from siteanalysis.core.grid import Geometry

# The standards that a pond helps to meet.
_ROUTED_UNITS = ("cfs", "fps", "microns")
_MOST_FIGURES_QUOTED = 4


@dataclass(frozen=True)
class Judgment:
    """A runoff record and the findings on it: the standards, and then any off-site facility."""

    runoff: Runoff
    findings: list[Finding]

    @property
    def has_a_pass(self) -> bool:
        """Whether anything is left that a doubt could take away."""
        return self.runoff.peak_rises == "no" or any(finding.answer for finding in self.findings)

    def held_to(self, other: "Judgment | None", question: Question, why: str = "") -> "Judgment":
        """Leave open each pass that another reading does not share."""
        runoff = self.runoff
        holds = other is not None and other.runoff.peak_rises == "no"
        # The outflow of a pond that overtops is only an estimate.
        spills = other is not None and set(overtopped(other.runoff)) - set(overtopped(runoff))
        if runoff.peak_rises == "no" and (spills or not holds):
            runoff = runoff.model_copy(update={"peak_rises": "undetermined"}).asking(question)
        return Judgment(
            runoff, left_open(self.findings, other.findings if other else [], question, why)
        )

    def waiting_on(self, doubt: Doubt) -> "Judgment":
        """Leave open each pass that rests on the routing."""
        rest = [finding for finding in self.findings if finding.unit not in _ROUTED_UNITS]
        unrouted = Judgment(self.runoff.model_copy(update={"peak_rises": "undetermined"}), rest)
        return self.held_to(unrouted, doubt.question, doubt.reason)

    def failed_by(self, fault: str) -> "Judgment":
        """Fail each standard that rests on a pond that cannot be built."""
        findings = [
            finding.model_copy(update={"outcome": "no", "statement": fault}).asking(None)
            if finding.answer and finding.unit in _ROUTED_UNITS
            else finding
            for finding in self.findings
        ]
        return Judgment(self.runoff, findings).waiting_on(Doubt(fault, FOR_THE_REVIEWER))


@dataclass(frozen=True, kw_only=True)
class SiteStandards:
    """What a site is judged with. `undrawn` is `site` with none of its drainage drawn.

    The depths are the soil survey's, under the work.
    """

    site: SiteAreas
    undrawn: SiteAreas
    outline: "Geometry"
    soils: list[SoilUnit]
    scope: Scope
    storms: DesignStorms
    bedrock_ft: float | None
    water_table_ft: float | None

    def judged(self, runoff: Runoff, practices: Practices) -> Judgment:
        """Return the findings on one record."""
        site = self.site
        design = site.file.model_copy(update={"practices": practices})
        findings = standard_findings(
            self.scope, design, site.measured.cold_water, runoff, site.ordinance
        )
        return Judgment(runoff, findings + off_site_findings(design, runoff, site.ordinance))

    def without_runoff(self, runoff: Runoff) -> Judgment:
        """Return the findings where no storm could be run."""
        practices = site_practices(
            self.site.file.practices, None, self.bedrock_ft, self.water_table_ft
        )
        judgment = self.judged(runoff, practices.typed)
        return judgment.held_to(
            self.judged(runoff, practices.measured),
            FOR_THE_REVIEWER,
            _on_typed(practices.figures, []),
        )

    def check(self, check: RunoffCheck, run: SiteRun) -> tuple[Judgment, list[Diagnostic]]:
        """Judge a run, and hold what passes to each other reading of the site."""
        site, network, told = self.site, run.wired.network, Diagnostics(run.wired.diagnostics)
        told.extend([*cautions(run.simulation, run.runoff), *site.assumptions(run.variant)])
        practices = site_practices(
            site.file.practices, network, self.bedrock_ft, self.water_table_ft
        )
        measured, figures = as_measured(check, run, self.undrawn, self.soils)
        runoff = run.runoff.model_copy(update={"typed_figures": figures + practices.figures})
        judgment = self.judged(runoff, practices.typed)
        if self.scope.permit is not False:
            otherwise = check.run(self.storms.other_interpolation()).runoff
            told.extend(
                interpolation_cautions(
                    judgment.findings, self.judged(otherwise, practices.typed).findings
                )
            )
        for fault in impossible_ponds(network, site.drainage):
            told.warn("pond_has_no_room", fault, "pond.stage_area")
            judgment = judgment.failed_by(fault)
        for doubt in (
            *doubts_about_ponds(network, site.drainage, self.outline),
            *backflow_doubts(network, site.drainage, runoff),
            *datum_doubts(network),
        ):
            told.warn(doubt.question.code, doubt.reason, *doubt.question.keys)
            judgment = judgment.waiting_on(doubt)
        for other, question in self._doubts(check, run):
            if judgment.has_a_pass:
                worse = (
                    self.judged(other.run(self.storms).runoff, practices.typed) if other else None
                )
                judgment = judgment.held_to(worse, question)
        is_typed = bool(figures or run.wired.contradicted)
        if judgment.has_a_pass and (is_typed or practices.figures):
            own = self.judged(
                measured.run(self.storms).runoff if is_typed else runoff, practices.measured
            )
            judgment = _held_to_measured(
                judgment, own, figures, practices.figures, run.wired.contradicted
            )
        return judgment, list(told)

    def _doubts(
        self, check: RunoffCheck, run: SiteRun
    ) -> Iterator[tuple[RunoffCheck | None, Question]]:
        """Yield the site at the far end of each doubt, or None for one that has no bound."""
        if question := self.site.open_amount():
            most = self.site.at_most()
            yield (replace(check, site=most) if most else None), question
        for guess in guesses(check, run):
            yield guess.check, guess.question


def _held_to_measured(
    judgment: Judgment,
    own: Judgment,
    routed: list[TypedFigure],
    others: list[TypedFigure],
    contradicted: list[str],
) -> Judgment:
    """Leave to the reviewer what passes only on typed figures, quoting those that bear on it."""
    is_routed = [finding.unit in _ROUTED_UNITS for finding in own.findings]
    pairs = list(zip(judgment.findings, own.findings, is_routed, strict=True))
    first = Judgment(own.runoff, [theirs if routes else ours for ours, theirs, routes in pairs])
    judgment = judgment.held_to(first, FOR_THE_REVIEWER, _on_typed(routed, contradicted))
    return judgment.held_to(own, FOR_THE_REVIEWER, _on_typed(others, []))


def _amount(value: float, unit: str) -> str:
    return f"{value:g}{unit}" if unit in ("", "%") else f"{value:g} {unit}"


def _on_typed(figures: list[TypedFigure], contradicted: list[str]) -> str:
    quoted = [
        f"{f.what} is {_amount(f.typed, f.unit)}, and {_amount(f.measured, f.unit)} as measured"
        for f in figures
    ]
    quoted = (quoted + contradicted)[:_MOST_FIGURES_QUOTED]
    return (
        f"It passes only on what is typed or drawn, so the reviewer decides. {'. '.join(quoted)}."
    )
