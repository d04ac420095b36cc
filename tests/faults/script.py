"""What a seed stands for: a home, and all that happens to it. Nothing here depends on how the daemon answers."""

import random
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

ZONE = ZoneInfo("Europe/Berlin")
VOLTAGE = 230
CHEAP_BELOW = 0.2  # every tariff here has its prices well to one side of this
CLOCK_CHANGES = date(2027, 3, 27), date(2027, 10, 30)
SLOW_REPORT_S, QUICK_REPORT_S = 900, 60
CLOSE_UP_SHARE = 0.1
MINUTE, HOUR = timedelta(minutes=1), timedelta(hours=1)


@dataclass(frozen=True)
class Place:
    """A charger with the car that uses it."""

    charger: str
    profile: str
    phases: int
    max_a: int
    car: str | None  # None if the configuration does not name it
    has_feed: bool
    capacity_kwh: int
    car_phases: int
    min_percent: int | None

    @property
    def is_plug(self):
        return self.profile in ("shelly", "tasmota")

    def kw(self, current_a):
        return min(self.max_a, current_a) * VOLTAGE * self.car_phases / 1000


@dataclass(frozen=True)
class Step:
    at: datetime
    action: str  # a method of `Player`
    arguments: dict

    def __str__(self):
        return f"{local(self.at)} {self.action} " + " ".join(f"{k}={shown(v)}" for k, v in self.arguments.items())


def local(moment):
    return f"{moment.astimezone(ZONE):%a %H:%M:%S}"


def shown(value):
    return local(value) if isinstance(value, datetime) else value


def quarter(moment):
    return moment - timedelta(seconds=moment.timestamp() % 900)


@dataclass
class Script:
    seed: int
    steps: list[Step] = field(default_factory=list)

    def __post_init__(self):
        self._rng = rng = random.Random(self.seed)
        # A meter or a watchdog must be heard every few seconds, so those homes live one short night at that pace.
        self.is_close_up = rng.random() < CLOSE_UP_SHARE
        self.nights = 1 if self.is_close_up else rng.randint(2, 4)
        self.report_s = QUICK_REPORT_S if self.is_close_up else SLOW_REPORT_S
        self.day = rng.choice(CLOCK_CHANGES) if rng.random() < 0.1 else date(2027, 1, 1) + timedelta(rng.randrange(365))
        self.tariff = rng.choices(("windows", "dynamic", "flat"), (6, 3, 1))[0]
        self.window = rng.choice(((21, 7), (23, 6), (0, 4), (1, 6))) if self.tariff == "windows" else (23, 6)
        self.has_meter = self.is_close_up and rng.random() < 0.8
        count = 2 if rng.random() < (0.4 if self.is_close_up else 0.15) else 1
        self.places = [self._place(*names, count) for names in (("garage", "family"), ("carport", "van"))[:count]]
        self.fuse_a = rng.choice((16, 20, 25)) if self.has_meter or rng.random() < 0.7 * count - 0.6 else None
        self.start = self._at(1, 3.5) if self.is_close_up else self._at(0, 16)
        self.end = self._at(self.nights, 7.25 if self.is_close_up else 9)
        self.departure = self._at(1, 7)
        self._spot = [rng.uniform(0, 0.15) for _ in range(24 * (self.nights + 3))]
        for place in self.places:
            self._drive(place)
        for night in range(self.nights):
            self._trouble(night)
        self._publish_prices()
        self.steps.sort(key=lambda step: step.at)

    def price(self, moment):
        if self.tariff == "flat":
            return 0.15
        first, last = self.window
        is_cheap = (moment.astimezone(ZONE).hour - first) % 24 < (last - first) % 24
        if self.tariff == "windows":
            return 0.12 if is_cheap else 0.30
        spot = self._spot[(moment - self._at(0, 0)) // HOUR]
        # The hours beside the night stay cheap too, since a third of each day counts as off-peak.
        is_shoulder = moment.astimezone(ZONE).hour in (6, 22)
        return round(spot - 0.02 if is_cheap else 0.15 + spot / 5 if is_shoulder else 0.3 + spot, 4)

    @property
    def config(self):
        tariff = {
            "flat": "price = 0.15",
            "dynamic": 'feed = "mqtt"\ntopic = "prices"',
            "windows": 'price = 0.30\nwindows = [{{ hours = "{:02}:00-{:02}:00", price = 0.12 }}]'.format(*self.window),
        }[self.tariff]
        lines = [
            "[home]",
            f'timezone = "{ZONE.key}"',
            f"fuse_a = {self.fuse_a}" * bool(self.fuse_a),
            "[tariff]",
            tariff,
        ]
        for number, place in enumerate(self.places, 1):
            lines += [f"[chargers.{place.charger}]", f'profile = "{place.profile}"', f'topic = "{place.charger}"']
            lines += [f"phases = {place.phases}", f"max_current_a = {place.max_a}"]
            lines += [f'car = "{place.car}"'] * bool(place.car and len(self.places) > 1)
            if not self.is_close_up and place.is_plug:
                lines += [f"options = {{ poll_s = {self.report_s} }}"]
            if not self.is_close_up and place.profile == "warp":
                lines += [f"options = {{ keep_alive = {{ every_s = {self.report_s} }} }}"]
            if place.car:
                lines += [f"[cars.{place.car}]", f"capacity_kwh = {place.capacity_kwh}"]
                lines += [f"max_kw = {place.kw(place.max_a)}"] * (place.car_phases < place.phases)
                lines += [f"min_percent = {place.min_percent}"] * bool(place.min_percent)
                lines += ['profile = "teslamate"', f'topic = "teslamate/cars/{number}"'] * place.has_feed
        lines += ["[home_assistant]", "discovery = false"]
        if self.has_meter:
            lines += ["[meters.grid]", 'profile = "shelly-pro-3em"', 'topic = "meter"', "options = { poll_s = 20 }"]
        return "\n".join(filter(None, lines))

    def _at(self, day, hour):
        return (datetime.combine(self.day + timedelta(day), time(), ZONE) + hour * HOUR).astimezone(UTC)

    def _between(self, start, end):
        return start + timedelta(seconds=round(self._rng.uniform(0, (end - start).total_seconds())) + 0.25)

    def _add(self, at, action, **arguments):
        if at < self.end:
            self.steps.append(Step(at, action, arguments))

    def _place(self, charger, car, count):
        rng = self._rng
        profile = rng.choices(("go-e", "openevse", "warp", "shelly", "tasmota"), (4, 2, 2, 1, 1))[0]
        phases = 1 if profile in ("shelly", "tasmota") else rng.choice((1, 3, 3))
        max_a = 10 if profile in ("shelly", "tasmota") else 32 if phases == 1 and rng.random() < 0.5 else 16
        is_named = count > 1 or rng.random() < 0.8
        return Place(
            charger,
            profile,
            phases,
            max_a,
            car=car if is_named else None,
            has_feed=is_named and rng.random() < 0.65,
            capacity_kwh=rng.choice((40, 60, 77)),
            car_phases=1 if is_named and rng.random() < 0.1 else phases,
            min_percent=25 if is_named and rng.random() < 0.15 else None,
        )

    def _drive(self, place):
        rng, name = self._rng, place.charger
        repeats, is_home = rng.random() < 0.35, False
        for night in range(self.nights):
            due = self._at(night + 1, rng.choice((6.5, 7) if self.is_close_up else (5, 6, 6.5, 7, 7, 7.75)))
            latest = self.start + HOUR / 2 if self.is_close_up else self._at(night, rng.choice((19, 19, 23.9)))
            arrives = self._between(self.start + MINUTE if self.is_close_up else self._at(night, 16.1), latest)
            if not is_home:
                percent = rng.randint(55, 75) if self.is_close_up else rng.randint(8, 85)
                self._add(arrives, "arrive", charger=name, percent=percent, reports_first=rng.random() < 0.5)
                if rng.random() < 0.96:
                    self._add(arrives + MINUTE, "plug_in", charger=name)
                    if place.car and not place.has_feed and rng.random() < 0.7:
                        self._wish(arrives + 3 * MINUTE, "tell_battery", name)
            if (night == 0 or not repeats) and rng.random() < 0.85:
                in_percent = place.car and rng.random() < 0.7
                amount = {"percent": rng.choice((60, 80, 80, 90, 100))} if in_percent else {"kwh": rng.randint(4, 30)}
                at = self._between(max(self.start, arrives - HOUR), arrives + HOUR)
                self._wish(at, "set_goal", name, by=due, daily=repeats, **amount)
            self._orders(name, arrives + 5 * MINUTE, due)
            if rng.random() < 0.12:
                sleeps = self._between(arrives + 5 * MINUTE, due)
                self._add(sleeps, "sleep", charger=name)
                self._add(min(self._between(sleeps, sleeps + 8 * HOUR), self._at(night + 1, 8)), "wake", charger=name)
            if not self.is_close_up and rng.random() < 0.15:
                leaves = self._between(arrives + HOUR, arrives + 3 * HOUR)
                self._add(leaves, "leave", charger=name)
                self._add(back := self._between(leaves + HOUR / 4, leaves + HOUR), "come_back", charger=name)
                self._add(back + MINUTE, "plug_in", charger=name)
            if not (is_home := rng.random() < 0.1):
                self._add(self._between(self._at(night + 1, 7.8), self._at(night + 1, 8.8)), "leave", charger=name)

    def _orders(self, name, start, end):
        rng = self._rng
        for _ in range(rng.choice((0, 0, 1, 1, 2))):
            at = self._between(start, end)
            until = quarter(at + rng.uniform(0.3, 6) * HOUR) if rng.random() < 0.6 else None
            kind = rng.choices(("stop", "start", "mode", "limits"), (4, 3, 1, 1))[0]
            later = self._between(at, min(at + 5 * HOUR, end + HOUR / 2)) + MINUTE
            if kind == "mode":
                self._wish(at, "set_mode", name, mode=rng.choice(("off", "now")))
                self._wish(later, "set_mode", name, mode="smart")
            elif kind == "limits" and self.tariff == "windows":
                self._wish(at, "set_limits", name, limit=rng.choice(("off_peak_only", "max_price")))
            elif kind == "stop":
                self._wish(at, "stop", name, until=until)
            else:
                self._wish(at, "start", name, until=until, kwh=rng.choice((None, None, 3, 8)))
            if kind in ("stop", "start") and rng.random() < 0.3:
                self._wish(later, "resume", name)

    def _wish(self, at, action, charger, **arguments):
        self._add(at, action, charger=charger, by_chat=self._rng.random() < 0.3, **arguments)
        if self._rng.random() < 0.12:
            self._outage(at, "daemon", self._rng.choice((1, 20, 600)), clean=False, wrong_by=None)

    def _outage(self, at, what, seconds, **arguments):
        self._add(at, f"break_{what}", **arguments)
        self._add(
            at + timedelta(seconds=seconds), f"mend_{what}", **{k: arguments[k] for k in arguments.keys() & {"charger"}}
        )

    def _trouble(self, night):
        rng = self._rng
        start, end = (self.start, self._at(1, 7)) if self.is_close_up else (self._at(night, 16), self._at(night + 1, 9))
        kinds = ["daemon", "daemon", "boot", "broker", "network", "network", "reboot", "wifi", "clock", "disk"]
        for _ in range(rng.randint(1, 5)):
            at, kind = self._between(start + MINUTE, end), rng.choice(kinds + ["meter"] * 2 * self.has_meter)
            seconds = (
                round(rng.choice((10, 200, 1200) if self.is_close_up else (10, 600, 3600, 14400)) * rng.random()) + 1
            )
            charger = rng.choice(self.places).charger
            if kind in ("daemon", "boot", "broker", "wifi") and not self.is_close_up and rng.random() < 0.08:
                at, seconds = self._between(end - 4 * HOUR, end), rng.randint(8 * 3600, 16 * 3600)  # all day
            if kind == "daemon":
                self._outage(at, kind, seconds, clean=rng.random() < 0.3, wrong_by=None)
            elif kind == "boot":  # it wakes in 1970, or at the time that it last wrote down
                behind = -57 * 8766 * HOUR, -72 * HOUR, -timedelta(seconds=seconds + rng.randrange(3600))
                self._outage(at, "daemon", seconds, clean=False, wrong_by=rng.choice(behind))
                self._add(at + timedelta(seconds=seconds + rng.choice((5, 60, 900))), "mend_clock")
            elif kind == "clock":
                self._outage(at, kind, min(seconds, 2400), by=rng.choice((-9000, -30, -1, 1, 30, 9000)) * HOUR)
            elif kind == "broker":
                self._outage(at, kind, seconds, keeps_retained=rng.random() < 0.6)
            elif kind == "network":
                drop, repeat, delay = (rng.choice((0, 0.1, 0.4)) for _ in range(3))
                self._outage(at, kind, seconds + 600, drop=drop, repeat=repeat, delay=delay)
            elif kind == "reboot":
                self._add(at, kind, charger=charger)
            elif kind == "wifi":
                self._outage(at, kind, seconds, charger=charger)
            else:
                self._outage(at, kind, seconds)
        for _ in range(rng.randint(3, 9) * self.has_meter):
            lines_a = [rng.choice((1, 1, 4, 9, self.fuse_a - 3)) for _ in range(3)]
            self._add(self._between(start, end), "use_house", lines_a=lines_a)

    def _publish_prices(self):
        for day in range(self.nights + 1) if self.tariff == "dynamic" else ():
            if self._rng.random() < 0.7:
                late = self._rng.choice((0, 0, 0, 12)) * HOUR
                at = max(self.start + MINUTE / 2, self._at(day, 13) + late)
                self._add(at, "publish_prices", start=self._at(day, 0), end=self._at(day + 2, 0))


def seeds_for(nights, first=0):
    last = first
    while (nights := nights - Script(last).nights) > 0:
        last += 1
    return range(first, last + 1)
