"""What one message has at hand while it is being answered."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, time
from typing import Any

from daemon.agent.sentences.request import MissingError, Request, Step
from daemon.agent.sentences.wording import Wording
from daemon.kernel.calls import Caller
from daemon.kernel.kernel import Kernel

USER = Caller("chat", trusted=True)


@dataclass(slots=True)
class Turn:
    kernel: Kernel
    wording: Wording
    now: datetime  # in the home's zone
    departure: time
    chargers: list[str]
    distance_unit: str
    calls: list[dict[str, Any]] = field(default_factory=list)
    remarks: list[Step] = field(default_factory=list)  # to be said after the rest

    async def call(self, function: str, **arguments: Any) -> Any:
        result = await self.kernel.call(function, arguments, USER)
        self.calls.append({"function": function, "arguments": arguments})
        return result

    async def status(self, request: Request) -> dict[str, Any]:
        """Of the one charger that the request is about."""
        status: dict[str, Any] = await self.call("car_charger.status", **target_of(request))
        if "chargers" not in status:
            return status
        in_use = [each for each in status["chargers"] if each["plugged"] is not False]
        if len(in_use) != 1:
            raise self.missing("which_charger", names=", ".join(self.chargers))
        request.add([("charger", in_use[0]["charger"])])
        return dict(in_use[0])

    async def goals(self, request: Request) -> list[dict[str, Any]]:
        """Those of the car or charger that the request names, soonest first."""
        goals = (await self.call("car_charger.goals"))["goals"]
        if target := target_of(request):
            car = target.get("car") or (await self.status(request))["car"]
            goals = [
                goal for goal in goals if (goal["car"] == car if goal["car"] else goal["charger"] in target.values())
            ]
        return sorted(goals, key=lambda goal: datetime.fromisoformat(goal["by"]))

    def steps(self, request: Request, function: str, **arguments: Any) -> list[Step]:
        """One call to car_charger for the request's car or charger, or one for each charger."""
        given = {name: iso(value) for name, value in arguments.items() if value is not None}
        targets = [{"charger": name} for name in self.chargers] if request.accept("all") else [target_of(request)]
        return [Step(f"car_charger.{function}", given | target) for target in targets]

    def say(self, key: str, **fields: Any) -> list[Step]:
        return [Step(None, note=self.wording.say(key, self.now, **fields))]

    def missing(self, key: str, **fields: Any) -> MissingError:
        return MissingError(self.wording.say(key, self.now, **fields))


def target_of(request: Request) -> dict[str, str]:
    return {name: request.take(name) for name in ("charger", "car") if request.has(name)}


def owner_of(goal: Mapping[str, Any]) -> dict[str, str]:
    return {"car": goal["car"]} if goal["car"] else {"charger": goal["charger"]}


def iso(value: Any) -> Any:
    """By way of the timestamp, so that a time which the clocks skip moves forward."""
    if isinstance(value, datetime):
        return datetime.fromtimestamp(value.timestamp(), value.tzinfo).isoformat(timespec="minutes")
    return value
