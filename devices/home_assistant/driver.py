"""Builds devices from entities, and runs them."""

from contextlib import AsyncExitStack
from typing import Self

from devices.config import ChargerDeviceConfig, DeviceConfig
from devices.contracts import Car, Charger, DeviceSetupError, Meter
from devices.driver import Context, validated
from devices.home_assistant.car import EntityCar, WakeableEntityCar
from devices.home_assistant.charger import EntityCharger
from devices.home_assistant.connection import Connection
from devices.home_assistant.meter import EntityMeter
from devices.home_assistant.options import CarOptions, ChargerOptions, MeterOptions, Options


class EntityDriver:
    def __init__(self, connection: Connection | None) -> None:
        self._configured = connection
        self._running: list[EntityCharger | EntityMeter] = []
        self._exit = AsyncExitStack()

    def charger(self, config: ChargerDeviceConfig, context: Context) -> Charger:
        charger = EntityCharger(self._connection, _options(ChargerOptions, config), config, context)
        self._running.append(charger)
        return charger.charger

    def car(self, config: DeviceConfig, context: Context) -> Car:
        options = _options(CarOptions, config)
        return (WakeableEntityCar if options.wake else EntityCar)(self._connection, options, context)

    def meter(self, config: DeviceConfig, context: Context) -> Meter:
        meter = EntityMeter(self._connection, _options(MeterOptions, config), context)
        self._running.append(meter)
        return meter

    async def __aenter__(self) -> Self:
        await self._exit.enter_async_context(self._connection)
        for device in self._running:
            self._exit.push_async_callback(device.stop)
            device.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._exit.aclose()

    @property
    def _connection(self) -> Connection:
        if self._configured is None:
            raise DeviceSetupError("A device made of entities needs url and token in [home_assistant].")
        return self._configured


def _options[Chosen: Options](model: type[Chosen], config: DeviceConfig) -> Chosen:
    if config.topic:
        raise DeviceSetupError("A device made of entities has no topic; name the entities in its options.")
    return validated(model, config.options)
