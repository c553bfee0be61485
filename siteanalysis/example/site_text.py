"""The text of a site file that is begun from drawings."""

import json
import textwrap
from pathlib import Path

from siteanalysis.core.paths import relative_text
from siteanalysis.errors import printable
from siteanalysis.example.starters import PROJECT
from siteanalysis.schema.started import Guess, Match, Pick, StartedSite

_WIDTH = 100
_HEAD = (
    "Check each line that is marked GUESS. A key that starts with # is unstated: the result will "
    "ask about it if it matters. Remove the # once you know the answer."
)
_FACTS = {
    "site": (
        '# existing_use = "undeveloped"         # or agricultural, one_two_family, commercial, ...',
        "# predominantly_developed = false",
        '# existing_cover = "open_space"        # or row_crops, pasture, meadow, woods, ...',
        "# existing_impervious_sqft = 0         # roofs, paving and gravel there now",
        "# impervious_added_since_adoption_sqft = 0",
        "# cold_water = false                   # from the Village's map",
    ),
    "proposal": (
        '# land_use = "commercial"              # or one_two_family, multifamily, industrial, ...',
        "# subdivision_plat = false",
        "# certified_survey_map = false",
        "# steepest_slope_pct = 15              # from a site visit, if you are asked",
        "# channel_disturbed_ft = 150           # the same",
    ),
}
# What is stated for a key that nothing was matched to.
_INSTEAD = {
    "proposal.impervious": "# new_impervious_sqft = 0              # gravel counts",
    "proposal.drives": "# longest_drive_ft = 0",
    "proposal.grading": "# cut_fill_cuyd = 0                    # cut plus fill",
}
_OTHER_EARTHWORK = "# other_earthwork_cuyd = 0             # topsoil, base course and backfill"
_LACKING = {
    "layers.dem": '# dem = "dem.tif"                      # NEEDED: a grid, a TIN or contours',
    "proposal.disturbance": '# disturbance = "limits.geojson"       # NEEDED: the limits of work',
}


def site_text(site: StartedSite) -> str:
    """Return the file. A user's names are written only as quoted strings or within comments."""
    lines = [*_comment(_HEAD), f"name = {_quoted(site.name)}"]
    if site.crs:
        lines += _guessed("crs", site.crs, "EPSG:7599")
    lines += PROJECT.splitlines()
    for table in ("layers", "site", "proposal"):
        lines += ["", f"[{table}]"]
        lines += [_LACKING[key] for key in site.lacks if key.startswith(f"{table}.")]
        for match in site.matches:
            if match.key.startswith(f"{table}."):
                lines += _matched(match, site)
        lines += _FACTS.get(table, ())
    lines += [line for key, line in _INSTEAD.items() if not site.match(key)]
    if site.match("proposal.grading"):
        lines.append(_OTHER_EARTHWORK)
    lines += _unsorted(site) + _ponds(site)
    if site.unused:
        lines += ["", "# Not used:"]
        for pick, reason in site.unused:
            lines += _comment(f"{pick.label}: {reason}.")
    return "\n".join(lines) + "\n"


def _quoted(text: str) -> str:
    # JSON's escapes are TOML's too, but JSON leaves DEL as it is.
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def _comment(text: str) -> list[str]:
    return textwrap.wrap(
        printable(text),
        _WIDTH,
        initial_indent="# ",
        subsequent_indent="#   ",
        break_on_hyphens=False,
    )


def _path(path: Path, site: StartedSite) -> str:
    """Return a path from the site's folder, unless the two share no folder but a drive's root."""
    folder = site.path.parent.resolve()
    if path.parts[:2] != folder.parts[:2]:
        return _quoted(path.as_posix())
    return _quoted(relative_text(path, folder))


def _options(pick: Pick, site: StartedSite) -> dict[str, str]:
    options, names = {"path": _path(pick.path, site)}, [*map(_quoted, pick.layers)]
    if names:
        options["layer"] = f"[{', '.join(names)}]" if names[1:] else names[0]
    return options


def _inline(options: dict[str, str]) -> str:
    if len(options) == 1:
        return options["path"]
    return f"{{ {', '.join(f'{key} = {value}' for key, value in options.items())} }}"


def _guessed(key: str, guess: Guess, example: str) -> list[str]:
    if guess.value is None:
        return [*_comment(f"NEEDED: {guess.basis}"), f"# {key} = {_quoted(example)}"]
    basis = _comment(f"GUESS: {guess.basis}.") if guess.is_guess else []
    return [*basis, f"{key} = {_quoted(guess.value)}"]


def _matched(match: Match, site: StartedSite) -> list[str]:
    key, options = match.key.partition(".")[2], _options(match.pick, site)
    if match.more_files:
        more = (_inline(_options(pick, site)) for pick in match.more_files)
        options["more_files"] = f"[{', '.join(more)}]"
    lines = [f"{key} = {_inline(options)}"]
    is_surface = key in ("dem", "grading")
    if is_surface:
        # One option to a line, so that another can be added, or uncommented.
        lines = [f"{key}.{option} = {value}" for option, value in options.items()]
    if match.question:
        return [*_comment(match.question), *(f"# {line}" for line in lines)]
    remarks = ["GUESS, from the name" if match.is_guess else "", match.measured]
    if key == "drives":
        remarks.append("12 ft wide unless width_ft is added")
    if key == "dem" and site.z_units:
        lines += _guessed("dem.z_units", site.z_units, "ft")
    return [*_comment("; ".join(filter(None, remarks))), *lines]


def _unsorted(site: StartedSite) -> list[str]:
    if not site.unsorted:
        return []
    lines = _comment(
        "These may be work, and count toward the upper bounds until their lines are deleted. First "
        "add each that is work to its key above: what is dug goes in disturbance or trenches."
    )
    lines.append("unsorted = [")
    for pick, reason in site.unsorted:
        lines.append(f"  {_inline(_options(pick, site))},  # {printable(reason)}")
    return ["", *lines, "]"]


def _ponds(site: StartedSite) -> list[str]:
    lines = []
    for number, pick in enumerate(site.ponds, 1):
        lines += [
            "",
            "# GUESS: a pond. To route it, add what it receives and its outlets.",
            "# [[pond]]",
            f'# name = "Pond {number}"',
            f"# outline = {_inline(_options(pick, site))}",
        ]
    return lines
