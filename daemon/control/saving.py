"""When what control knows goes to the disk: soon enough for a crash, and seldom enough for an SD card."""

from dataclasses import replace
from datetime import datetime

from daemon.control.arrivals import record_charge
from daemon.control.bay import Bay
from daemon.control.site import Site
from daemon.control.timekeeping import LatestTime
from daemon.control.wiring import MAIN
from daemon.control.wishes import in_force

SAVE_EVERY_S = 3600.0
SAVE_EVERY_KWH = 2.0
RETRY_S = 60.0


class Saver:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._saved_at = self._retry_at = site.clock.time()

    def save_what_is_due(self, now: datetime, time: float) -> None:
        documents = self._site.documents
        for bay in self._site.bays.values():
            if abs(bay.odometer.best_kwh - bay.saved_kwh) > (SAVE_EVERY_KWH if bay.flowing_kw else 0.01):
                self._note(bay)
        if time >= self._saved_at + SAVE_EVERY_S:
            self.save_all(now)
        elif documents.has_changes or (documents.is_behind and time >= self._retry_at):
            self._retry_at = time + RETRY_S
            documents.save()

    def save_stays(self) -> None:
        for bay in self._site.bays.values():
            if bay.odometer.best_kwh != bay.saved_kwh:
                self._note(bay)
        self._site.documents.save()

    def save_all(self, now: datetime) -> None:
        site, documents = self._site, self._site.documents
        self._saved_at = site.clock.time()
        for bay in site.bays.values():
            if bay.stay:
                self._note(bay)
        if site.supply.circuits[MAIN].meter:
            documents.put("usual_load", site.usual_load)
        if site.config.tariff.peak_fee:
            documents.put("peak", site.peak_guard.peak)
        if site.clock_watch.is_settled:
            site.clock_watch.latest = LatestTime(now)
            documents.put("latest_time", site.clock_watch.latest)
            self._forget_ended_wishes(now)
        documents.save()

    def _note(self, bay: Bay) -> None:
        record_charge(self._site, bay)
        self._site.save_bay(bay)

    def _forget_ended_wishes(self, now: datetime) -> None:
        for owner, wish in self._site.wishes.items():
            goals = tuple(goal for goal in wish.goals if goal.repeat or goal.by > now)
            temporary = {name: limit for name, limit in wish.temporary.items() if limit.until > now}
            order, stop_at = in_force(wish.order, now), in_force(wish.stop_at, now)
            self._site.set_wish(owner, replace(wish, goals=goals, temporary=temporary, order=order, stop_at=stop_at))
