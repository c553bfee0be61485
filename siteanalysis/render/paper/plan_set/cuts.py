"""Where sections and profiles of the ground are taken."""

from dataclasses import dataclass
from string import ascii_uppercase
from typing import Literal

import numpy as np
import shapely

from siteanalysis.core.geometry import middle, parts
from siteanalysis.core.grid import FloatArray, Geometry
from siteanalysis.schema.package import Package

_BEYOND_FT, _ALONG_CHANNEL_FT, _ACROSS_CHANNEL_FT = 25.0, 40.0, 50.0
_MOST_CHANNELS, _MOST_ROADS = 3, 4
# How far from a road's centerline its ditches are looked for.
ROADSIDE_FT = 40.0


@dataclass(frozen=True)
class Cut:
    """A straight section, by its letter. That of a road or a channel is across a line `along`."""

    letter: str
    kind: Literal["site", "pond", "road", "channel"]
    name: str
    line: shapely.LineString
    along: shapely.LineString | None = None

    @property
    def letters(self) -> str:
        """Its name on a section."""
        return f"{self.letter}\N{EN DASH}{self.letter}"


def _lengthwise(area: Geometry) -> shapely.LineString:
    """Return a line through the roomiest part of an area, along its length and a little past it."""
    sides = np.diff(shapely.get_coordinates(shapely.oriented_envelope(area))[:3], axis=0)
    along = max(sides, key=lambda side: np.hypot(*side))
    along = along / np.hypot(*along) * (1 if along[0] >= 0 else -1)
    at, far_ft = shapely.get_coordinates(middle(area))[0], area.envelope.length
    chord = shapely.LineString([at - far_ft * along, at + far_ft * along]) & area
    reach_ft = (shapely.get_coordinates(chord) - at) @ along
    ends_ft = np.array([[reach_ft.min() - _BEYOND_FT], [reach_ft.max() + _BEYOND_FT]])
    return shapely.LineString(at + ends_ft * along)


def _disturbed_channels(package: Package) -> list[shapely.LineString]:
    """Return the channels that the work touches: first those that it paves over, then the long."""
    scene = package.scene
    touched = scene.disturbed_channel
    if not touched.length:
        return []
    near = scene.disturbed.buffer(_ALONG_CHANNEL_FT)
    streams = [*(scene.around.streams or []), *scene.around.cold_streams]
    lines = [line.geometry for line in (*scene.channels, *streams)]
    pieces = parts(shapely.line_merge(shapely.union_all(lines) & near), 1)
    pieces = [piece for piece in pieces if piece.dwithin(touched, 1)] or parts(touched, 1)
    pieces.sort(key=lambda piece: (not piece.intersects(scene.impervious), -piece.length))
    chosen: list[shapely.LineString] = []
    for piece in pieces:
        # A stream is often both mapped and found in the ground.
        if not any(other.dwithin(piece.centroid, _ALONG_CHANNEL_FT) for other in chosen):
            chosen.append(piece)
    return chosen[: 1 if package.is_small else _MOST_CHANNELS]


def _across(channel: shapely.LineString, limits: Geometry) -> shapely.LineString:
    inside = max(parts(channel & limits, 1), key=lambda line: line.length, default=channel)
    station_ft = channel.project(inside.interpolate(0.5, normalized=True))
    stations = np.clip(station_ft + np.array([-10, 0, 10]), 0, None)
    before, at, after = shapely.get_coordinates(shapely.line_interpolate_point(channel, stations))
    side: FloatArray = (after - before)[::-1] * (1, -1) / np.hypot(*(after - before))
    return shapely.LineString([at - _ACROSS_CHANNEL_FT * side, at + _ACROSS_CHANNEL_FT * side])


def cuts_of(package: Package) -> list[Cut]:
    """Return a section of the site, and of each drawn pond, graded road and disturbed channel."""
    cuts: list[Cut] = []

    def letter() -> str:
        rounds, place = divmod(len(cuts), len(ascii_uppercase))
        return ascii_uppercase[place] * (rounds + 1)

    limits = package.scene.disturbed
    if not package.is_small and package.result.drainage_areas:
        cuts.append(Cut(letter(), "site", "the site", _lengthwise(limits)))
    for pond, _ in package.routed_ponds:
        if (outline := package.place_of(pond.name)) and outline.area:
            cuts.append(Cut(letter(), "pond", pond.name, _lengthwise(outline)))
    roads = sorted(package.works.centerlines, key=lambda line: -line.length)[:_MOST_ROADS]
    for number, road in enumerate(roads if package.graded and not package.is_small else [], 1):
        cuts.append(Cut(letter(), "road", f"Road or drive {number}", _across(road, limits), road))
    for number, channel in enumerate(_disturbed_channels(package), 1):
        name = f"Existing channel {number}"
        cuts.append(Cut(letter(), "channel", name, _across(channel, limits), channel))
    return cuts
