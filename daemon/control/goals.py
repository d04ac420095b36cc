"""Requests that set, clear, skip or suspend goals."""

from dataclasses import replace
from datetime import datetime, timedelta

from daemon.control.change import Change, Editor
from daemon.control.names import bay_of
from daemon.control.site import Site
from daemon.control.wishes import Goal, Owner, Repeat, Wish
from daemon.domain.errors import NightwattError
from daemon.domain.times import format_days, next_time_of_day

MOST_GOALS = 50


class GoalEdits(Editor):
    def set_goal(
        self,
        owner: Owner,
        percent: float | None,
        kwh: float | None,
        by: datetime | None,
        days: frozenset[int] | None,
        replaces: int | None,
    ) -> Change:
        site, now, charger = self._site, self._site.clock.now(), bay_of(self._site, owner)
        level = self._level(owner, percent, kwh, charger)
        by = self._future(by, "by") or next_time_of_day(self._usual_departure(owner), now, site.zone)
        repeat = Repeat(by.astimezone(site.zone).time(), days) if days else None
        if repeat:
            by = next_time_of_day(repeat.at, by - timedelta(seconds=1), site.zone, repeat.days)
        wishes = {} if replaces is None else self.clear_goal(None, replaces).wishes
        wish = wishes.get(owner, site.wishes[owner])
        goal = Goal(max(each.last_goal_id for each in site.wishes.values()) + 1, level, by, repeat)
        kept = [left for old in wish.goals if (left := self._beside(old, goal, now))]
        if len(kept) >= MOST_GOALS:
            raise NightwattError(f"There are {MOST_GOALS} goals already; clear one first.", code="too_large")
        wish = replace(wish, goals=(*kept, goal), last_goal_id=goal.id)
        if not repeat and wish.suspended_until and by <= wish.suspended_until:
            wish = replace(wish, suspended_until=None)  # the driver is back
        terms = self.describe(owner, goal, by)
        message, proposal = f"Goal set: {terms}.", f"Set a goal of {terms}?"
        warnings = (f"The car {owner.name} is not on a charger.",) * (charger is None)
        wishes = {**wishes, owner: wish}
        replaced = tuple(
            (own, old, due) for own, old, due in all_goals(site) if own in wishes and old not in wishes[own].goals
        )
        return Change(
            message, wishes, charger, goal=(owner, goal, by), warnings=warnings, proposal=proposal, replaced=replaced
        )

    def clear_goal(self, owner: Owner | None, goal_id: int | None) -> Change:
        site = self._site
        found = self._goals(owner, goal_id)
        charger = bay_of(site, found[0][0] if found else owner) if found or owner else None
        wishes = dict[Owner, Wish]()
        if charger and goal_id is None and (here := site.wishes[site.bays[charger].owner]).missed:
            wishes[site.bays[charger].owner] = replace(here, missed=None)
        for own, goal, _ in found:
            wish = wishes.get(own, site.wishes[own])
            wishes[own] = replace(wish, goals=tuple(other for other in wish.goals if other is not goal))
        if not wishes:
            return Change("There is no goal to clear.", charger=charger)
        what = f"{len(found)} goals" if found[1:] else self.describe(*found[0]) if found else "the missed goal"
        return Change(f"Cleared {what}.", wishes, charger, goal=found[0] if found else None, proposal=f"Clear {what}?")

    def skip_goal(self, owner: Owner | None, goal_id: int | None) -> Change:
        if not (found := self._goals(owner, goal_id)):
            return Change("There is no goal to skip.")
        own, goal, by = found[0]
        what = f"{goal.level} by {self._site.when(by)}"
        wishes = {own: self._skipping(self._site.wishes[own], by, goal)}
        return Change(f"Skipped {what}.", wishes, bay_of(self._site, own), goal=found[0], proposal=f"Skip {what}?")

    def suspend(self, owner: Owner | None, until: datetime | None) -> Change:
        site, end = self._site, self._future(until, "until")
        assert end is not None
        wishes = {own: replace(wish, suspended_until=end) for own, wish in site.wishes.items() if owner in (None, own)}
        message, proposal = f"Goals are suspended until {site.when(end)}.", f"Suspend goals until {site.when(end)}?"
        return Change(message, wishes, until=end, proposal=proposal)

    def describe(self, owner: Owner, goal: Goal, by: datetime) -> str:
        site = self._site
        whose = f" for {owner.name}" * (len(site.cars if owner.kind == "car" else site.bays) > 1)
        if goal.repeat:
            days = format_days(goal.repeat.days).title().replace("Mon-Sun", "daily")
            return f"{goal.level}{whose} by {goal.repeat.at:%H:%M}, {days} (next {site.when(by)})"
        return f"{goal.level}{whose} by {site.when(by)}"

    def _goals(self, owner: Owner | None, goal_id: int | None) -> list[tuple[Owner, Goal, datetime]]:
        found = all_goals(self._site)
        if goal_id is not None:
            if not (found := [entry for entry in found if entry[1].id == goal_id]):
                raise NightwattError(f"There is no goal {goal_id}.", code="not_found")
            return found
        charger = owner and bay_of(self._site, owner)
        return [entry for entry in found if entry[0] in (owner, Owner("charger", charger or ""))]

    def _skipping(self, wish: Wish, until: datetime, only: Goal | None = None) -> Wish:
        moved = (
            (goal, goal.due_after(until, self._site.zone) if only in (None, goal) else goal.by) for goal in wish.goals
        )
        return replace(wish, goals=tuple(replace(goal, by=by) for goal, by in moved if by))

    def _beside(self, old: Goal, new: Goal, now: datetime) -> Goal | None:
        """What is left of a goal once a new one for the same time corrects it."""
        zone = self._site.zone
        if old.repeat is None:
            return None if new.repeat is None and old.by == new.by else old
        if new.repeat is None or old.repeat.at != new.repeat.at or not old.repeat.days & new.repeat.days:
            return old
        if not (days := old.repeat.days - new.repeat.days):
            return None
        by = next_time_of_day(old.repeat.at, max(now, old.by - timedelta(seconds=1)), zone, days)
        return replace(old, by=by, repeat=Repeat(old.repeat.at, days))


def all_goals(site: Site) -> list[tuple[Owner, Goal, datetime]]:
    """Soonest first, suspended ones too."""
    now = site.clock.now()
    found = (
        (
            owner,
            goal,
            goal.due_after(max(now, wish.suspended_until or now), site.zone) or goal.due_after(now, site.zone),
        )
        for owner, wish in site.wishes.items()
        for goal in wish.goals
    )
    return sorted(((owner, goal, by) for owner, goal, by in found if by), key=lambda entry: entry[2])
