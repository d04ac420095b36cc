"""The driver behind `profile = "ocpp"`, short of its sockets."""

from dataclasses import replace
from typing import NoReturn, Self

from devices.config import ChargerDeviceConfig, DeviceConfig
from devices.contracts import Charger, DeviceSetupError
from devices.driver import Context, validated
from devices.ocpp.connector import Connector
from devices.ocpp.options import OcppOptions
from devices.ocpp.station import Station
from devices.reconciler import LEAST_CURRENT_A


class CentralSystem:
    def __init__(self) -> None:
        self.stations: dict[str, Station] = {}

    def charger(self, config: ChargerDeviceConfig, context: Context) -> Charger:
        options = validated(OcppOptions, config.options)
        if min(config.min_current_a, config.max_current_a) < LEAST_CURRENT_A:
            raise DeviceSetupError(f"min_current_a and max_current_a must be {LEAST_CURRENT_A:g} A or more.")
        station = self.stations.setdefault(options.identity, Station(options, context))
        if options.connector in station.connectors:
            raise DeviceSetupError("Another charger has the same identity and connector.")
        if options.password != station.options.password:
            raise DeviceSetupError("Another charger has the same identity, but another password.")
        connector = station.connectors[options.connector] = Connector(
            options, config, replace(context, now=station.now)
        )
        return connector.charger

    def car(self, config: DeviceConfig, context: Context) -> NoReturn:
        raise DeviceSetupError("The profile 'ocpp' describes a charger.")

    meter = car

    async def __aenter__(self) -> Self:
        for station in self.stations.values():
            station.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        for station in self.stations.values():
            station.stop()
