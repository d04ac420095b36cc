"""What a request comes to, and what the makers of such changes share."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta

from daemon.control.site import Site
from daemon.control.wishes import Goal, Level, Mark, Owner, Wish
from daemon.domain.errors import NightwattError

FURTHEST = timedelta(days=366)


@dataclass(frozen=True, slots=True)
class Change:
    message: str  # what is done; the outlook follows it in the reply
    wishes: Mapping[Owner, Wish] = field(default_factory=dict)
    charger: str | None = None  # whose outlook that is
    until: datetime | None = None
    goal: tuple[Owner, Goal, datetime] | None = None
    takes_charge: bool = False  # the user's word ends a yielding to others
    warnings: tuple[str, ...] = ()
    proposal: str = ""  # the same as a question, for an approval
    replaced: tuple[tuple[Owner, Goal, datetime], ...] = ()  # the goals that give way to `goal`, if only on some days

    @property
    def moment(self) -> datetime | None:
        return self.goal[2] if self.goal else self.until


class Editor:
    def __init__(self, site: Site) -> None:
        self._site = site

    def _owner_at(self, charger: str) -> Owner:
        cars = self._site.bays[charger].cars
        return Owner("car", cars[0].name) if len(cars) == 1 else Owner("charger", charger)

    def _level(self, owner: Owner, percent: float | None, kwh: float | None, charger: str | None) -> Level:
        if (percent is None) == (kwh is None):
            raise NightwattError("Give either percent or energy_kwh.", code="invalid_arguments")
        if percent is not None:
            self._require_car(owner)
        return Level(percent, kwh, None if kwh is None else self._mark(charger))

    def _mark(self, charger: str | None) -> Mark | None:
        return self._site.bays[charger].mark(self._site.clock.time()) if charger else None

    def _require_car(self, owner: Owner) -> None:
        if owner.kind == "car":
            return
        if cars := self._site.cars:
            raise NightwattError(f"Which car: {' or '.join(cars)}?", code="invalid_arguments")
        raise NightwattError(
            "A level in percent needs the battery's size: add capacity_kwh under [cars.NAME], or ask in kWh.",
            code="invalid_arguments",
        )

    def _future(self, moment: datetime | None, name: str) -> datetime | None:
        now = self._site.clock.now()
        if moment is not None and not now < moment < now + FURTHEST:
            trouble = "has passed" if moment <= now else "is more than a year away"
            raise NightwattError(f"{name}: {self._site.when(moment)} {trouble}.", code="invalid_arguments")
        return moment

    def _usual_departure(self, owner: Owner) -> time:
        config = self._site.config
        return (owner.kind == "car" and config.cars[owner.name].departure) or config.home.departure
