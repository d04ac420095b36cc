"""Each request as a change to the wishes. Nothing here applies one, so a change can be weighed first."""

from dataclasses import replace

from daemon.control.change import Change
from daemon.control.config import GUEST
from daemon.control.goals import GoalEdits
from daemon.control.limits import LimitEdits
from daemon.control.names import bay_of, find_name
from daemon.control.orders import OrderEdits
from daemon.control.wishes import Owner, Reading


class Edits(OrderEdits, GoalEdits, LimitEdits):
    def skip_tonight(self, charger: str) -> Change:
        site, stop = self._site, self.stop(charger, None, None)
        assert stop.until is not None
        owners = {Owner("charger", charger), self._owner_at(charger)}
        wishes = {owner: self._skipping(stop.wishes.get(owner, site.wishes[owner]), stop.until) for owner in owners}
        return replace(stop, message=f"Skipped: no charging until {site.when(stop.until)}.", wishes=wishes)

    def set_battery(self, owner: Owner, percent: float) -> Change:
        site, charger = self._site, bay_of(self._site, owner)
        self._require_car(owner)
        wish = replace(site.wishes[owner], battery=Reading(percent, site.clock.now(), self._mark(charger)))
        fact = f"the battery is at {percent:g} %"
        return Change(f"Noted: {fact}.", {owner: wish}, charger, proposal=f"Note that {fact}?")

    def set_car(self, charger: str, car: str) -> Change:
        site, owner = self._site, Owner("charger", charger)
        name = find_name(car, [*site.cars, GUEST], "car")
        wishes = {own: replace(wish, car=None) for own, wish in site.wishes.items() if wish.car == name != GUEST}
        wishes[owner] = replace(site.wishes[owner], car=name, met=False, missed=None)
        fact = f"{'a guest' if name == GUEST else name} is on {charger}"
        return Change(f"Noted: {fact}.", wishes, charger, proposal=f"Note that {fact}?")
