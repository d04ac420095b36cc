"""Charging the cars. `charger` and `car` may be left out where there is only one."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from daemon.api import (
    Amount,
    Call,
    CarView,
    ChargerStatus,
    Days,
    Explanation,
    GoalView,
    History,
    Host,
    Mode,
    Moment,
    Outcome,
    Percent,
    PlanView,
    function,
)

Energy = Annotated[float, Field(gt=0, le=500)]
LimitName = Literal["min_percent", "fill_percent", "max_price", "fill_below_price", "off_peak_only"]


@dataclass(frozen=True, slots=True)
class Overview:
    chargers: tuple[ChargerStatus, ...]
    message: str


@dataclass(frozen=True, slots=True)
class Goals:
    goals: tuple[GoalView, ...]
    message: str


class CarCharger:
    def __init__(self, host: Host) -> None:
        self._charging = host.charging
        self._moment = host.moment

    @function
    async def status(self, charger: str | None = None, car: str | None = None) -> ChargerStatus | Overview:
        """What the charger is doing and why, with the battery level."""
        if charger or car or len(self._charging.charger_names) == 1:
            return self._charging.status(self._charging.charger_for(charger, car))
        statuses = tuple(map(self._charging.status, self._charging.charger_names))
        return Overview(statuses, " ".join(f"{status.charger}: {status.message}" for status in statuses))

    @function(acts=True)
    async def start(
        self,
        call: Call,
        only_if_off_peak: Annotated[bool, "Do nothing at peak, and end with the off-peak period"] = False,
        until: Moment | None = None,
        percent: Percent | None = None,
        energy_kwh: Energy | None = None,
        charger: str | None = None,
        car: str | None = None,
    ) -> Outcome:
        """Charge now, whatever the price."""
        name = self._charging.charger_for(charger, car)
        change = self._charging.edits.start(name, only_if_off_peak, self._moment(until), percent, energy_kwh)
        return await self._charging.apply(change, call)

    @function(acts=True)
    async def stop(
        self,
        call: Call,
        until: Moment | None = None,
        at_percent: Annotated[Percent | None, "Stop only once the battery has reached this"] = None,
        charger: str | None = None,
        car: str | None = None,
    ) -> Outcome:
        """Stop charging, by default until the next departure."""
        name = self._charging.charger_for(charger, car)
        return await self._charging.apply(self._charging.edits.stop(name, self._moment(until), at_percent), call)

    @function(acts=True)
    async def resume(self, call: Call, charger: str | None = None, car: str | None = None) -> Outcome:
        """End a start, stop or suspension, and charge automatically again."""
        return await self._charging.apply(self._charging.edits.resume(self._charging.charger_for(charger, car)), call)

    @function(acts=True)
    async def set_mode(self, call: Call, mode: Mode, charger: str | None = None, car: str | None = None) -> Outcome:
        """off never charges, now always does, smart takes the cheapest hours, solar takes the surplus."""
        name = self._charging.charger_for(charger, car)
        return await self._charging.apply(self._charging.edits.set_mode(name, mode), call)

    @function(acts=True)
    async def set_goal(
        self,
        call: Call,
        percent: Percent | None = None,
        energy_kwh: Energy | None = None,
        by: Annotated[Moment | None, "HH:MM or ISO 8601; defaults to the usual departure"] = None,
        repeat: Annotated[Days | None, "Such as mon-fri or daily"] = None,
        replaces: Annotated[int | None, "The id of a goal that this one corrects"] = None,
        charger: str | None = None,
        car: str | None = None,
    ) -> Outcome:
        """Have the car ready by a time, at the lowest cost. Give percent or energy_kwh."""
        owner = self._charging.owner_for(charger, car)
        change = self._charging.edits.set_goal(owner, percent, energy_kwh, self._moment(by), repeat, replaces)
        return await self._charging.apply(change, call)

    @function
    async def goals(self) -> Goals:
        """List the goals."""
        goals = self._charging.goals()
        return Goals(goals, " ".join(goal.message for goal in goals) or "There are no goals.")

    @function(acts=True)
    async def clear_goal(
        self,
        call: Call,
        id: Annotated[int | None, "Leave out to clear all of the car's goals"] = None,
        charger: str | None = None,
        car: str | None = None,
    ) -> Outcome:
        """Delete a goal."""
        owner = None if id is not None else self._charging.owner_for(charger, car)
        return await self._charging.apply(self._charging.edits.clear_goal(owner, id), call)

    @function(acts=True)
    async def skip_goal(
        self,
        call: Call,
        id: Annotated[int | None, "Defaults to the next one due"] = None,
        charger: str | None = None,
        car: str | None = None,
    ) -> Outcome:
        """Skip a goal once."""
        owner = None if id is not None else self._charging.owner_for(charger, car)
        return await self._charging.apply(self._charging.edits.skip_goal(owner, id), call)

    @function(acts=True)
    async def skip_tonight(self, call: Call, charger: str | None = None, car: str | None = None) -> Outcome:
        """Don't charge before the next departure, and skip the goals due by then."""
        name = self._charging.charger_for(charger, car)
        return await self._charging.apply(self._charging.edits.skip_tonight(name), call)

    @function(acts=True)
    async def suspend(self, call: Call, until: Moment, charger: str | None = None, car: str | None = None) -> Outcome:
        """Suspend goals and reminders while the driver is away."""
        owner = self._charging.owner_for(charger, car) if charger or car else None
        return await self._charging.apply(self._charging.edits.suspend(owner, self._moment(until)), call)

    @function(acts=True)
    async def set_battery(
        self, call: Call, percent: Percent, charger: str | None = None, car: str | None = None
    ) -> Outcome:
        """Record the battery's present level, as the driver reports it."""
        owner = self._charging.owner_for(charger, car)
        return await self._charging.apply(self._charging.edits.set_battery(owner, percent), call)

    @function(acts=True)
    async def set_car(
        self, call: Call, car: Annotated[str, "A car's name, or guest"], charger: str | None = None
    ) -> Outcome:
        """Say which car is on a charger."""
        name = self._charging.charger_for(charger, None)
        return await self._charging.apply(self._charging.edits.set_car(name, car), call)

    @function(acts=True)
    async def set_limits(
        self,
        call: Call,
        min_percent: Annotated[Percent | None, "Below this, charge at once"] = None,
        fill_percent: Annotated[Percent | None, "Fill to this when it is cheap"] = None,
        max_price: Annotated[Amount | None, "Never pay more per kWh"] = None,
        fill_below_price: Annotated[Amount | None, "What counts as cheap; learned by default"] = None,
        off_peak_only: bool | None = None,
        until: Annotated[Moment | None, "Makes the change temporary"] = None,
        clear: Annotated[tuple[LimitName, ...], "Limits to remove"] = (),
        charger: str | None = None,
        car: str | None = None,
    ) -> Outcome:
        """Change the limits that are given, and keep the others."""
        given: dict[str, float | None] = {
            "min_percent": min_percent,
            "fill_percent": fill_percent,
            "max_price": max_price,
            "fill_below_price": fill_below_price,
            "off_peak_only": off_peak_only,
        }
        # An explicit null removes a limit too.
        limits = {name: value for name, value in given.items() if name in call.arguments} | dict.fromkeys(clear)
        owner = self._charging.owner_for(charger, car)
        return await self._charging.apply(self._charging.edits.set_limits(owner, limits, self._moment(until)), call)

    @function
    async def plan(self, charger: str | None = None, car: str | None = None) -> PlanView:
        """When the car will charge, and what it will cost."""
        await self._charging.settled()
        return self._charging.plan(self._charging.charger_for(charger, car))

    @function
    async def explain(self, charger: str | None = None, car: str | None = None) -> Explanation:
        """Why the car is or is not charging, with the latest decisions."""
        return await self._charging.explain(self._charging.charger_for(charger, car))

    @function
    async def history(
        self,
        start: Annotated[Moment | None, "ISO 8601"] = None,
        end: Annotated[Moment | None, "ISO 8601, excluded"] = None,
        days: Annotated[int, Field(ge=1, le=36_500), "Without a start, this many days before the end"] = 30,
        limit: Annotated[int, Field(ge=0, le=1000), "How many charges to list; the totals cover all"] = 20,
        charger: str | None = None,
        car: str | None = None,
    ) -> History:
        """Past charges, with their total energy, cost and saving."""
        return await self._charging.history(self._moment(start), self._moment(end), charger, car, limit, days)

    @function
    async def cars(self) -> tuple[CarView, ...]:
        """The cars, with battery size, level and consumption."""
        return self._charging.cars()

    @function(acts=True, user_only=True)
    async def release(self) -> Outcome:
        """Hand every charger back to its own logic, until resume or a restart."""
        return self._charging.release()


def create(host: Host) -> CarCharger:
    return CarCharger(host)
