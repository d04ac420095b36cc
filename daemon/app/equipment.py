"""The configured devices."""

from collections.abc import Mapping
from pathlib import Path

from daemon.config.model import Config
from daemon.control.site import Equipment
from daemon.control.wiring import MAIN, circuits_of, is_metered
from daemon.domain.clock import Clock
from daemon.domain.errors import NightwattError
from devices.build import Devices
from devices.contracts import DeviceSetupError, Link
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
    return devices, Equipment(chargers, cars, meters)
