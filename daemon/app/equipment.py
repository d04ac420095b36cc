"""The configured devices."""

from collections.abc import Mapping
from pathlib import Path

from daemon.config.model import Config
from daemon.control.site import Equipment
from daemon.control.wiring import MAIN, circuits_of, is_metered
from daemon.domain.clock import Clock
from daemon.domain.errors import NightwattError
from devices.build import Devices
from devices.contracts import DeviceSetupError, Link, Meter
from devices.driver import Driver


def build_equipment(
    config: Config,
    clock: Clock,
    link: Link,
    drivers: Mapping[str, Driver],
    *,
    observe: bool = False,
    data_dir: Path | None = None,
) -> tuple[Devices, Equipment]:
    """Nothing listens or sends until the `Devices` are entered. `data_dir` keeps how each charger was found."""
    devices = Devices(link, clock, config.folder, drivers=drivers, ocpp=config.ocpp, observe=observe, data_dir=data_dir)
    voltage, circuits = config.home.voltage, circuits_of(config)
    try:
        chargers = {
            name: devices.charger(
                name,
                charger,
                voltage=voltage,
                watchdog=is_metered((*config.circuits_above(charger.circuit), MAIN), circuits),
            )
            for name, charger in config.chargers.items()
        }
        cars = {name: devices.car(name, device) for name, car in config.cars.items() if (device := car.device)}
        meters = {name: devices.meter(name, meter, voltage=voltage) for name, meter in config.meters.items()}
    except DeviceSetupError as error:
        raise NightwattError(str(error)) from None
    _require_a_view_of_the_fuse(config, meters)
    return devices, Equipment(chargers, cars, meters)


def _require_a_view_of_the_fuse(config: Config, meters: Mapping[str, Meter]) -> None:
    """On three phases, the panels' yield on one cancels the house's load on another."""
    is_three_phase = any(charger.phases > 1 or charger.line for charger in config.chargers.values())
    if config.home.fuse_a and is_three_phase and config.has_solar and not config.meters_for("solar"):
        (grid,) = config.meters_for("grid")
        if not meters[grid].reads_phases:
            raise NightwattError(
                f"home.fuse_a cannot be guarded: the meter {grid} gives only a total, in which the panels hide the "
                "house's load. Read its phases too, add the inverter as [meters.solar], or use grid_limit_kw instead."
            )
