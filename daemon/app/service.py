"""Wires the whole service together, up to its doors."""

from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial

from daemon.agent.chat import Chat
from daemon.agent.models import Models
from daemon.app.chat import start_chat
from daemon.app.equipment import build_equipment
from daemon.app.extensions import start_extensions
from daemon.app.home_assistant import HomeAssistant
from daemon.app.records import Upkeep, audit, recall_prices, take_prices
from daemon.config.model import Config
from daemon.control.charging import Charging
from daemon.control.replanner import Offload, in_thread
from daemon.control.requests import Forecasts
from daemon.control.site import Site
from daemon.domain.clock import Clock
from daemon.domain.errors import NightwattError
from daemon.domain.events import Event, Signal
from daemon.interfaces.core import Core
from daemon.kernel.kernel import Kernel
from daemon.store.database import open_database
from daemon.store.documents import Documents
from daemon.tariffs.build import build_tariff
from daemon.tariffs.forecast import SolarForecast
from daemon.tariffs.updater import PriceUpdater
from devices.contracts import DeviceSetupError, Link


@dataclass(frozen=True, slots=True)
class Service:
    core: Core
    models: Models
    chat: Chat
    prices: PriceUpdater
    problems: list[str]  # the plugins and routines that were left out, and why


@dataclass(frozen=True, slots=True)
class Manner:
    """What a simulation does otherwise."""

    offload: Offload = in_thread
    heartbeat_s: float = 10.0
    uses_disk: bool = True
    forecasts: Forecasts | None = None


@asynccontextmanager
async def running_service(
    config: Config, clock: Clock, link: Link, *, observe: bool = False, manner: Manner | None = None
) -> AsyncIterator[Service]:
    manner, zone, folder = manner or Manner(), config.home.timezone, config.folder
    currency, data_dir = config.home.currency, config.data_dir if manner.uses_disk else None
    tariff = build_tariff(config.tariff, zone, folder, currency=currency)
    home_assistant = HomeAssistant(config, clock)
    devices, equipment = build_equipment(
        config, clock, link, home_assistant.drivers, observe=observe, data_dir=data_dir
    )
    async with AsyncExitStack() as stack:
        database = await stack.enter_async_context(open_database(data_dir))
        await recall_prices(config, tariff, database)
        prices = PriceUpdater(
            config.tariff,
            tariff,
            clock=clock,
            link=link,
            zone=zone,
            config_dir=folder,
            on_prices=lambda changed: take_prices(core, changed),
            currency=currency,
        )
        sun = _solar_forecast(config, clock, lambda: charging.replan())
        forecasts = manner.forecasts or Forecasts(
            (lambda: sun.spans) if sun else tuple, prices.weigh if config.tariff.carbon else None
        )
        site = Site(config, equipment, tariff, clock, await Documents.read(database), observing=observe)
        events = Signal[Event]()
        charging: Charging = Charging(site, database, events, forecasts, manner.offload, partial(_problems, sun))
        core = Core(config, clock, link, database, events, Kernel(clock, zone), tariff, charging)
        core.kernel.add_filter(audit(clock, database))
        models, chat = await start_chat(core, stack)
        problems = await start_extensions(core, models, chat, stack)
        await home_assistant.start(core, prices, stack)
        await stack.enter_async_context(prices)
        if sun:
            await stack.enter_async_context(sun)
        if signal := config.grid_signal:
            stack.callback(link.subscribe(signal.topic, lambda message: charging.hear_grid_signal(message.payload)))
        try:
            await stack.enter_async_context(devices)
        except DeviceSetupError as error:
            raise NightwattError(str(error)) from None
        await charging.start(manner.heartbeat_s)
        stack.callback(charging.stop)
        stack.push_async_callback(Upkeep(core, data_dir).close)
        yield Service(core, models, chat, prices, problems)


def _solar_forecast(config: Config, clock: Clock, on_change: Callable[[], object]) -> SolarForecast | None:
    if config.solar is None or config.solar.forecast is None:
        return None
    return SolarForecast(config.solar.forecast, clock=clock, zone=config.home.timezone, on_change=on_change)


def _problems(sun: SolarForecast | None) -> Mapping[str, str | None]:
    return {"solar forecast": sun.problem} if sun else {}
