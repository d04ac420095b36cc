"""A car that a profile describes, and the same car as the switch of a charger that has none."""

import math
from typing import Annotated, Self

from pydantic import Field, model_validator

from devices.charger import ProfileCharger
from devices.config import ChargerDeviceConfig, DeviceSection
from devices.contracts import CarState, DeviceSetupError, Link
from devices.driver import Context
from devices.feed import Feed
from devices.profile import Profile
from devices.watched import Watched

EARTH_RADIUS_M = 6_371_000
WAKE_GAP_S = 60.0


class Home(DeviceSection):
    """How to tell that a car is at home."""

    geofence: str | None = Field(default=None, repr=False)
    latitude: Annotated[float, Field(ge=-90, le=90)] | None = Field(default=None, repr=False)
    longitude: Annotated[float, Field(ge=-180, le=180)] | None = Field(default=None, repr=False)
    radius_m: Annotated[float, Field(gt=0, le=100_000)] = 150

    @model_validator(mode="after")
    def _both_coordinates(self) -> Self:
        if (self.latitude is None) != (self.longitude is None):
            raise ValueError("latitude and longitude go together")
        return self

    def holds(self, feed: Feed) -> bool | None:
        latitude, longitude, place = feed.number("latitude"), feed.number("longitude"), feed.text("place")
        # Trackers without a fix report 0, 0.
        if self.latitude is not None and self.longitude is not None and latitude and longitude is not None:
            north = math.radians(latitude - self.latitude)
            east = math.radians((longitude - self.longitude + 180) % 360 - 180) * math.cos(math.radians(latitude))
            return math.hypot(north, east) * EARTH_RADIUS_M <= self.radius_m
        if place or (place is not None and self.geofence):
            return place.casefold() == (self.geofence or "home").strip().casefold()
        return None  # no named place, and no sign that the owner has named any


class ProfileCar(Watched[CarState]):
    def __init__(self, link: Link, profile: Profile, home: Home, context: Context) -> None:
        if not profile.reads("battery"):
            raise DeviceSetupError("A car needs read.battery.")
        super().__init__(CarState())
        self._profile, self._home, self._ticker = profile, home, context.ticker
        self._feed = Feed(link, profile, context, self)
        self.start, self.stop = self._feed.start, self._feed.stop
        self._woken_at = -math.inf

    def refresh(self, live: set[str], changed: set[str]) -> None:
        feed, read_at = self._feed, self.state.battery_read_at
        gauge = "rough_battery" if feed.number("battery") is None else "battery"
        percent, at_home = feed.number(gauge), self._home.holds(feed)
        if gauge in live or percent != self.state.battery_percent:
            read_at = self._ticker.time() if gauge in live and percent is not None else None
        if at_home is None and feed.text("place") == "" and self.state.at_home is not None:
            at_home = False  # it has left a named place
        state = CarState(
            reachable=feed.reachable,
            battery_percent=percent,
            battery_read_at=read_at,
            limit_percent=feed.number("limit") or None,
            plugged=_plugged(feed),
            at_home=at_home,
            charging=feed.flag("charging"),
            asleep=feed.flag("asleep"),
            preheating=feed.flag("preheating"),
        )
        self._show(state)


class WakeableCar(ProfileCar):
    def wake(self) -> None:
        if self._ticker.time() >= self._woken_at + WAKE_GAP_S:  # each waking draws on the 12 V battery
            self._woken_at = self._ticker.time()
            self._feed.send(self._profile.write.wake)


class CarSwitch(ProfileCharger):
    """Commands go only to a car that is known to be at home, and can charge."""

    def __init__(self, link: Link, profile: Profile, home: Home, config: ChargerDeviceConfig, context: Context) -> None:
        super().__init__(link, profile, config, context)
        if home.latitude is None and not (home.geofence and profile.reads("place")):
            ways = "geofence, or latitude and longitude" if profile.reads("place") else "latitude and longitude"
            raise DeviceSetupError(f"To switch a car only at home, it needs the options {ways}.")
        self._home = home

    def _report(self) -> None:
        feed, at_home = self._feed, self._home.holds(self._feed)
        state = self._state()._replace(plugged=_plugged(feed))
        if not at_home:
            state = state._replace(plugged=at_home, enabled=at_home, charging=at_home, power_kw=None)
        is_full = (feed.number("battery") or 0) >= (feed.number("limit") or 100) and not state.charging
        self.charger.report(state, self._readback(), hands_off=not at_home or state.plugged is False or is_full)


def _plugged(feed: Feed) -> bool | None:
    """An open port with no pilot signal may be a cable in a charger that is off."""
    return None if feed.flag("port_open") and not feed.flag("plugged") else feed.flag("plugged")
