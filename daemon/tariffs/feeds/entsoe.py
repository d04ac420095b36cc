"""The ENTSO-E Transparency Platform: XML series that may repeat, overlap and leave points out."""

import re
from collections.abc import Iterator
from datetime import timedelta
from http import HTTPStatus
from typing import Annotated
lazy from xml.etree.ElementTree import Element

from pydantic import Field
lazy from defusedxml.ElementTree import ParseError, fromstring

from daemon.domain.errors import NightwattError
from daemon.domain.prices import Price
from daemon.tariffs.feeds.query import Feed, Query, reveal
from daemon.tariffs.reading import PriceList, Quote, Reading, price_list
from daemon.tariffs.series import overlay
from daemon.tariffs.table import MAX_ROWS
from daemon.tariffs.wire import Instant, Number, Wire, excerpt, validate

EIC_CODES = {
    "AT": "10YAT-APG------L", "BE": "10YBE----------2", "DE-LU": "10Y1001A1001A82H", "DE": "10Y1001A1001A82H",
    "DK1": "10YDK-1--------W", "ES": "10YES-REE------0", "FR": "10YFR-RTE------C", "NL": "10YNL----------L",
    "NO1": "10YNO-1--------2", "NO2": "10YNO-2--------T", "SE3": "10Y1001A1001A46L",
}  # fmt: skip
_SERIES_PER_PAGE = 100
_MAX_PAGES = 10


class _Period(Wire):
    start: Instant
    end: Instant
    resolution: timedelta = Field(ge=timedelta(minutes=1), le=timedelta(days=1))
    points: dict[Annotated[int, Field(ge=1)], Number]
    repeats: bool  # a point that is left out has the price of the one before

    def prices(self) -> Iterator[Price]:
        value = None
        for index in range((self.end - self.start) // self.resolution):
            value = self.points.get(index + 1, value if self.repeats else None)
            if value is not None:
                start = self.start + self.resolution * index
                yield Price(start, start + self.resolution, value)


def parse(text: str, reading: Reading) -> PriceList:
    return _prices(_series(text, reading.source), reading)


def _text(element: Element, name: str) -> str:
    return (element.findtext(f".//{{*}}{name}") or "").strip()


def _series(text: str, source: str) -> list[Element]:
    try:
        root = fromstring(text, forbid_dtd=True)
    except ParseError, ValueError:
        raise NightwattError(f"{source} is not a valid ENTSO-E document.") from None
    if root.tag.endswith("Acknowledgement_MarketDocument"):
        if (reason := _text(root, "text")).startswith("No matching data"):
            return []
        raise NightwattError(f"{source} holds an error in place of prices: {excerpt(reason)}.")
    if not root.tag.endswith("Publication_MarketDocument"):
        raise NightwattError(f"{source} is not an ENTSO-E price document.")
    return [each for each in root.iterfind("{*}TimeSeries") if _text(each, "contract_MarketAgreement.type") != "A07"]


def _periods(series: Element, source: str) -> Iterator[_Period]:
    for period in series.iterfind("{*}Period"):
        fields = {name: _text(period, name) for name in ("start", "end", "resolution")}
        points = {_text(point, "position"): _text(point, "price.amount") for point in period.iterfind("{*}Point")}
        yield validate(_Period, {**fields, "points": points, "repeats": _text(series, "curveType") != "A01"}, source)


def _prices(series: list[Element], reading: Reading) -> PriceList:
    # Sequence 2 is another auction, with other prices. It appears earlier in the day, and must not stand in.
    series = [s for s in series if _text(s, "classificationSequence_AttributeInstanceComponent.position") in ("", "1")]
    if not series:
        return PriceList([])
    names = {code: name for name, code in reversed(EIC_CODES.items())}
    wanted = EIC_CODES.get((reading.area or "").upper(), reading.area)
    codes = {_text(each, "in_Domain.mRID") for each in series}
    if wanted not in codes:
        by_name = {names.get(code, code): code for code in sorted(codes)}
        wanted = by_name[reading.choose_area(by_name)]
    series = [each for each in series if _text(each, "in_Domain.mRID") == wanted]
    unit = reading.stated_unit(
        {f"{_text(s, 'currency_Unit.name')}/{_text(s, 'price_Measure_Unit.name')}" for s in series}
    )
    periods = [period for each in series for period in _periods(each, reading.source)]
    if sum(abs(period.end - period.start) // period.resolution for period in periods) > MAX_ROWS:
        raise NightwattError(f"{reading.source} has more than the limit of {MAX_ROWS:,} prices.", code="too_large")
    prices: list[Price] = []
    for period in sorted(periods, key=lambda period: (-period.resolution, period.start)):  # the finer one wins
        overlay(prices, period.prices())
    return price_list((Quote(*price) for price in prices), unit, reading)


async def _fetch(query: Query) -> PriceList:
    code = EIC_CODES.get(query.area.upper(), query.area)
    if not re.fullmatch(r"\d\d[A-Z][-A-Z\d]{13}", code):
        raise NightwattError(f"For ENTSO-E, area is an EIC code of 16 characters, or one of {', '.join(EIC_CODES)}.")
    params = {
        "documentType": "A44",
        "in_Domain": code,
        "out_Domain": code,
        "contract_MarketAgreement.type": "A01",
        "periodStart": f"{query.start:%Y%m%d%H}00",
        "periodEnd": f"{query.end + timedelta(minutes=59):%Y%m%d%H}00",
    }
    series: list[Element] = []
    for page in range(_MAX_PAGES):
        offset = {"offset": str(page * _SERIES_PER_PAGE)} if page else {}
        headers = {"SECURITY_TOKEN": reveal(query.config.token)}
        reply = await query.ask("https://web-api.tp.entsoe.eu", "/api", params | offset, headers=headers)
        if reply.status != HTTPStatus.BAD_REQUEST or "Acknowledgement_MarketDocument" not in reply.text:
            reply.require_success()
        series += (found := _series(reply.text.strip(), reply.source))
        if len(found) < _SERIES_PER_PAGE:
            break
    return _prices(series, query.reading)


FEED = Feed("ENTSO-E", _fetch)
