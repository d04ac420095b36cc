"""Tries every part of a configuration, by a rehearsal of the service that commands, stores and announces nothing."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from daemon.app.connecting import build_link, connection_problem, needs_broker, wait_until
from daemon.app.service import Manner, Service, running_service
from daemon.config.model import Config
from daemon.control.views import DeviceHealth
from daemon.domain.errors import NightwattError
from daemon.domain.money import speak_money
from daemon.domain.service_clock import ServiceClock
from daemon.interfaces.home_assistant.check import check_home_assistant
from daemon.store.folder import FILE_NAME
from daemon.store.migrations import require_known_format
from daemon.store.soundness import FAILURES, cause_of, read_only, remedy_for, require_intact, require_writable
from daemon.tariffs.fetch import can_fetch, fetch_prices
from daemon.tariffs.window import DAY
from devices.config import OcppConfig
from devices.contracts import Link, Message
from devices.simulated.embedded import free_port

DEVICE_KINDS = ("charger", "car", "meter")
DEVICE_REMEDIES = {
    "ocpp": "Point the charger at this computer and ocpp.port; it may take a minute to dial in (--wait-s 70).",
    "home-assistant": "See that its entities are available in Home Assistant.",
}
MQTT_REMEDY = (
    "See that it is on, uses this broker and publishes under its topic. "
    "`nightwatt init --config found.toml` lists the topics that are heard."
)


@dataclass(frozen=True, slots=True)
class Check:
    name: str
    ok: bool
    message: str
    remedy: str | None = None  # beside ok, a piece of advice


def _check(name: str, problem: str | None, all_well: str, remedy: str) -> Check:
    return Check(name, False, problem, remedy) if problem else Check(name, True, all_well)


class _Discreet:
    """A link that keeps off nightwatt's own topics, which may belong to a running service."""

    def __init__(self, link: Link, base_topic: str) -> None:
        self._link, self._prefix = link, f"{base_topic}/"

    @property
    def connected(self) -> bool:
        return self._link.connected

    def subscribe(self, topic_filter: str, handler: Callable[[Message], None]) -> Callable[[], None]:
        return self._link.subscribe(topic_filter, handler)

    def on_connection(self, listener: Callable[[bool], None]) -> Callable[[], None]:
        return self._link.on_connection(listener)

    def publish(self, topic: str, payload: str | bytes, *, retain: bool = False) -> bool:
        return topic.startswith(self._prefix) or self._link.publish(topic, payload, retain=retain)


async def check_up(config: Config, wait_s: float, of_running_service: Sequence[DeviceHealth] | None) -> list[Check]:
    """OCPP chargers stay connected to a running service, so there its word on them counts."""
    link, rehearsal = build_link(config, announce=False), _rehearsal(config, of_running_service is not None)
    known = {
        part.name: part
        for part in of_running_service or ()
        if part.kind == "charger" and part.name in config.chargers and config.chargers[part.name].profile == "ocpp"
    }
    discreet = _Discreet(link, config.mqtt.base_topic)
    async with (
        ServiceClock() as clock,
        link,
        running_service(rehearsal, clock, discreet, observe=True, manner=Manner(uses_disk=False)) as service,
    ):
        service.core.kernel.add_filter(_refuse_calls)

        def devices() -> list[DeviceHealth]:
            parts = (part for part in service.core.charging.health() if part.kind in DEVICE_KINDS)
            return [known.get(part.name, part) if part.kind == "charger" else part for part in parts]

        broker = await connection_problem(link) if needs_broker(config) else None
        _, prices, models, home_assistant = await asyncio.gather(
            wait_until(lambda: all(part.ok for part in devices()), 0 if broker else wait_s),
            _prices(service, wait_s),
            service.models.check(),
            check_home_assistant(config),
        )
        model_remedy = "Start its server, and compare base_url, model and api_key in [llm] with it."
        return [
            *_configuration(service),
            _store(config.data_dir),
            _check(
                "broker",
                broker,
                "It is connected." if link.connected else "None is needed.",
                "Start it, and compare [mqtt] with its address and account.",
            ),
            *(_device(config, part) for part in devices()),
            prices,
            *(
                Check(_model_key(model.name), model.ok, model.message, None if model.ok else model_remedy)
                for model in models
            ),
            *(Check(finding.name, finding.ok, finding.message) for finding in home_assistant),
        ]


def _rehearsal(config: Config, beside_service: bool) -> Config:
    silent = config.home_assistant.model_copy(update={"discovery": False, "webhook_url": None, "calendars": ()})
    ocpp = OcppConfig(host="127.0.0.1", port=free_port()) if beside_service else config.ocpp
    return config.model_copy(update={"home_assistant": silent, "ocpp": ocpp})


async def _refuse_calls(*_: object) -> None:
    raise NightwattError("A routine runs nothing during a check.")


def _model_key(name: str) -> str:
    return "llm" if name == "default" else f"llm.models.{name}"


def _configuration(service: Service) -> Iterator[Check]:
    advice = None if service.core.config.chargers else "It has no charger; add a [chargers] table."
    yield Check("configuration", True, "It is valid.", advice)
    for problem in service.problems:
        yield Check("plugins", False, problem, "Mend it or remove it; the rest runs without it.")
    if unguarded := service.core.charging.unguarded_fuse():
        yield Check("fuse", True, "Its limit is kept while nightwatt runs.", unguarded)


def _store(data_dir: Path) -> Check:
    database = data_dir / FILE_NAME
    try:
        require_writable(database)
        if database.exists():
            with read_only(database) as connection:
                require_known_format(connection.execute("PRAGMA user_version").fetchone()[0], database)
            require_intact(database)
    except NightwattError as error:
        return Check("store", False, error.message)
    except FAILURES as error:
        return Check("store", False, f"{database} is unusable ({cause_of(error)}).", f"{remedy_for(error)}.")
    return Check("store", True, f"It is in {data_dir}.")


def _device(config: Config, part: DeviceHealth) -> Check:
    table = f"{part.kind}s"
    remedy = DEVICE_REMEDIES.get(getattr(config, table)[part.name].profile, MQTT_REMEDY)
    if "fault" in part.message:
        remedy = "Clear the fault at the device."
    return Check(f"{table}.{part.name}", part.ok, part.message, None if part.ok else remedy)


async def _prices(service: Service, wait_s: float) -> Check:
    core, config = service.core, service.core.config
    home, now = config.home, core.clock.now()
    remedy = "Compare [tariff] with its source. Until prices arrive, nightwatt estimates them and charges at night."
    if can_fetch(config.tariff):
        try:
            fetching = fetch_prices(
                config.tariff,
                now - DAY,
                now + DAY,
                zone=home.timezone,
                config_dir=config.folder,
                currency=home.currency,
            )
            service.prices.offer(await fetching)
        except NightwattError as error:
            return Check("prices", False, error.message, remedy)
    elif config.tariff.feed:
        await wait_until(lambda: not core.tariff.at(now).estimated, wait_s)
    if config.tariff.feed and all(slot.estimated for slot in core.tariff.slots(now - timedelta(hours=2), now)):
        return Check("prices", False, core.tariff.problem or "There is no price for the present.", remedy)
    message = f"A kWh costs {speak_money(home.currency, core.tariff.at(now).price)} at present."
    return Check("prices", True, message, config.tariff.caveat or core.tariff.problem)
