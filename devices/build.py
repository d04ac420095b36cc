"""Turns the configuration's device tables into running devices."""

from collections.abc import Iterator, Mapping
from contextlib import AsyncExitStack, contextmanager
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Protocol, Self

from devices.car import CarSwitch, Home, ProfileCar, WakeableCar
from devices.charger import ProfileCharger
from devices.config import ChargerDeviceConfig, DeviceConfig, OcppConfig
from devices.contracts import Car, Charger, DeviceSetupError, Link, Meter, Ticker
from devices.driver import Context, Driver, validated, wait_while
from devices.library import Library
from devices.meter import HoldableBattery, ProfileMeter
from devices.notes import Notebook, Notes
from devices.profile import Kind, Profile
lazy from devices.ocpp.server import OcppServer


class Running(Protocol):
    def start(self) -> None: ...

    def stop(self) -> None: ...


class Devices:
    """Build every device first; they listen and send only inside the `async with` block.

    A ticker that has a `now()`, as the daemon's clocks do, is the wall clock too. `data_dir` keeps how each
    charger was found, so that a later process can hand it back so.
    """

    def __init__(
        self,
        link: Link,
        ticker: Ticker,
        config_dir: Path,
        *,
        drivers: Mapping[str, Driver] | None = None,
        ocpp: OcppConfig | None = None,
        observe: bool = False,
        data_dir: Path | None = None,
    ) -> None:
        self._link, self._config_dir, self._ocpp = link, config_dir, ocpp or OcppConfig()
        now = getattr(ticker, "now", partial(datetime.now, UTC))
        self._context = partial(Context, ticker=ticker, now=now, observe=observe)
        self._notebook = Notebook(None if observe else data_dir)
        self._drivers = dict(drivers or {})
        self._library = Library(config_dir, ["ocpp", *self._drivers])
        self._used: dict[str, Driver] = {}
        self._devices: list[Running] = []
        self._exit = AsyncExitStack()

    def charger(self, name: str, config: ChargerDeviceConfig, *, voltage: float, watchdog: bool = False) -> Charger:
        """`watchdog` says that a fuse depends on the daemon: a charger that can will then stop if left alone."""
        context = self._context(name, voltage=voltage, watchdog=watchdog, notes=Notes(self._notebook, name))
        with _blaming("charger", name):
            if driver := self._driver(config.profile):
                return driver.charger(config, context)
            profile = self._profile(config, "charger", watchdog=watchdog)
            if profile.kind == "car":
                return self._keep(CarSwitch(self._link, profile, _home(config), config, context)).charger
            return self._keep(ProfileCharger(self._link, profile, config, context)).charger

    def car(self, name: str, config: DeviceConfig) -> Car:
        with _blaming("car", name):
            if driver := self._driver(config.profile):
                return driver.car(config, self._context(name))
            profile = self._profile(config, "car")
            build = WakeableCar if profile.write.wake else ProfileCar
            return self._keep(build(self._link, profile, _home(config), self._context(name)))

    def meter(self, name: str, config: DeviceConfig, *, voltage: float = 230) -> Meter:
        context = self._context(name, voltage=voltage)
        with _blaming("meter", name):
            if driver := self._driver(config.profile):
                return driver.meter(config, context)
            profile = self._profile(config, "meter")
            build = HoldableBattery if profile.write.hold else ProfileMeter
            return self._keep(build(self._link, profile, context))

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as stack:
            for driver in self._used.values():
                await stack.enter_async_context(driver)
            for device in self._devices:
                stack.callback(device.stop)
                device.start()
            self._exit = stack.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        async with self._exit:
            chargers = [device for device in self._devices if isinstance(device, ProfileCharger)]
            await wait_while(lambda: any(charger.has_waiting for charger in chargers))

    def _driver(self, profile: str) -> Driver | None:
        if profile == "ocpp" and profile not in self._drivers:
            self._drivers[profile] = OcppServer(self._ocpp, self._config_dir)
        if profile in self._drivers:
            return self._used.setdefault(profile, self._drivers[profile])
        return None

    def _profile(self, config: DeviceConfig, kind: Kind, *, watchdog: bool = False) -> Profile:
        profile = self._library.load(config, kind, watchdog=watchdog, for_cars=tuple(Home.model_fields))
        if profile.kind != kind and (kind, profile.kind) != ("charger", "car"):
            raise DeviceSetupError(f"The profile {config.profile!r} describes a {profile.kind}.")
        return profile

    def _keep[Device: Running](self, device: Device) -> Device:
        self._devices.append(device)
        return device


def _home(config: DeviceConfig) -> Home:
    return validated(Home, {name: value for name, value in config.options.items() if name in Home.model_fields})


@contextmanager
def _blaming(kind: Kind, name: str) -> Iterator[None]:
    try:
        yield
    except DeviceSetupError as error:
        raise DeviceSetupError(f"{kind}s.{name}: {error}") from None
