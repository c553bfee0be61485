"""A checked site as the design view shows it: the verdicts, the questions and the network."""

from typing import Any

from siteanalysis.app.answers import permit_rows, screen_row
from siteanalysis.app.design.fields import FIELDS
from siteanalysis.app.design.parts import area_name, nodes_of
from siteanalysis.app.questions import QUESTIONS, plainly
from siteanalysis.render import wording
from siteanalysis.schema.findings import Finding
from siteanalysis.schema.result import SiteResult
from siteanalysis.schema.runoff_result import Runoff
from siteanalysis.workflows.workbench.bench import falls_short
from siteanalysis.workflows.workbench.evaluator import CheckedSite
from siteanalysis.workflows.workbench.roles import ROLES

_Json = dict[str, Any]
_REMARKS = ("design_falls_short", "design_question")
_DESIGNED = ("pond", "reach", "practices.", "soil_loss.")
_TONES = {"yes": "exempt", "no": "required", "undetermined": "undetermined"}


def _is_the_reviewers(finding: Finding) -> bool:
    """Tell whether a standard is open with nothing more for the engineer to give."""
    question = finding.question_detail
    return finding.answer is None and finding.applies == "yes" and not (question and question.keys)


def _standard(finding: Finding) -> _Json:
    is_judged = _is_the_reviewers(finding)
    return {
        "id": finding.section,
        "section": finding.section,
        "title": finding.title,
        "word": "for the reviewer" if is_judged else wording.outcome_word(finding),
        "tone": "no" if is_judged else _TONES[finding.outcome],
        "statement": plainly(finding.statement),
        "notes": plainly(" ".join(finding.notes)),
        "for_reviewer": " ".join(finding.for_reviewer),
    }


def _headline(checked: CheckedSite, standards: list[Finding]) -> _Json:
    result, design = checked.analysis.result, checked.site.proposal.facts.design

    def titles(findings: list[Finding]) -> str:
        return "; ".join(dict.fromkeys(finding.title.lower() for finding in findings))

    unmet = [each for each in standards if each.answer is False]
    judged = [each for each in standards if _is_the_reviewers(each)]
    waiting = [each for each in standards if each.answer is None and each not in judged]
    sentences = [
        f"{opening}: {titles(findings)}."
        for opening, findings in (
            ("Not met", unmet),
            ("Open", waiting),
            ("For the reviewer", judged),
        )
        if findings
    ]
    is_unsure = "undetermined" in dict(result.permits).values()
    if unmet or design.shortfalls:
        tone, words = "required", "Falls short"
        sentences = [*sentences[:1], *design.shortfalls[:1]] if not unmet else sentences
    elif waiting or is_unsure or falls_short(checked):
        tone, words = "undetermined", "Still open"
        sentences += ["Which permits are needed is still open."] if is_unsure else []
    elif any(each.answer for each in standards):
        tone, words = "exempt", "All that is computed is met"
    else:
        tone, words = "no", "None is computed" if standards else "None applies"
    return {"tone": tone, "words": words, "because": plainly(" ".join(sentences))}


def _questions(result: SiteResult) -> list[_Json]:
    """Return each question with the fields that answer it. Those of the reviewer are left out."""
    asked, seen = [], set[str]()
    for question in result.question_details:
        fields = [key for key in question.keys if key in FIELDS and key not in seen]
        seen.update(fields)
        is_repeated = not fields and seen.intersection(question.keys)
        # A rule's words may ask for a layer, which a plain yes or no would not answer.
        fact = next((f for f in QUESTIONS if [f] == fields and QUESTIONS[f].choices), None)
        if question.keys and not is_repeated:
            asked.append(
                {
                    "code": question.code,
                    "words": QUESTIONS[fact].question if fact else question.words,
                    "is_for_design": all(key.startswith(_DESIGNED) for key in question.keys),
                    "fields": fields,
                    "is_of_layers": not fields and any(key in ROLES for key in question.keys),
                    "keys": question.keys,
                }
            )
    return asked


def _network(runoff: Runoff) -> list[_Json]:
    """Return the developed site's parts, each with where it drains and its greatest peak."""
    ids = {outlet.name: f"outlet:{outlet.name}" for outlet in runoff.outlets}
    ids |= {node.name: f"node:{node.name}" for node in nodes_of(runoff)}

    def item(id_: str, kind: str, to: str | None, words: str, is_faulty: bool = False) -> _Json:
        name, below = id_.partition(":")[2], ids.get(str(to))
        return {
            "id": id_,
            "name": name,
            "kind": kind,
            "to": below,
            "words": words,
            "is_faulty": is_faulty,
        }

    items = []
    for area in (area for area in runoff.subareas if area.condition == "post"):
        words = f"{area.acres:,.2f} ac, {area.storms[-1].peak_cfs:,.1f} cfs"
        kind = "run_on" if area.kind == "run_on" else "area"
        items.append(item(f"post:{area.name}", kind, area.to, words) | {"name": area_name(area)})
    for reach in runoff.reaches:
        storm = reach.storms[-1]
        words = f"{storm.discharge_cfs:,.1f} cfs{', overflows' if storm.overtopping_cfs else ''}"
        items.append(item(ids[reach.name], "reach", reach.to, words, storm.overtopping_cfs > 0))
    for pond in runoff.ponds:
        routed = pond.storms[-1]
        words = f"{routed.inflow_cfs:,.1f} → {routed.outflow_cfs:,.1f} cfs"
        is_over = routed.freeboard_ft < 0
        items.append(
            item(ids[pond.name], "pond", pond.to, "Overtops" if is_over else words, is_over)
        )
    for outlet in runoff.outlets:
        words = f"{outlet.storms[-1].whole_post_cfs or 0:,.1f} cfs"
        rises = any(storm.rises for storm in outlet.storms)
        items.append(
            item(ids[outlet.name], "outlet", None, f"{words}, rises" if rises else words, rises)
        )
    return items


def overview(checked: CheckedSite) -> _Json:
    """Describe a site's check."""
    result, design = checked.analysis.result, checked.site.proposal.facts.design
    standards = [finding for finding in result.findings if finding.kind == "standard"]
    return {
        "map_id": checked.map_id,
        "permits": permit_rows(result.permits, result.findings),
        "headline": _headline(checked, standards),
        "standards": [*map(_standard, standards)],
        "other_permits": [
            screen_row(screen)
            for screen in wording.by_urgency(result.other_permits)
            if screen.outcome != "no"
        ],
        "questions": _questions(result),
        "remarks": [*design.shortfalls, *design.questions],
        "notes": design.notes,
        "warnings": [plainly(w.words) for w in result.warning_details if w.code not in _REMARKS],
        "peaks": [
            {
                "name": outlet.name,
                "storms": [(s.years, *s.governing_cfs, s.rises) for s in outlet.storms],
            }
            for outlet in result.runoff.outlets
        ],
        "network": _network(result.runoff),
    }
