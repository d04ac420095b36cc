"""What a trip asks of the battery. This is plain arithmetic and needs no model."""

import math
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Annotated

from pydantic import Field

from daemon.api import Call, CarView, GoalView, Host, Moment, NightwattError, Outcome, Section, function

Distance = Annotated[float, Field(gt=0, le=10_000)]
Reserve = Annotated[float, Field(ge=5, le=50)]
Extra = Annotated[float, Field(ge=0, le=100), "More consumption, for cold, speed or load"]
UNKNOWN_CAR_KWH_PER_100KM = 20
UNKNOWN_CAR_MOST_KWH = 100


class TripSettings(Section):
    reserve_percent: Reserve = 10
    """What should be left in the battery on arrival, and at each stop."""
    stop_percent: Annotated[float, Field(ge=60, le=100)] = 80
    """How far to charge at a stop on the way."""


@dataclass(frozen=True, slots=True)
class Stop:
    after_km: int
    energy_kwh: float


@dataclass(frozen=True, slots=True)
class Trip:
    total_km: float
    leaving: datetime | None
    energy_kwh: float
    message: str
    car: str | None = None
    battery_percent: float | None = None
    suffices: bool | None = None  # the present level covers the trip and the reserve
    goal_percent: int | None = None
    arrival_percent: int | None = None
    stops: tuple[Stop, ...] = ()
    outcome: Outcome | None = None  # of setting the goal; None where none was set


class Trips:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._settings = host.settings(TripSettings)

    @function
    async def estimate(
        self,
        distance_km: Distance,
        leaving: Moment | None = None,
        round_trip: bool = False,
        car: str | None = None,
        reserve_percent: Reserve | None = None,
        extra_percent: Extra = 0,
    ) -> Trip:
        """Say whether the battery suffices for a trip. Sets nothing."""
        departure = self._host.moment(leaving)
        if departure and departure <= self._host.clock.now():
            raise NightwattError(f"{self._host.speak(departure)} has already passed.", code="invalid_arguments")
        total_km = distance_km * (2 if round_trip else 1)
        if (vehicle := self._car(car)) is None:
            energy_kwh = math.ceil(total_km * UNKNOWN_CAR_KWH_PER_100KM * (100 + extra_percent) / 10_000)
            message = (
                f"{total_km:.0f} km takes about {energy_kwh} kWh in a typical car. "
                "No car is configured, so I cannot tell whether that fits its battery."
            )
            return Trip(total_km, departure, energy_kwh, message)
        kwh_per_km = vehicle.kwh_per_100km * (100 + extra_percent) / 10_000
        return self._trip(vehicle, total_km, departure, kwh_per_km, reserve_percent or self._settings.reserve_percent)

    @function(acts=True)
    async def plan(
        self,
        call: Call,
        distance_km: Distance,
        leaving: Moment | None = None,
        round_trip: bool = False,
        car: str | None = None,
        reserve_percent: Reserve | None = None,
        extra_percent: Extra = 0,
    ) -> Trip:
        """Set the goal for a trip, and name any stops on the way."""
        trip = await self.estimate(distance_km, leaving, round_trip, car, reserve_percent, extra_percent)
        charging = self._host.charging
        owner = charging.owner_for(None, trip.car)
        energy_kwh = None if trip.car else min(trip.energy_kwh, UNKNOWN_CAR_MOST_KWH)
        change = charging.edits.set_goal(owner, trip.goal_percent, energy_kwh, trip.leaving, None, None)
        if change.goal and (higher := self._higher_goal(trip, change.goal[2], energy_kwh)):
            return replace(trip, message=f"{trip.message} A higher goal stays as it is: {higher.message}")
        outcome = await charging.apply(change, call)
        return replace(trip, outcome=outcome, message=f"{trip.message} {outcome.message}")

    def _higher_goal(self, trip: Trip, by: datetime, energy_kwh: float | None) -> GoalView | None:
        """A new goal replaces a one-off goal for the same time, which may have been set for another reason."""
        for goal in self._host.charging.goals():
            there, needed = (goal.percent, trip.goal_percent) if trip.car else (goal.energy_kwh, energy_kwh)
            if (goal.car, goal.by, goal.repeat) == (trip.car, by, None) and (there or 0) > (needed or 0):
                return goal
        return None

    def _car(self, name: str | None) -> CarView | None:
        cars = self._host.charging.cars()
        matching = [car for car in cars if name is None or car.car.casefold() == name.strip().casefold()]
        if len(matching) == 1 or not (cars or name):
            return next(iter(matching), None)
        question = f"Which car: {' or '.join(car.car for car in cars)}?" if cars else "No car is configured."
        raise NightwattError(question, code="invalid_arguments")

    def _trip(self, car: CarView, total_km: float, leaving: datetime | None, kwh_per_km: float, reserve: float) -> Trip:
        percent_per_km = kwh_per_km / car.capacity_kwh * 100
        needed = round(total_km * percent_per_km + reserve, 6)
        fullest = car.limit_percent or 100
        if fullest < reserve + 10:
            raise NightwattError(f"The car's own limit of {fullest:g} % leaves no range. Raise it in the car.")
        goal = min(math.ceil(needed), math.floor(fullest))
        per_stop = min(self._settings.stop_percent, fullest) - reserve
        stops, bought = [], 0.0
        while (short := needed - goal - bought) > 1e-6:
            after_km = math.floor(round((goal + bought - reserve) / percent_per_km, 6))
            stops.append(Stop(after_km, math.ceil(round(min(short, per_stop) * car.capacity_kwh / 100, 6))))
            bought += min(short, per_stop)
        level = car.battery_percent
        trip = Trip(
            total_km,
            leaving,
            round(total_km * kwh_per_km, 1),
            message="",
            car=car.car,
            battery_percent=level,
            suffices=None if level is None and not stops else (level or 0) >= needed,
            goal_percent=goal,
            arrival_percent=round(goal + bought - needed + reserve),
            stops=tuple(stops),
        )
        return replace(trip, message=_describe(trip, fullest))


def _describe(trip: Trip, fullest: float) -> str:
    sentences = [f"{trip.total_km:.0f} km takes about {trip.energy_kwh:.0f} kWh."]
    if trip.stops:
        first, *others = trip.stops
        more = f", and {len(others)} more time{'s' * (len(others) > 1)} after that" if others else ""
        sentences.append(
            f"One charge is not enough: leave with {trip.goal_percent} %, "
            f"and stop for {first.energy_kwh:g} kWh within {first.after_km} km{more}."
        )
        if fullest < 100:
            sentences.append(f"The car's own limit is {fullest:g} %; raise it to get further.")
    else:
        sentences.append(f"Leave with {trip.goal_percent} % to arrive with {trip.arrival_percent} %.")
        if trip.battery_percent is not None:
            verdict = "enough" if trip.suffices else "not enough"
            sentences.append(f"The present {trip.battery_percent:.0f} % is {verdict}.")
    return " ".join(sentences)


def create(host: Host) -> Trips:
    return Trips(host)
