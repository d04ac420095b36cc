"""Says what a call returned, or would do. English has the result's own message; other languages use its fields."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime, time
from typing import Any

from daemon.agent.sentences.request import Step
from daemon.agent.sentences.wording import Wording
from daemon.domain.money import speak_money

Result = Mapping[str, Any]
_MESSAGE_LANGUAGE = "en"
_PRICES = ("price", "cost", "max_price", "fill_below_price", "saving", "low", "high")
_TIMES = ("until", "by", "leaving", "start", "end", "next_start", "now", "plug_in")


class Teller:
    def __init__(self, wording: Wording, now: datetime, currency: str) -> None:
        self._wording, self._now, self._currency = wording, now, currency

    def offer(self, step: Step) -> str:
        return self._say(f"offer_{_short(step)}", details=self._details(step.arguments))

    def tell(self, step: Step, result: Any) -> str:
        if step.function == "car_charger.status" and "chargers" in result:
            return " ".join(f"{each['charger']}: {self.tell(step, each)}" for each in result["chargers"])
        topic = step.view or _short(step)
        in_both_languages: dict[str, Callable[[Any], Iterator[str]]] = {
            "battery": self._battery,
            "limits": self._limits,
            "stay": self._stay,
            "prices": self._prices,
            "last_charge": self._last_charge,
        }
        if topic in in_both_languages:
            return " ".join(in_both_languages[topic](result))
        outcome = (topic == "trip" and result["outcome"]) or result
        if self._wording.language == _MESSAGE_LANGUAGE:
            text = str(result["message"])
        else:
            text = " ".join(self._translated(step, result))
        if warnings := " ".join(each for each in outcome.get("warnings", ()) if each not in text):
            return f"{text} {self._say('warning', text=warnings)}"
        return text

    def leaves_out_obstacles(self, step: Step) -> bool:
        """Why an order cannot take effect yet is in its message alone, so other languages ask the status."""
        return self._wording.language != _MESSAGE_LANGUAGE and _short(step) in ("start", "stop", "skip_tonight")

    def obstacles(self, step: Step, status: Result) -> Iterator[str]:
        if not status["reachable"]:
            yield self._say("warning", text=self._say("unreachable"))
        elif _short(step) == "start" and status["rule"] in ("unplugged", "fault", "limit"):
            yield self._say("warning", text=self._say(f"rule_{status['rule']}"))

    def _translated(self, step: Step, result: Result) -> Iterator[str]:
        function = step.function or ""
        if function in ("trips.plan", "trips.estimate"):
            yield from self._trip(result)
            if result["outcome"]:
                yield from self._outcome(Step("car_charger.set_goal"), result["outcome"])
            elif function == "trips.plan":
                yield self._say("trip_goal_stands")
        elif self._wording.knows(f"done_{_short(step)}"):
            yield from self._outcome(step, result)
        elif function == "time.now":
            now = datetime.fromisoformat(result["now"])
            yield self._say("now", at=now.time(), day=now.date())
        elif function == "off_peak.is_off_peak":
            kind = "off_peak" if result["off_peak"] else "peak" if result["until"] else "no_off_peak"
            at = self._say("then" if "at" in step.arguments else "at_present")
            yield self._say(kind, at=at, until=result["until"])
            yield self._say("price", price=result["price"])
        elif function == "off_peak.next_window":
            kind = "no_off_peak" if not result["start"] else "window_now" if result["active"] else "window"
            yield self._say(kind, start=result["start"], end=result["end"])
        elif function in ("car_charger.status", "car_charger.explain"):
            yield from self._status(result)
        elif function == "car_charger.plan":
            yield from self._plan(result)
        elif function == "car_charger.goals":
            goals = "; ".join(self._goal(goal) for goal in result["goals"])
            yield self._say("goals", goals=goals) if goals else self._say("no_goals")
        elif function == "car_charger.history":
            totals = {name: round(result[name], 2) for name in ("energy_kwh", "cost", "saving")}
            yield self._say("history", **totals) if result["count"] else self._say("no_charges_then")
        else:
            yield self._say("foreign", text=result["message"])

    def _outcome(self, step: Step, outcome: Result) -> Iterator[str]:
        if not outcome["changed"]:
            yield f"{self._say('unchanged')} {self._say('foreign', text=outcome['message'])}"
            return
        ends = {"until": outcome["until"]} if outcome["until"] and "at_percent" not in step.arguments else {}
        details = f" {self._goal(outcome['goal'])}" if outcome["goal"] else self._details(step.arguments | ends)
        yield self._say(f"done_{_short(step)}", details=details)
        if outcome["next_start"] and step.function != "car_charger.start":
            yield self._say("next_start", next_start=outcome["next_start"])
        if not outcome["saved"]:
            yield self._say("not_saved")

    def _status(self, status: Result) -> Iterator[str]:
        if status.get("reachable") is False:
            yield self._say("unreachable")
        elif status.get("charging") and status["power_kw"]:
            yield self._say("charging_at", power_kw=status["power_kw"])
        elif "charging" in status:
            yield self._say(f"charging_{str(status['charging']).lower()}")
        key = f"rule_{status['rule']}"
        yield self._say(key) if self._wording.knows(key) else self._say("foreign", text=status["reason"])
        if status.get("fault"):
            yield self._say("foreign", text=status["fault"])
        if status.get("battery_percent") is not None:
            yield from self._battery(status)
        if status["next_start"] and not status.get("charging"):
            yield self._say("next_start", next_start=status["next_start"])

    def _plan(self, plan: Result) -> Iterator[str]:
        if slots := plan["slots"]:
            span = {"start": slots[0]["start"], "end": slots[-1]["end"]}
            yield self._say("plan", **span, energy_kwh=plan["energy_kwh"], cost=plan["cost"])
        else:
            yield f"{self._say('no_plan')} {self._say('foreign', text=plan['message'])}"
        if plan["short_kwh"] >= 0.05:
            yield self._say("short", short_kwh=plan["short_kwh"])
        if plan["provisional"]:
            yield self._say("provisional")

    def _trip(self, trip: Result) -> Iterator[str]:
        yield self._say("trip", km=round(trip["total_km"]), energy_kwh=round(trip["energy_kwh"]))
        if trip["car"] is None:
            yield self._say("trip_no_car")
        elif stops := trip["stops"]:
            yield self._say("trip_stops", percent=trip["goal_percent"], stops=len(stops), km=stops[0]["after_km"])
        else:
            yield self._say("trip_fits", percent=trip["goal_percent"], arrival=trip["arrival_percent"])
            if trip["suffices"] is not None:
                yield self._say("trip_suffices" if trip["suffices"] else "trip_needs_more")

    def _battery(self, status: Result) -> Iterator[str]:
        if (percent := status["battery_percent"]) is None:
            yield self._say("battery_unknown")
        else:
            yield self._say("battery_about" if status["battery_estimated"] else "battery", percent=round(percent))

    def _limits(self, status: Result) -> Iterator[str]:
        yield self._say("settings", details=self._details({"mode": status["mode"], **status["limits"]}))

    def _stay(self, status: Result) -> Iterator[str]:
        yield self._say("stay", energy_kwh=status["stay_kwh"], cost=status["stay_cost"])

    def _prices(self, slots: list[Result]) -> Iterator[str]:
        low, high = (pick(slot["price"] for slot in slots) for pick in (min, max))
        first = next(index for index, slot in enumerate(slots) if slot["price"] == low)
        after = next((slot["start"] for slot in slots[first:] if slot["price"] != low), slots[-1]["end"])
        yield self._say(
            "prices" if high > low else "one_price", low=low, high=high, start=slots[first]["start"], end=after
        )
        if any(slot["estimated"] for slot in slots):
            yield self._say("provisional")

    def _last_charge(self, history: Result) -> Iterator[str]:
        yield self._say("last_charge", **history["charges"][0]) if history["charges"] else self._say("no_charges")

    def _goal(self, goal: Result) -> str:
        by = f"{datetime.fromisoformat(goal['by']):%H:%M}" if goal["repeat"] else goal["by"]
        fields = {name: goal[name] for name in ("percent", "energy_kwh", "repeat")}
        return self._details({**fields, "by": by}).strip()

    def _details(self, arguments: Mapping[str, Any]) -> str:
        said = []
        for name, value in arguments.items():
            if name == "clear":
                said += [self._say("detail_clear", name=self._say(f"name_{each}")) for each in value]
            elif isinstance(value, bool) or name == "mode":
                key = f"detail_{name}_{str(value).lower()}"
                said += [self._say(key)] if self._wording.knows(key) else []
            elif value is not None and self._wording.knows(f"detail_{name}"):
                spoken = self._wording.days(value) if name == "repeat" else value
                said.append(self._say(f"detail_{name}", **{name: spoken}))
        return f" {', '.join(said)}" if said else ""

    def _say(self, key: str, /, **fields: Any) -> str:
        return self._wording.say(key, self._now, **{name: self._typed(name, value) for name, value in fields.items()})

    def _typed(self, name: str, value: Any) -> Any:
        if name in _PRICES:
            return self._wording.money(speak_money(self._currency, value)).strip()
        if name in _TIMES and isinstance(value, str):
            with suppress(ValueError):
                return time.fromisoformat(value)
            return datetime.fromisoformat(value)
        return value


def _short(step: Step) -> str:
    """Empty for the functions of other plugins, whose results are unknown here."""
    plugin, _, name = (step.function or "").partition(".")
    return "trip" if step.function == "trips.plan" else name if plugin in ("car_charger", "off_peak") else ""
