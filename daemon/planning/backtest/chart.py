"""Each policy's cost over time, as an SVG image."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import accumulate, cycle
from math import ceil, floor, log10
from xml.etree.ElementTree import Element, SubElement, tostring
from zoneinfo import ZoneInfo

from daemon.planning.backtest.replay import Outcome
from daemon.tariffs.wire import excerpt

WIDTH, HEIGHT = 880, 440
LEFT, RIGHT, TOP, BOTTOM = 70, 620, 50, 400
COLOURS = ("#0072b2", "#d55e00", "#e69f00", "#cc79a7", "#009e73", "#56b4e9", "#555555")
STEPS = 400
DATE_MARKS = 5


def cost_chart(outcomes: Mapping[str, Outcome], start: datetime, end: datetime, zone: ZoneInfo, title: str) -> str:
    curves = {name: _running_cost(outcome, start, end) for name, outcome in outcomes.items()}
    marks = _round_marks([cost for curve in curves.values() for cost in curve])

    def y_of(cost: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * (cost - marks[0]) / (marks[-1] - marks[0]), 1)

    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {WIDTH} {HEIGHT}", role="img")
    svg.attrib |= {"font-family": "sans-serif", "font-size": "13"}
    _add(svg, "title", title)
    _add(svg, "rect", width=WIDTH, height=HEIGHT, fill="white")
    _add(svg, "text", title, x=LEFT, y=28, font_size=16)
    for cost in marks:
        _add(svg, "line", x1=LEFT, x2=RIGHT, y1=y_of(cost), y2=y_of(cost), stroke="#ddd")
        _add(svg, "text", f"{cost:g}", x=LEFT - 8, y=y_of(cost) + 4, text_anchor="end")
    for share in (mark / (DATE_MARKS - 1) for mark in range(DATE_MARKS)):
        day = (start + (end - start) * share).astimezone(zone)
        _add(svg, "text", f"{day:%Y-%m-%d}", x=LEFT + (RIGHT - LEFT) * share, y=BOTTOM + 22, text_anchor="middle")
    colours = dict(zip(curves, cycle(COLOURS)))
    for place, name in enumerate(sorted(curves, key=lambda name: -curves[name][-1])):
        points = (f"{LEFT + (RIGHT - LEFT) * step / STEPS:.1f},{y_of(cost)}" for step, cost in enumerate(curves[name]))
        _add(svg, "polyline", points=" ".join(points), fill="none", stroke=colours[name], stroke_width=2)
        _add(svg, "rect", x=RIGHT + 16, y=TOP + 22 * place, width=12, height=12, fill=colours[name])
        _add(svg, "text", f"{excerpt(name)[:24]}: {curves[name][-1]:.2f}", x=RIGHT + 34, y=TOP + 22 * place + 11)
    return tostring(svg, encoding="unicode") + "\n"


def _add(parent: Element, tag: str, text: str | None = None, **attributes: object) -> None:
    SubElement(parent, tag, {key.replace("_", "-"): str(value) for key, value in attributes.items()}).text = text


def _running_cost(outcome: Outcome, start: datetime, end: datetime) -> list[float]:
    """The last point includes what is still owed."""
    spent = [0.0] * (STEPS + 1)
    for purchase in outcome.purchases:
        spent[min(STEPS, int(STEPS * (purchase.start - start) / (end - start)) + 1)] += purchase.kwh * purchase.price
    return [*accumulate(spent[:-1]), outcome.cost]


def _round_marks(values: Sequence[float]) -> list[float]:
    low, high = min(values), max(*values, min(values) + 0.01)
    magnitude = 10.0 ** floor(log10((high - low) / 5))
    step = next(factor * magnitude for factor in (1, 2, 5, 10) if (high - low) / (factor * magnitude) <= 6)
    return [round(index * step, 10) for index in range(floor(low / step), ceil(high / step) + 1)]
