"""The facts of a site file, as they are asked at the counter."""

import re
from dataclasses import dataclass
from typing import Any, Literal

from siteanalysis.core.questions import Question
from siteanalysis.schema.draft import Fact

_KEYS_IN_BRACKETS = re.compile(
    r" \([^()]*(?:\b(?:site|proposal|layers|settings)\.\w|\w_\w)[^()]*\)"
)
_Choices = list[tuple[Any, str]]
YES_NO: _Choices = [(True, "Yes"), (False, "No")]
_USES: _Choices = [
    ("one_two_family", "One- or two-family home"),
    ("multifamily", "Multifamily"),
    ("commercial", "Commercial"),
    ("industrial", "Industrial"),
    ("institutional", "Institutional"),
    ("agricultural", "Farming"),
    ("other", "Other"),
]


@dataclass(frozen=True)
class FormField:
    """A choice or, with no `choices`, what is `typed`. `label` names the answer once given."""

    label: str
    question: str
    choices: _Choices | None = None
    unit: str = ""
    help: str = ""
    typed: Literal["number", "line", "text", "date"] = "number"


QUESTIONS: dict[Fact, FormField] = {
    "proposal.land_use": FormField(
        "Use after the work", "What will the property be used for?", _USES
    ),
    "proposal.subdivision_plat": FormField(
        "Subdivision plat", "Does it need a subdivision plat?", YES_NO
    ),
    "proposal.certified_survey_map": FormField(
        "Certified survey map",
        "Does it need a certified survey map?",
        YES_NO,
        help="That is the usual way to divide a lot without a plat.",
    ),
    "proposal.cut_fill_cuyd": FormField(
        "Cut plus fill",
        "How much earth is dug and filled, added together?",
        unit="cu yd",
        help="One foot deep over 1,000 sq ft is 37 cu yd.",
    ),
    "proposal.other_earthwork_cuyd": FormField(
        "Other earthwork",
        "How much topsoil, base course and backfill is moved, besides the grading?",
        unit="cu yd",
        help="Count it both out and back.",
    ),
    "proposal.new_impervious_sqft": FormField(
        "New roofs and paving",
        "How much new roof, paving or gravel will there be in all?",
        unit="sq ft",
        help="Or draw it. Drives count too.",
    ),
    "proposal.longest_drive_ft": FormField(
        "Longest new drive",
        "How long is the longest new road or drive?",
        unit="ft",
        help="Or draw it.",
    ),
    "proposal.channel_disturbed_ft": FormField(
        "Ditch disturbed",
        "How much ditch or waterway does the work touch?",
        unit="ft",
        help="The map cannot show every ditch here. Your answer replaces its measurement.",
    ),
    "proposal.steepest_slope_pct": FormField(
        "Steepest slope",
        "How steep is the steepest ground that the work touches?",
        unit="%",
        help="The map cannot show every bank here. A rise of 1 ft in 20 ft is 5%.",
    ),
    "proposal.lots": FormField("Lots", "How many lots will there be?"),
    "proposal.impervious_per_lot_sqft": FormField(
        "Roofs and paving on each lot",
        "How much roof and paving will each lot have, beyond what is drawn?",
        unit="sq ft",
    ),
    "proposal.street_reconstruction": FormField(
        "Rebuilding a street", "Is the work rebuilding a street?", YES_NO
    ),
    "proposal.exemption": FormField(
        "Exemption",
        "Is the work one of these? They may be exempt.",
        [
            (None, "None of these"),
            (
                "dwelling_code",
                "A home under a dwelling permit (not a drive or detached garage alone)",
            ),
            ("farm_building", "A farm building"),
            ("crops", "Only planting, growing or harvesting"),
            ("commerce_building", "A building whose erosion control the state regulates"),
            ("state_project", "A state building or highway project"),
        ],
    ),
    "proposal.exempt_work_only": FormField(
        "Only the exempt work",
        "Apart from any drive, is all of the digging and grading for the exempt work itself?",
        YES_NO,
        help="A pond, a yard, a borrow pit or lots to build on are not.",
    ),
    "proposal.other_work_sqft": FormField(
        "Area that is not exempt",
        "How much ground does the work that is not exempt disturb?",
        unit="sq ft",
        help="Count any drive that is not a home's own.",
    ),
    "proposal.other_work_cuyd": FormField(
        "Earthwork that is not exempt",
        "How much earth is dug and filled for the work that is not exempt?",
        unit="cu yd",
    ),
    "proposal.other_work_channel_ft": FormField(
        "Ditch under work that is not exempt",
        "How much ditch or waterway does the work that is not exempt touch?",
        unit="ft",
    ),
    "proposal.other_work_slope_pct": FormField(
        "Slope under work that is not exempt",
        "How steep is the steepest ground under the work that is not exempt?",
        unit="%",
    ),
    "proposal.building_only": FormField(
        "The building alone", "Is all of the work the building's own excavation?", YES_NO
    ),
    "proposal.local_government": FormField(
        "Local government work",
        "Is it a municipality's, a school's or a local highway's work?",
        YES_NO,
    ),
    "proposal.common_plan_sqft": FormField(
        "Rest of a common plan",
        "How much more ground is disturbed under the same plan, on other lots or at other times?",
        unit="sq ft",
        help="The state counts all of a development together.",
    ),
    "proposal.pasture_or_forestry": FormField(
        "Pasture or forestry", "Is the work only for pasture or forestry?", YES_NO
    ),
    "proposal.village_requires": FormField(
        "Permit required by determination",
        "Has a permit been determined to be needed, whatever the size of the work?",
        [
            ([], "No"),
            (["erosion_control"], "Erosion control"),
            (["stormwater"], "Stormwater"),
            (["erosion_control", "stormwater"], "Both"),
        ],
    ),
    "site.existing_use": FormField(
        "Use now",
        "What is the property used for now?",
        [*_USES, ("undeveloped", "Vacant, with nothing paved")],
    ),
    "site.predominantly_developed": FormField(
        "Mostly built on", "Is the entire site mostly built on already?", YES_NO
    ),
    "site.existing_impervious_sqft": FormField(
        "Roofs and paving now",
        "How much of the property is roof, paving or gravel now?",
        unit="sq ft",
    ),
    "site.impervious_added_since_adoption_sqft": FormField(
        "Added since the ordinance",
        "How much roof, paving or gravel has been added since the ordinance was adopted?",
        unit="sq ft",
        help="Leave out this work.",
    ),
    "site.existing_cover": FormField(
        "Ground cover now",
        "What covers the ground now?",
        [
            ("open_space", "Lawn"),
            ("row_crops", "Row crops"),
            ("pasture", "Pasture"),
            ("meadow", "Meadow"),
            ("brush", "Brush"),
            ("woods", "Woods"),
            ("farmstead", "Farmstead"),
        ],
    ),
    "site.drained": FormField(
        "Wet soils drained", "Are its wet soils drained by tile or ditch?", YES_NO
    ),
    "site.cold_water": FormField(
        "Cold water, by the official map",
        "Does the official map put it in a cold-water watershed?",
        YES_NO,
    ),
}
About = Literal["parcel", "drawing", "proposal"]
# These hold for the project, wherever its lines are drawn. Any other fact of [proposal] is a
# figure for one drawing.
_OF_THE_PROPOSAL: tuple[Fact, ...] = (
    "proposal.land_use",
    "proposal.subdivision_plat",
    "proposal.certified_survey_map",
    "proposal.lots",
    "proposal.street_reconstruction",
    "proposal.exemption",
    "proposal.local_government",
    "proposal.pasture_or_forestry",
    "proposal.village_requires",
)
# What to do on the page about a question that no field settles, by its code.
_HINTS = {
    "own_lot": "Choose the parcel that the home is on, and screen one lot's work at a time.",
    "limits_complete": "Draw all of the disturbed ground, with any drive.",
    "shapes_in_doubt": "They are marked in the list of shapes.",
    "trench_width": "Give its width in the list of shapes.",
    "dem_coverage": "Part of the work is outside the study's elevation data.",
    **dict.fromkeys(
        ("agricultural_use", "purpose_of_lots", "farm_building_total"),
        "The exemption is under Answers. The permits stay open while it is in doubt.",
    ),
}
_IN_WORDS = {"proposal.exemption": "the exemption", "building_only = true": "the building alone"}


def about(fact: Fact) -> About:
    """Return what an answer belongs to. static/answers.js sets it aside when that changes."""
    if fact.startswith("site."):
        return "parcel"
    return "proposal" if fact in _OF_THE_PROPOSAL else "drawing"


def plainly(sentence: str) -> str:
    """Take a site file's keys out of a finding's or an error's sentence, for display."""
    sentence = _KEYS_IN_BRACKETS.sub("", sentence)
    for key, words in _IN_WORDS.items():
        sentence = sentence.replace(key, words)
    for fact, question in QUESTIONS.items():
        table, key = fact.split(".")
        if "_" in key and key in sentence:
            sentence = re.sub(rf"\b({table}\.)?{key}\b", f"“{question.label}”", sentence)
    return sentence


def to_ask(questions: list[Question], answered: set[Fact]) -> list[str]:
    """Return the facts that the rules ask for. A question that no fact settles stays in words."""
    facts: list[str] = []
    in_words: list[str] = []
    for question in questions:
        unanswered = [key for key in question.keys if key in QUESTIONS and key not in answered]
        facts += unanswered
        if not unanswered:
            in_words.append(f"{question.words} {_HINTS.get(question.code, '')}".strip())
    return [*(fact for fact in QUESTIONS if fact in facts), *dict.fromkeys(in_words)]
