"""Starter site files. Each states only what its kind of job settles; the rest is left to ask."""

_HEAD = """\
# Copy this file and fill it in. Paths are relative to it. A line that starts with # is unstated:
# the result will ask about it if it matters. Remove the # once you know the answer.
name = "{name}"
{project}
[site]
"""
_PARCEL = 'parcel_ids = ["YOUR PARCEL NUMBER"]\n'
_HISTORY = """\
# existing_impervious_sqft = 0         # roofs, paving and gravel there now
# impervious_added_since_adoption_sqft = 0
"""
_DRAWN = """
[proposal]
disturbance = "limits.geojson"         # all ground that is dug, graded, cleared or driven over
# impervious = "paving.geojson"        # or new_impervious_sqft = 0; gravel counts
# drives = "drives.geojson"            # centerlines; or longest_drive_ft = 0
# cut_fill_cuyd = 0                    # cut plus fill; or grading and other_earthwork_cuyd
"""
PROJECT = """
# For the papers that `siteanalysis report` writes. What is not given is a blank there.
[project]
# owner = ""
# address = ""
# preparer = ""
# start = ""                           # as 2027-05-15
# end = ""
# maintained_by = ""                   # who keeps up any pond or pipe
"""
_NO_DIVISION = "subdivision_plat = false\ncertified_survey_map = false\n"
_ANY_USE = (
    '# existing_use = "undeveloped"         # or agricultural, one_two_family, commercial, ...\n'
)
_ANY_COVER = '# existing_cover = "open_space"        # or row_crops, pasture, meadow, woods, ...\n'
_IN_THE_STREET = """\
# With no parcel or boundary, the site is the footprint.
existing_use = "other"
# impervious_added_since_adoption_sqft = 0
"""

_JOBS = {
    "garage_or_drive": (
        "Garage or drive",
        f'{_PARCEL}existing_use = "one_two_family"\nexisting_cover = "open_space"\n{_HISTORY}',
        f'{_DRAWN}land_use = "one_two_family"\n{_NO_DIVISION}',
    ),
    "house": (
        "House",
        _PARCEL + _ANY_USE + _ANY_COVER + _HISTORY,
        f'{_DRAWN}land_use = "one_two_family"\nsubdivision_plat = false\n'
        "# certified_survey_map = false\n"
        '# exemption = "dwelling_code"          # only while the building permit is in effect\n',
    ),
    "commercial_addition": (
        "Commercial addition",
        f'{_PARCEL}existing_use = "commercial"\n# predominantly_developed = true\n'
        f'# existing_impervious = "paved.geojson"\n{_ANY_COVER}{_HISTORY}',
        f'{_DRAWN}# removed_impervious = "removed.geojson"\n'
        f'land_use = "commercial"\n{_NO_DIVISION}',
    ),
    "subdivision": (
        "Subdivision",
        _PARCEL + _ANY_USE + _ANY_COVER + _HISTORY,
        f'{_DRAWN}land_use = "one_two_family"\nsubdivision_plat = true\n'
        "certified_survey_map = false\n# lots = 12\n"
        "# impervious_per_lot_sqft = 3500       # when built on, beyond what is drawn\n",
    ),
    "street": (
        "Street reconstruction",
        _IN_THE_STREET,
        f"{_DRAWN}# channel_disturbed_ft = 0             # ditch work, from a site visit\n"
        "street_reconstruction = true\nlocal_government = true\n"
        f'land_use = "other"\n{_NO_DIVISION}',
    ),
    "utility_trench": (
        "Utility trench",
        _IN_THE_STREET,
        '\n[proposal]\ntrenches = { path = "trench.geojson" } # add width_ft and depth_ft\n'
        '# disturbance = "limits.geojson"       # the working strip, with its spoil\n'
        "# other_earthwork_cuyd = 0             # besides the trench, which counts out and back\n"
        f'new_impervious_sqft = 0\nlongest_drive_ft = 0\nland_use = "other"\n{_NO_DIVISION}',
    ),
    "barn": (
        "Barn",
        f'{_PARCEL}existing_use = "agricultural"\n{_ANY_COVER}{_HISTORY}',
        f'{_DRAWN}land_use = "agricultural"\nexemption = "farm_building"\n{_NO_DIVISION}',
    ),
}


def starter_sites() -> dict[str, str]:
    """Return the text of each starter, by file name."""
    return {
        f"{job}.toml": _HEAD.format(name=name, project=PROJECT) + site + proposal
        for job, (name, site, proposal) in _JOBS.items()
    }
