"""The request that `nightwatt plan` reads from a JSON file."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, ConfigDict, Field, PlainValidator, ValidationError, model_validator

from daemon.domain.errors import NightwattError
from daemon.domain.files import read_user_file
from daemon.domain.prices import MAX_PRICE, Slot
from daemon.domain.section import Section
from daemon.domain.validation import describe_invalid
from daemon.planning.model import DEFAULT_MARGIN_MIN, CarRequest, Need, PlanRequest
from daemon.tariffs.stamps import parse_stamps
from daemon.tariffs.wire import Number, as_utc, excerpt, load_json

MAX_FILE_MIB = 8
MAX_CARS = 200
MAX_PRICES = 40_000
MAX_SLOTS = 3000  # before the last deadline
MAX_CAR_SLOTS = 100_000  # the slots before each car's deadline, added up
MAX_HORIZON = timedelta(days=31)


def _moment(value: object) -> datetime:
    try:
        moment = parse_stamps([value], day_first=None)[0] if isinstance(value, str) else None
    except ValueError:
        moment = None
    if moment is None:
        raise ValueError(f"{excerpt(value)!r} is not a date and time; write it like 2027-01-31T07:00+01:00")
    as_utc(moment)
    return moment


_Moment = Annotated[datetime, PlainValidator(_moment)]
_Power = Annotated[Number, Field(ge=0, le=100_000)]


class _Object(Section):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, value: Any) -> Any:
        return {key: item for key, item in value.items() if item is not None} if isinstance(value, dict) else value


class _Price(_Object):
    model_config = ConfigDict(extra="ignore")  # so that the output of `nightwatt prices` fits as it is

    start: _Moment
    end: _Moment
    price: Annotated[Number, Field(ge=-MAX_PRICE, le=MAX_PRICE)]


class _Car(_Object):
    name: str = Field(min_length=1, max_length=200)
    energy_kwh: Annotated[Number, Field(ge=0, le=10_000)]
    by: _Moment
    max_kw: Annotated[Number, Field(gt=0, le=2000)]
    min_kw: _Power = 0
    priority: int = Field(default=0, ge=-100, le=100)
    max_price: Number | None = None
    charging: bool = False

    @model_validator(mode="after")
    def _powers_are_in_order(self) -> Self:
        if self.min_kw > self.max_kw:
            raise ValueError("min_kw is above max_kw")
        return self


def _at_most(limit: int) -> BeforeValidator:
    def check(items: object) -> object:
        if isinstance(items, list) and len(items) > limit:
            raise ValueError(f"there are more than the limit of {limit:,}")
        return items

    return BeforeValidator(check)


class _Request(_Object):
    now: _Moment
    prices: Annotated[list[_Price], _at_most(MAX_PRICES), Field(min_length=1)]
    cars: Annotated[list[_Car], _at_most(MAX_CARS)]
    grid_limit_kw: _Power | None = None
    house_kw: _Power = 0
    start_cost: Annotated[Number, Field(ge=0)] | None = None
    margin_min: Annotated[Number, Field(ge=0, le=1440)] = DEFAULT_MARGIN_MIN


@dataclass(frozen=True, slots=True)
class RequestFile:
    request: PlanRequest
    zone: tzinfo  # in which its author thinks


def read_request(path: Path, home_zone: Callable[[], tzinfo]) -> RequestFile:
    """`home_zone` is asked only if some time has no offset."""
    document = load_json(read_user_file(path, max_mib=MAX_FILE_MIB), str(path))
    if not isinstance(document, dict):
        raise NightwattError(f"{path} must hold one JSON object, with the keys now, prices and cars.")
    try:
        given = _Request.model_validate(document)
        moments = [given.now, *(car.by for car in given.cars), *(at for p in given.prices for at in (p.start, p.end))]
        zone = given.now.tzinfo if given.now.tzinfo and all(moment.tzinfo for moment in moments) else home_zone()
        request = _request(given, lambda moment: moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC))
        _check(request)
    except ValidationError as error:
        raise NightwattError(f"{path}: {describe_invalid(error, _Request)}.") from None
    except ValueError as error:
        raise NightwattError(f"{path}: {error}.") from None
    return RequestFile(request, zone)


def _request(given: _Request, instant: Callable[[datetime], datetime]) -> PlanRequest:
    slots = {Slot(instant(price.start), instant(price.end), price.price) for price in given.prices}
    cars = [
        CarRequest(
            car.name,
            car.max_kw,
            (Need(instant(car.by), car.energy_kwh),),
            min_kw=car.min_kw,
            priority=car.priority,
            max_price=car.max_price,
            charging=car.charging,
        )
        for car in given.cars
    ]
    return PlanRequest(
        instant(given.now),
        sorted(slots, key=lambda slot: slot.start),
        cars,
        grid_limit_kw=given.grid_limit_kw,
        house_kw=given.house_kw,
        start_cost=given.start_cost,
        margin_min=given.margin_min,
    )


def _check(request: PlanRequest) -> None:
    for slot in request.prices:
        if slot.end <= slot.start:
            raise ValueError(f"the price from {slot.start.isoformat()} does not end after it starts")
    for earlier, later in pairwise(request.prices):
        if later.start < earlier.end:
            raise ValueError(f"two prices overlap at {later.start.isoformat()}")
    for name, count in Counter(car.name for car in request.cars).items():
        if count > 1:
            raise ValueError(f"{count} cars are called {excerpt(name)!r}")
    deadlines = [car.needs[0].by for car in request.cars]
    if max(deadlines, default=request.now) - request.now > MAX_HORIZON:
        raise ValueError(f"a deadline is more than the limit of {MAX_HORIZON.days} days after now")
    ahead = [slot.start for slot in request.prices if slot.end > request.now]
    counts = [bisect_left(ahead, by) for by in deadlines]
    if max(counts, default=0) > MAX_SLOTS:
        raise ValueError(f"more than the limit of {MAX_SLOTS:,} prices lie before a deadline; use longer slots")
    if sum(counts) > MAX_CAR_SLOTS:
        raise ValueError(f"cars times price slots is above the limit of {MAX_CAR_SLOTS:,}; use longer slots")
