"""Parcels, findings and traced water, as the page shows them."""

from typing import Any

import shapely

from siteanalysis.app.layers import geojson
from siteanalysis.app.questions import plainly, to_ask
from siteanalysis.core.geometry import polygonal
from siteanalysis.core.grid import padded
from siteanalysis.core.units import SQFT_PER_ACRE
from siteanalysis.render import parcel_words, wording
from siteanalysis.schema.draft import FACTS, Draft
from siteanalysis.schema.findings import Finding, Permits
from siteanalysis.schema.layers import ParcelRow, is_numbered
from siteanalysis.schema.other_permits import OtherPermit
from siteanalysis.schema.village import ParcelRecord
from siteanalysis.workflows.counter.live import DraftEvaluation
from siteanalysis.workflows.counter.study import OpenStudy
from siteanalysis.workflows.counter.water import PointTrace

_Json = dict[str, Any]
_HOLE = "A shape has a hole, which is not counted. If that ground is part of the work, fill it."


def card(row: ParcelRow, record: ParcelRecord, study: OpenStudy) -> _Json:
    """Describe a parcel. Only one with a number of its own has an `id`."""
    record = study.screening.with_latest_paving(row, record)
    triggers = study.triggers(record)
    return {
        "id": row.parcel_id if is_numbered(row.parcel_id) else None,
        "title": parcel_words.title(record),
        "address": row.address[:200],
        "facts": parcel_words.card(record, study.limits),
        "triggers": [
            (name, [(t.section, t.statement) for t in triggers if t.permit == permit])
            for permit, name in wording.PERMIT_NAMES.items()
        ],
        "shape": row.geometry and geojson(row.geometry, study.frame),
    }


def card_for(number: str, study: OpenStudy) -> _Json:
    """Describe a parcel by its number, even if the layer no longer has it."""
    if parcel_and_record := study.parcel(number):
        return card(*parcel_and_record, study)
    facts = [("Note", "The study's parcel layer does not have this number.")]
    return {"id": number, "title": f"Parcel {number}", "facts": facts, "triggers": []}


def _finding(finding: Finding) -> _Json:
    is_claim = finding.kind == "exemption"
    is_relief = finding.kind in ("exemption", "eligibility") and finding.outcome == "yes"
    return {
        "id": finding.section,
        "section": finding.section,
        "title": finding.title,
        "word": f"{finding.outcome}, close call" if finding.close_call else finding.outcome,
        "tone": "exempt" if is_relief else finding.outcome,
        "statement": plainly(finding.statement),
        "margin": finding.margin,
        "notes": plainly(" ".join(finding.notes)),
        "folds": finding.outcome == "no" and not finding.close_call and not is_claim,
    }


def screen_row(screen: OtherPermit) -> _Json:
    """Describe the screen for another authority's permit."""
    return {
        "id": screen.id,
        "section": screen.section,
        "title": screen.title,
        "word": f"{screen.outcome}, close call" if screen.close_call else screen.outcome,
        "tone": screen.outcome,
        "statement": plainly(screen.statement),
        "notes": plainly(wording.screen_remarks(screen)),
        "folds": screen.outcome == "no" and not screen.close_call,
    }


def _protective_area(evaluated: DraftEvaluation) -> _Json | None:
    """Return the ground near the site that is to be kept free of new paving, if there is any."""
    site, frame = evaluated.evaluation.site, evaluated.frame
    near = shapely.clip_by_rect(site.water_zones.protective.sure, *padded(site.outline.bounds, 150))
    if not near.area:
        return None
    area = polygonal(near.simplify(0.5))
    at = shapely.get_coordinates(area.representative_point())
    return {"shape": geojson(area, frame), "at": frame.to_lonlat(at)[0].tolist()}


def _why(permits: Permits, findings: list[Finding], permit: str) -> _Json:
    """Give a permit's reason in a sentence, the findings behind it, and how any claim fares."""
    status, reasons = getattr(permits, permit), wording.reasons(permits, findings, permit)
    claim = next((f for f in findings if f.kind == "exemption" and not f.is_unclaimed), None)
    if status == "not_required":
        close = [f for f in findings if f.permit == permit and f.kind == "trigger" and f.close_call]
        because, reasons = "The work meets none of this permit's triggers.", close
        if close:
            because += f" It is close: {_lowered(close[0].statement)}"
    elif status == "undetermined":
        titles = "; ".join(_lowered(finding.title) for finding in reasons)
        because = f"It depends on what is still open: {titles or 'the work that is not exempt'}."
        reasons = []
    elif reasons:
        because = f"{reasons[0].statement.removesuffix('.')} ({reasons[0].section})."
    else:
        because = "The work that is not exempt needs it."
    return {
        "because": plainly(because),
        "reasons": [(finding.section, finding.title) for finding in reasons],
        "exemption": plainly(_claim_words(claim, permit, status)) if claim else "",
    }


def _claim_words(claim: Finding, permit: str, status: str) -> str:
    if status in ("exempt", "not_required"):
        return ""
    if claim.permit not in (permit, None):
        return f"The exemption ({claim.section}) does not lift this permit."
    if claim.outcome == "yes":
        verb = "does" if status == "required" else "may"
        return f"The exemption ({claim.section}) holds, but {verb} not cover all of the work."
    verb = "does" if claim.outcome == "no" else "may"
    return f"The exemption ({claim.section}) {verb} not hold. {claim.statement}"


def _lowered(words: str) -> str:
    return words[:1].lower() + words[1:]


def permit_rows(permits: Permits, findings: list[Finding]) -> list[_Json]:
    """Describe each permit's verdict, with its reason."""
    return [
        {
            "name": wording.PERMIT_NAMES[permit],
            "status": status,
            "words": status.replace("_", " ").capitalize(),
            **_why(permits, findings, permit),
        }
        for permit, status in permits
    ]


def _causes(evaluated: DraftEvaluation) -> dict[str, _Json]:
    """Return the ground behind each finding. Most share theirs, which is converted once."""
    ground = evaluated.evaluation.ground_by_section()
    shapes = {id(shape): shape for shape in ground.values()}
    converted = {key: geojson(shape, evaluated.frame) for key, shape in shapes.items()}
    return {section: converted[id(shape)] for section, shape in ground.items()}


def verdict(evaluated: DraftEvaluation, draft: Draft) -> _Json:
    """Describe the findings, and ask what is still open."""
    evaluation = evaluated.evaluation
    permits, findings = evaluation.decision.permits, evaluation.decision.findings
    shown = [finding for finding in findings if not finding.is_unclaimed]
    remarks = [_HOLE] if any(shape.rings[1:] for shape in draft.shapes) else []
    if permits.stormwater == "required":
        remarks.append(wording.THERMAL[evaluation.cold_water])
    questions = to_ask(evaluated.questions, set(draft.facts))
    for_others = to_ask(evaluation.questions_for_others, set(draft.facts))
    return {
        "permits": permit_rows(permits, findings),
        "remarks": remarks,
        "findings": [
            (heading, [*map(_finding, group)]) for heading, group in wording.sections(shown)
        ],
        "other_permits": [*map(screen_row, wording.by_urgency(evaluation.other_permits))],
        "others_headline": " ".join(wording.other_permits_headline(evaluation.other_permits)),
        "protective_area": _protective_area(evaluated),
        "questions": questions,
        "other_questions": [fact for fact in for_others if fact in FACTS and fact not in questions],
        "warnings": [plainly(warning.words) for warning in evaluated.warnings],
        "causes": _causes(evaluated),
    }


def traced(water: PointTrace, study: OpenStudy) -> _Json:
    """Describe what drains to a point, and where it goes."""
    watershed, way, frame = water.watershed, water.downstream, study.frame
    acres = watershed.sqft / SQFT_PER_ACRE
    size = f"{acres:,.1f} acres" if acres >= 1 else f"{round(watershed.sqft, -1):,.0f} sq ft"
    above = f"About {size} of ground drains to this point."
    if not watershed.complete:
        above = f"At least {size} of ground drains to this point. It reaches the edge of the data."
    end = f"{water.receiver.label}, cold water" if water.receiver else wording.ENDINGS[way.ends]
    return {
        "words": [above, f"Its water runs {way.geometry.length:,.0f} ft to {end}."],
        "point": frame.to_lonlat(shapely.get_coordinates(watershed.point))[0].tolist(),
        "watershed": geojson(watershed.geometry, frame),
        "downstream": geojson(way.geometry.simplify(1), frame),
    }
