"""Hydrographs and pond stages."""

from typing import Any

import numpy as np

from siteanalysis.core.grid import FloatArray
from siteanalysis.render.paper.canvas import Paper, width_in
from siteanalysis.render.paper.chart import Chart, Span
from siteanalysis.schema.package import Flows

_LINES: list[dict[str, Any]] = [
    {"edgecolor": "0.45", "linewidth": 1.2, "linestyle": (0, (3.7, 1.6))},
    {"edgecolor": "#9C3A00", "linewidth": 1.2, "linestyle": (0, (1, 1.6))},
    {"edgecolor": "#004C8C", "linewidth": 1.2},
]
_TOP: dict[str, Any] = {"linewidth": 0.7, "linestyle": (0, (6.4, 1.6, 1, 1.6))}
_MOST_POINTS = 400
_WIDTH_IN, _HEIGHT_IN, _LEFT_IN, _GAP_IN = 6.8, 1.9, 0.62, 0.24


def _panels(
    step_h: float,
    panels: dict[str, dict[str, FloatArray]],
    unit: str,
    span_h: Span,
    top: float | None = None,
) -> Paper:
    paper, pitch_in = Paper(_WIDTH_IN, _HEIGHT_IN), (_WIDTH_IN - _LEFT_IN + 0.12) / len(panels)
    every = np.concatenate([values for series in panels.values() for values in series.values()])
    low, high = (0.0 if top is None else every.min()), max(every.max(), top or 0.01)
    room = 0.05 * max(high - low, 0.01)
    span = (low if top is None else low - room), high + room
    styles: dict[str, dict[str, Any]] = {}
    for number, (name, series) in enumerate(panels.items()):
        left = _LEFT_IN + number * pitch_in
        right = left + pitch_in - _GAP_IN
        chart = Chart(paper, (left, 0.55, right, _HEIGHT_IN - 0.2), span_h, span)
        chart.axes("Hours", None if number else unit)
        paper.write((left + right) / 2, _HEIGHT_IN - 0.04, name, 8, ha="center")
        styles = dict(zip(series, _LINES[-len(series) :], strict=True))
        for label, values in series.items():
            shown = np.arange(int(span_h[0] / step_h), min(int(span_h[1] / step_h), values.size))
            shown = np.union1d(shown[:: shown.size // _MOST_POINTS + 1], [values.argmax()])
            chart.plot(shown * step_h, values[shown], **styles[label])
        if top is not None:
            styles["Top"] = _TOP
            chart.plot(span_h, top, **_TOP)
    x = _LEFT_IN
    for label, style in styles.items():
        paper.line((x, 0.1), (x + 0.3, 0.1), **style)
        paper.write(x + 0.36, 0.1, label, 7, va="center")
        x += width_in(label, 7) + 0.6
    return paper


def _span_h(flows: Flows, series: list[FloatArray], after_h: float) -> tuple[float, float]:
    peaks_h = [float(values.argmax() * flows.step_h) for values in series if values.any()] or [12]
    return max(round(min(peaks_h)) - 1.5, 0), min(
        round(max(peaks_h)), round(min(peaks_h)) + 12
    ) + after_h


def outlet_plot(flows: Flows, outlet: str) -> Paper:
    """Return the flow at an outlet in each storm."""
    panels = {}
    for years, storm in flows.storms.items():
        found = {"Existing": storm.pre, "Developed": storm.post} | (
            {"With detention": storm.detained} if storm.ponds else {}
        )
        none = 0 * next(iter(storm.subareas.values()))
        panels[f"{years}-year"] = {label: flow.get(outlet, none) for label, flow in found.items()}
    return _panels(
        flows.step_h, panels, "cfs", _span_h(flows, [*[*panels.values()][-1].values()], 2.5)
    )


def pond_plot(flows: Flows, pond: str, top_ft: float) -> Paper:
    """Return a pond's flows, and its stage, in each storm."""
    routed = {f"{years}-year": storm.ponds[pond] for years, storm in flows.storms.items()}
    passing = {name: {"Inflow": flow[0], "Outflow": flow[1]} for name, flow in routed.items()}
    stages = {name: {"Water level": flow[2]} for name, flow in routed.items()}
    span_h = _span_h(flows, [*[*passing.values()][-1].values()], 2.5)
    paper = Paper(_WIDTH_IN, 2 * _HEIGHT_IN + _GAP_IN / 2)
    paper.paste(_panels(flows.step_h, passing, "cfs", span_h), 0, _HEIGHT_IN + _GAP_IN / 2)
    paper.paste(_panels(flows.step_h, stages, "Stage, ft", (0, 48), top_ft), 0, 0)
    return paper
