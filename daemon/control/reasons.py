"""Each decision as a sentence."""

from collections.abc import Sequence
from datetime import datetime

from daemon.control.demand import Due
from daemon.control.rules import run_at
from daemon.control.site import Site
from daemon.control.snapshot import Seat, Trace
from daemon.planning.model import Run

_PLAIN = {
    "waiting": "I am waiting for the first reports.",
    "unplugged": "No car is plugged in.",
    "mode_off": "The mode is off.",
    "mode_now": "The mode is now, which charges at any price.",
    "solar": "It is following the solar surplus.",
    "preheating": "The car is preheating from the grid.",
    "standby": "The car has stopped by itself, and seems full. Power stays on offer in case it goes on.",
    "resting": "The charger has switched often in the last hour, and is resting.",
}


def reason_for(site: Site, seat: Seat, trace: Trace, runs: Sequence[Run], now: datetime) -> str:
    if trace.rule == "limit":
        return f"Charging is paused by {trace.limited_by or 'the supply'}."
    reason = _PLAIN.get(trace.rule) or _particular(site, seat, trace, runs, now)
    return f"{reason} It is held to {trace.current_a:g} A by {trace.limited_by}." if trace.limited_by else reason


def due_in_words(site: Site, due: Due) -> str:
    return f"{due.goal.level if due.goal else 'the usual need'} by {site.when(due.by)}"


def aim_of(site: Site, seat: Seat) -> str:
    dues = seat.demand.dues
    if due := next((due for due in dues if due.kwh), None):
        return due_in_words(site, due)
    return "a fuller battery while power is cheap"


def _particular(site: Site, seat: Seat, trace: Trace, runs: Sequence[Run], now: datetime) -> str:
    demand, order = seat.demand, seat.demand.order
    match trace.rule:
        case "fault":
            return f"The charger reports a fault: {seat.state.fault}."
        case "yielded":
            return _yielded(site, seat, trace)
        case "start_order" | "stop_order" if order:
            level = f" to {order.level}" if order.level else ""
            return (
                f"You told me to {order.kind}{level}, until {site.when(order.until)}{' at the latest' * bool(level)}."
            )
        case "reserve":
            return f"The battery is below its reserve of {demand.limits.min_percent:g} %."
        case "plan":
            price = run.price if (run := run_at(seat, now)) and run.start <= now else trace.price
            return f"This is the cheapest time for {aim_of(site, seat)}, at {site.money(price)} a kWh."
        case "plan_later" if runs:
            return f"The cheapest time for {aim_of(site, seat)} starts {site.when(runs[0].start)}."
        case "off_peak":
            window = site.tariff.off_peak_window(now)
            opening = f"It is off-peak until {site.when(window.end)}" if window else "The price is always the same"
            is_unproven = demand.has_goal and not (demand.battery and demand.battery.proven)
            return f"{opening}, and nothing proves the goal met." if is_unproven else f"{opening}."
        case "price_cap":
            cap = demand.limits.max_price
            if cap is not None and trace.price > cap:
                return f"The price, {site.money(trace.price)}, is above your limit of {site.money(cap)}."
            return "It is not off-peak, and you allow off-peak only."
        case "no_surplus":
            return "There is not enough solar surplus."
        case "done":
            return (
                "The goal is met."
                if demand.has_goal or site.wishes[site.bays[seat.wiring.name].owner].met
                else ("The car has what it needs.")
            )
    if runs and demand.off_peak_kwh:
        return f"It is not off-peak; that starts {site.when(runs[0].start)}."
    return "It is not off-peak." if demand.off_peak_kwh else "The plan has no time for it at present."


def _yielded(site: Site, seat: Seat, trace: Trace) -> str:
    if trace.is_released:
        return "The charger has been handed back to its own logic."
    if seat.state.manual_override or trace.changes_until is None:
        return "Someone has taken over at the charger."
    return f"Something else keeps changing the charger, so I leave it alone until {site.when(trace.changes_until)}."
