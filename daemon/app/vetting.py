"""Finds the mistakes in a configuration that show only when its parts are built. Nothing is started or touched."""

from datetime import UTC, datetime

from daemon.app.connecting import build_link
from daemon.app.equipment import build_equipment
from daemon.app.home_assistant import HomeAssistant
from daemon.config.model import Config
from daemon.domain.virtual_clock import VirtualClock
from daemon.tariffs.build import build_tariff


def vet(config: Config) -> None:
    clock = VirtualClock(datetime.now(UTC))
    build_tariff(config.tariff, config.home.timezone, config.folder, currency=config.home.currency)
    build_equipment(config, clock, build_link(config, announce=False), HomeAssistant(config, clock).drivers)
