"""Whether a change makes the plan dearer or leaves less in the battery, whichever function asks for it."""

from dataclasses import replace
from datetime import datetime

from daemon.control.arrivals import cars_for
from daemon.control.bay import Bay
from daemon.control.change import Change
from daemon.control.outlook import expected_runs
from daemon.control.replanner import answer
from daemon.control.requests import Forecasts, has_work, question_for
from daemon.control.site import Site
from daemon.control.snapshot import Seat
from daemon.control.wishes import Wish, Wishes
from daemon.planning.model import Run
from daemon.planning.runs import kwh_by

SLACK_KWH = 0.25
SLACK = 0.01


def risk_of(site: Site, change: Change, forecasts: Forecasts) -> str | None:
    now, after = site.clock.now(), {**site.wishes, **change.wishes}
    effect = None
    if change.charger:
        bay = site.bays[change.charger]
        effect = _effect(
            site, _preview(site, bay, site.wishes, forecasts, now), _preview(site, bay, after, forecasts, now)
        )
        if change.takes_charge and site.memory.traces[bay.name].want.rule == "yielded":
            effect = effect or "That takes the charger back from whoever controls it."
    if change.charger is None or any(_lasts(site.wishes[owner], wish) for owner, wish in change.wishes.items()):
        effect = effect or "That can make later charges dearer, or leave less in the battery."
    return effect and f"{change.proposal} {effect}"


def _lasts(before: Wish, after: Wish) -> bool:
    """Today's plan cannot show what these will do on other days."""
    standing = [(wish.mode or "smart", wish.limits, wish.temporary, wish.suspended_until) for wish in (before, after)]
    added = [goal for goal in after.goals if goal not in before.goals]
    is_lost = any(goal not in after.goals for goal in before.goals)
    return (
        standing[0] != standing[1] or is_lost or any(goal.repeat for goal in added) or before.stop_at != after.stop_at
    )


def _preview(site: Site, bay: Bay, wishes: Wishes, forecasts: Forecasts, now: datetime) -> tuple[Seat, list[Run]]:
    seat = site.seat(bay, cars_for(site, bay, wishes), wishes, now)
    if has_work(seat):
        question = question_for(site, [seat], [], replace(forecasts, weigh=None), now)
        seat = seat._replace(runs=answer(question)[0].cars[0].runs)
    return seat, expected_runs(seat, site.tariff, now)


def _effect(site: Site, before: tuple[Seat, list[Run]], after: tuple[Seat, list[Run]]) -> str | None:
    (old, old_runs), (new, new_runs) = before, after
    old_kwh, new_kwh = (sum(run.kwh for run in runs) for runs in (old_runs, new_runs))
    old_cost, new_cost = (sum(run.kwh * run.price for run in runs) for runs in (old_runs, new_runs))
    is_open_ended = bool(old.demand.off_peak_kwh) and not old.demand.has_goal and old_kwh > 0
    if is_open_ended:  # it would have gone on off-peak for as long as the car took it
        old_cost *= max(1.0, new_kwh / old_kwh)
    deadlines = [due.by for due in old.demand.dues] or [old.demand.departure]
    enough_kwh = old.demand.habits.usual_kwh if is_open_ended else old_kwh
    less_kwh = max(min(enough_kwh, kwh_by(old_runs, by)) - kwh_by(new_runs, by) for by in deadlines)
    if less_kwh > SLACK_KWH:
        return f"That leaves about {less_kwh:.0f} kWh less in the battery."
    if new_cost > old_cost + SLACK * abs(old_cost) + 0.005:
        return f"That costs about {site.money(round(new_cost - old_cost, 2))} more."
    order = new.demand.order
    if old.demand.order and old.demand.order.kind == "stop" and order != old.demand.order:
        return "That ends the stop that you ordered."
    if order and order != old.demand.order and not order.only_off_peak and not (old_runs or new_runs):
        return "That overrides the plan."
    return None
