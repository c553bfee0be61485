"""What has changed since an earlier package: in the inputs, the design and the results."""

from datetime import date

from siteanalysis.render import wording
from siteanalysis.render.paper import document as doc
from siteanalysis.render.paper.canvas import shortened
from siteanalysis.render.paper.document import Block, Table, long_date, written
from siteanalysis.render.paper.papers import construction
from siteanalysis.render.paper.papers.sources import source_words
from siteanalysis.render.paper.structure_words import (
    POND_KINDS,
    device_figures,
    device_words,
    reach_words,
    storage_words,
)
from siteanalysis.schema.package import EarlierPackage, Package, PackageRecord
from siteanalysis.schema.result import SiteResult
from siteanalysis.schema.study import Layer
from siteanalysis.schema.toml_table import TomlTable

Facts = dict[str, str]
_UNITS = {
    "sqft": "sq ft",
    "cuyd": "cu yd",
    "cuft": "cu ft",
    "ft": "ft",
    "pct": "%",
    "cfs": "cfs",
    "in": "in",
}
_MOST_LETTERS = 400


def _value_words(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, date):
        return long_date(value)
    if isinstance(value, int | float):
        return f"{value:,.10g}"
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_value_words(each)}" for key, each in value.items())
    return "; ".join(map(_value_words, value)) if isinstance(value, list) else str(value)


def _stated_facts(table: TomlTable, prefix: str = "", *, is_typed: bool = False) -> Facts:
    """Return a table's plain values by their labels. Only words that are `typed` keep a "_"."""
    facts = {}
    for key, field in type(table).model_fields.items():
        value = getattr(table, key)
        first = value[0] if isinstance(value, list) and value else value
        if value in (None, [], {}) or isinstance(first, TomlTable | Layer):
            continue
        name, _, unit = key.rpartition("_")
        label = f"{name}, {_UNITS[unit]}" if unit in _UNITS else key
        label = field.title or label.replace("_", " ").capitalize()
        words = _value_words(value)
        facts[prefix + label] = words if is_typed else words.replace("_", " ")
    return facts


def record_of(package: Package) -> PackageRecord:
    """Return the stated facts and the design in words, for a later package to be compared with."""
    file, design = package.facts, {}
    inputs = _stated_facts(file.site) | _stated_facts(file.proposal)
    inputs |= _stated_facts(file.project, is_typed=True)
    inputs |= _stated_facts(file.project.prices, "Price: ")
    inputs |= _stated_facts(file.project.seeding, is_typed=True)
    inputs |= _stated_facts(file.storms, "Storms: ") | _stated_facts(file.settings, "Setting: ")
    inputs |= _stated_facts(file.soil_loss, "Soil loss: ")
    if file.offsite:
        inputs |= _stated_facts(file.offsite, "Off-site facility: ", is_typed=True)
    for pond, routed in package.routed_ponds:
        levels = f"floor {pond.floor_ft:.2f} ft, top {pond.top_ft:.2f} ft"
        levels += f", {pond.stage_area[-1][1]:,.0f} sq ft at the top" if pond.stage_area else ""
        held = [f"{POND_KINDS[routed.kind]}, {levels}", *map(storage_words, pond.storage)]
        if pond.infiltration_in_per_h:
            held.append(f"soaks in {pond.infiltration_in_per_h:g} in an hour")
        design[pond.name] = f"{'; '.join(held)}; to {routed.to}"
        design[f"{pond.name}: outlets"] = "; ".join(
            f"{device_words(each)} at {each.invert_ft:.2f} ft ({device_figures(each)})".replace(
                " ()", ""
            )
            for each in pond.outlet
        )
    for reach, carried in package.routed_reaches:
        inverts = package.inverts_ft(reach)
        levels = f" Inverts {inverts[0]:.2f} to {inverts[1]:.2f} ft." if inverts else ""
        design[reach.name] = f"{reach_words(reach)}{levels} To {carried.to}."
    design["Stages of cover"] = "; ".join(
        f"{construction.cover_name(stage.cover)} from {long_date(stage.start)}"
        for stage in file.soil_loss.schedule
    )
    design |= _stated_facts(file.practices, "Practices: ", is_typed=True)
    design |= {f"{each.words}, {each.unit}": f"{each.amount:,.0f}" for each in package.quantities}
    return PackageRecord(day=package.day, inputs=inputs, design=design)


def _results(result: SiteResult) -> Facts:
    measured = result.measurements
    facts = {
        wording.PERMIT_NAMES[name]: status.replace("_", " ") for name, status in result.permits
    }
    facts |= {f"{f.title}, {f.section}": wording.outcome_word(f) for f in result.findings}
    facts |= {other.title: other.outcome for other in result.other_permits}
    facts["Site, sq ft"] = written(measured.site_area_sqft, 0)
    facts["Disturbed, sq ft"] = written(measured.disturbed_area_sqft, 0)
    facts["New impervious, sq ft"] = written(measured.new_impervious_sqft, 0)
    facts["Cut and fill, cu yd"] = written(measured.cut_fill_cuyd, 1)
    if result.soil_loss:
        facts["Soil loss, tons an acre"] = written(result.soil_loss.tons_per_acre, 2)

    def by_storm(name: str, years: list[int], values: list[float | None]) -> None:
        storms = " / ".join(map(str, years))
        facts[f"{name}, {storms}-year"] = " / ".join(written(value, 2) for value in values)

    for outlet in result.runoff.outlets:
        years = [storm.years for storm in outlet.storms]
        by_storm(f"{outlet.name}: cfs before", years, [s.pre_cfs for s in outlet.storms])
        by_storm(f"{outlet.name}: cfs after", years, [s.post_detained_cfs for s in outlet.storms])
    for pond in result.runoff.ponds:
        years = [storm.years for storm in pond.storms]
        by_storm(f"{pond.name}: water level", years, [s.peak_stage_ft for s in pond.storms])
    for reach in result.runoff.reaches:
        years = [storm.years for storm in reach.storms]
        by_storm(f"{reach.name}: cfs", years, [s.discharge_cfs for s in reach.storms])
    return facts


def _files(result: SiteResult) -> Facts:
    """Return the start of each source's hash."""
    hashes: dict[str, list[str]] = {}
    for file in result.provenance.inputs:
        hashes.setdefault(source_words(file.role), []).append(file.sha256[:8])
    return {name: f"file version {', '.join(sorted(set(own)))}" for name, own in hashes.items()}


def _differences(title: str, before: Facts, now: Facts) -> list[Block]:
    rows = [
        [name, *(shortened(facts.get(name) or "none", _MOST_LETTERS) for facts in (before, now))]
        for name in now | before
        if before.get(name, "") != now.get(name, "")
    ]
    if not rows:
        return [doc.heading(title, level=2), doc.text("No change.")]
    columns = [("", None), ("Before", None), ("Now", None)]
    return [doc.table(Table(title, columns, rows, widths=[1, 1.1, 1.4]), 8.5) | {"breakable": True}]


def changes_page(package: Package, earlier: EarlierPackage) -> list[Block]:
    """Return the page, which runs on if it must."""
    was, now, result = earlier.record, record_of(package), package.result
    words = (
        f"Compared with the package of {long_date(was.day)}."
        if was
        else (
            "The earlier package kept no record of its facts or its design, so only its data "
            "and its results are compared."
        )
    )
    if earlier.result.name != result.name:
        words += f" That was for a project of another name: {earlier.result.name}."
    inputs = (_files(earlier.result), _files(result))
    if was:
        inputs = (was.inputs | inputs[0], now.inputs | inputs[1])
    return [
        doc.section("What changed"),
        doc.text(words),
        *_differences("Inputs", *inputs),
        *(_differences("Design", was.design, now.design) if was else []),
        *_differences("Results", _results(earlier.result), _results(result)),
        doc.page_break(),
    ]
