"""Measuring a study's areas block by block, and adding the blocks up."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pandas as pd
import shapely

from siteanalysis.core.bounds import ColdWater
from siteanalysis.core.geometry import line_array
from siteanalysis.core.grid import Box, Geometry, GeometryArray, Grid, IntArray, RecordArray, padded
from siteanalysis.io.village import VillageReader
from siteanalysis.measure.cells import coverages
from siteanalysis.measure.cold_water.destinations import NO_GROUND
from siteanalysis.measure.cold_water.receivers import (
    Share,
    cold_water_from,
    deciding_destination,
    destination_shares,
)
from siteanalysis.measure.cold_water.region import Region, surely_not_cold
from siteanalysis.measure.cold_water.ways import START, BlockWays
from siteanalysis.measure.parcels import quantities as parcels
from siteanalysis.measure.parcels.blocks import Block, lay_blocks
from siteanalysis.measure.parcels.layer_index import LayerIndex
from siteanalysis.measure.parcels.locations import locate
from siteanalysis.measure.parcels.terrain import with_limits_of_the_dem
from siteanalysis.schema.cold_water import Ways
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.layers import ContextLayers, SoilUnit
from siteanalysis.schema.study import Settings
from siteanalysis.schema.village import Thresholds
from siteanalysis.workflows.batch.block_task import BlockTask, measure_block
from siteanalysis.workflows.batch.tasks import Arrays, Runner


@dataclass(frozen=True)
class AreaMeasurements:
    """What was measured on some areas. The tables' rows are numbered as the areas are.

    But `soils` has a row for each piece: its `area`, its `unit` in the soil layer, and its `sqft`.
    `channels` are the lines found in the DEM, if they were asked for. `ways` are those of the
    areas' water, as far as the blocks followed it.
    """

    terrain: pd.DataFrame
    wet: pd.DataFrame
    locations: pd.DataFrame
    soils: pd.DataFrame
    cold: list[ColdWater]
    channels: list[Geometry]
    ways: BlockWays


@dataclass(frozen=True)
class AreaMeasurer:
    """A study, ready to be measured. Blocks write what they find on the `sheets`."""

    reader: VillageReader
    index: LayerIndex
    region: Region | None
    sheets: dict[str, Grid]
    limits: Thresholds
    settings: Settings
    keeps_channels: bool

    def measure(
        self, areas: GeometryArray, cell_ft: float, runner: Runner, log: InputLog
    ) -> AreaMeasurements:
        """Measure some areas. The order in which blocks finish changes nothing."""
        blocks, around = lay_blocks(self.reader.dem_box, cell_ft, areas), self.index.whole
        results, channels = self._run(blocks, runner)
        with ThreadPoolExecutor(1) as beside:
            locations = beside.submit(locate, areas, around, self.reader.frame)
            for result in results:
                log.take(InputLog.from_json(str(result["log"])))
            terrain = _totals(blocks, [r["terrain"] for r in results], parcels.TERRAIN, areas.size)
            unseen = np.flatnonzero(terrain["seen_sqft"] == 0)
            shares = self._shares(blocks, results, areas, unseen)
            cold = self._cold_water(shares, areas)
            not_cold = surely_not_cold(streams_complete=self.settings.streams_complete)
            ways = BlockWays(
                ways=Ways.side_by_side([Ways(r["ways"], r["starts"]["first"]) for r in results]),
                starts=_starts(blocks, results),
                areas=areas,
                unseen=unseen,
                destinations=[
                    deciding_destination(own, answer, not_cold)
                    for own, answer in zip(shares, cold, strict=True)
                ],
            )
            return AreaMeasurements(
                terrain=with_limits_of_the_dem(terrain, areas, cell_ft, around, self.settings),
                wet=_totals(blocks, [r["wet"] for r in results], parcels.WET, areas.size),
                soils=self._soil_pieces(blocks, results),
                cold=cold,
                locations=locations.result(),
                channels=channels,
                ways=ways,
            )

    def _run(self, blocks: list[Block], runner: Runner) -> tuple[list[Arrays], list[Geometry]]:
        """Return each block's tables, in order, and the channels. The sheets are filled in."""
        results: dict[int, Arrays] = {}
        channels: list[Geometry] = []
        tasks = map(self._task, blocks)
        for number, result in runner.run("Measuring blocks", measure_block, tasks, len(blocks)):
            for name in self.sheets.keys() & result.keys():
                part, values = self.sheets[name].part(blocks[number].core), result[name]
                is_known = values != NO_GROUND if name == "destinations" else True
                np.copyto(part.values, values, where=is_known)
            points = result.pop("channels", np.empty(0))
            if self.keeps_channels and points.size:
                channels += list(line_array(points[:, 1:], indices=points[:, 0].astype(int)))
            results[number] = {k: v for k, v in result.items() if k not in self.sheets}
        return [results[number] for number in range(len(blocks))], channels

    def _soil_pieces(self, blocks: list[Block], results: list[Arrays]) -> pd.DataFrame:
        """Join the blocks' pieces of soil, numbered as the study's areas and units are."""
        tables = [np.empty(0, parcels.SOIL)]
        for block, result in zip(blocks, results, strict=True):
            pieces = result["soils"].copy()
            pieces["area"] = block.numbers[pieces["area"]]
            pieces["unit"] = self.index.soil_numbers(self._reach(block))[pieces["unit"]]
            tables.append(pieces)
        return pd.DataFrame(np.concatenate(tables))

    def _shares(
        self, blocks: list[Block], results: list[Arrays], areas: GeometryArray, unseen: IntArray
    ) -> list[list[Share]]:
        """Return each area's ground, by its destination."""
        shares: dict[int, list[Share]] = defaultdict(list)
        for block, result in zip(blocks, results, strict=True):
            numbers = block.numbers.tolist()
            for share in result["cold"].tolist():
                shares[numbers[share[0]]].append(share)
        shares |= self._off_the_dem(areas, unseen)
        return [shares[number] for number in range(areas.size)]

    def _cold_water(self, shares: list[list[Share]], areas: GeometryArray) -> list[ColdWater]:
        receivers = self.region.waters.receivers if self.region else None
        complete = self.settings.streams_complete
        return [
            cold_water_from(own, receivers, sqft, streams_complete=complete)
            for own, sqft in zip(shares, shapely.area(areas).tolist(), strict=True)
        ]

    def _reach(self, block: Block) -> Box:
        """Return a box that holds the block's window, as it is read, and all of its areas."""
        west, south, east, north = shapely.total_bounds(
            [
                shapely.box(*padded(block.window, (block.core[2] - block.core[0]) / 10)),
                *block.shapes,
            ]
        )
        return west, south, east, north

    def _task(self, block: Block) -> BlockTask:
        reader, region, reach = self.reader, self.region, self._reach(block)
        near = self.index.within(reach)
        around = ContextLayers(
            soils=near.soils and [SoilUnit(unit.geometry) for unit in near.soils],
            streams=near.streams,
            cold_reaches=near.cold_reaches,
            drains=near.drains,
            wetlands=near.wetlands,
            floodplain=near.floodplain,
        )
        parts = {name: sheet.part(block.core) for name, sheet in self.sheets.items()}
        return BlockTask(
            dem=reader.dem.within(reader.frame, block.window, InputLog()),
            frame=reader.frame,
            core=block.core,
            near=block.near,
            window=block.window,
            areas=block.shapes,
            around=around,
            waters=region.waters.within(reach) if region else None,
            onward=[destinations.crop(reach) for destinations in region.destinations]
            if region
            else [],
            # Only where a sheet's cells lie matters to a block, not what is on them so far.
            sheets={name: p.holding(np.zeros(p.values.shape, bool)) for name, p in parts.items()},
            limits=self.limits,
            settings=self.settings,
        )

    def _off_the_dem(self, areas: GeometryArray, missed: IntArray) -> dict[int, list[Share]]:
        """Trace the areas that the DEM misses altogether on the regional one."""
        shares: dict[int, list[Share]] = {}
        if self.region:
            destinations = self.region.destinations[-1]
            for share in destination_shares(
                destinations, coverages(destinations.codes, areas[missed])
            ).tolist():
                shares.setdefault(int(missed[share[0]]), []).append(share)
        return shares


def _starts(blocks: list[Block], results: list[Arrays]) -> RecordArray:
    """Join the blocks' starts of ways, numbered as the study's areas are."""
    tables = [np.empty(0, START)]
    for block, result in zip(blocks, results, strict=True):
        starts = result["starts"].copy()
        starts["area"] = block.numbers[starts["area"]]
        tables.append(starts)
    return np.concatenate(tables)


def _totals(
    blocks: list[Block], tables: list[RecordArray], columns: np.dtype[np.void], count: int
) -> pd.DataFrame:
    """Add up each area's pieces, over the blocks that it was cut among. NaN stays NaN."""
    area = np.concatenate([np.empty(0, int), *(block.numbers for block in blocks)])
    pieces = pd.DataFrame(np.concatenate([np.empty(0, columns), *tables]), area)
    return pieces.groupby(level=0).sum(min_count=1).reindex(range(count), fill_value=0.0)
