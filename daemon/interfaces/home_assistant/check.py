"""Tests the `[home_assistant]` settings and each named entity, and says how to mend what fails."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

from daemon.config.home_assistant import PROFILE
from daemon.config.model import Config
from daemon.interfaces.home_assistant.calendars import AHEAD_DAYS, read_events
from daemon.interfaces.home_assistant.channels import Webhook
from daemon.interfaces.home_assistant.needs import need_of
from devices.config import DeviceConfig
from devices.contracts import DeviceSetupError
from devices.driver import validated
from devices.home_assistant.entities import Entities
from devices.home_assistant.options import CarOptions, ChargerOptions, MeterOptions, Options
from devices.home_assistant.session import HomeAssistantError, Session, open_session


@dataclass(frozen=True, slots=True)
class Finding:
    name: str
    ok: bool
    message: str


async def check_home_assistant(config: Config) -> list[Finding]:
    """This commands nothing and sends no notification."""
    settings, findings = config.home_assistant, []
    if settings.webhook_url:
        problem = await Webhook(settings.webhook_url.get_secret_value(), config.home.timezone).problem()
        findings.append(Finding("webhook", problem is None, problem or "It answers."))
    if settings.url and settings.token:
        try:
            async with open_session(settings.url, settings.token.get_secret_value().strip()) as session:
                findings.append(Finding("Home Assistant", True, "It accepts the token."))
                for name, options in _entity_devices(config):
                    findings.append(await _check_device(session, name, options))
                findings += [await _check_calendar(session, config, index) for index in range(len(settings.calendars))]
        except HomeAssistantError as error:
            findings.append(Finding("Home Assistant", False, str(error)))
    return findings


def _entity_devices(config: Config) -> Iterator[tuple[str, Options]]:
    tables: list[tuple[str, Mapping[str, DeviceConfig | None], type[Options]]] = [
        ("chargers", config.chargers, ChargerOptions),
        ("cars", {name: car.device for name, car in config.cars.items()}, CarOptions),
        ("meters", config.meters, MeterOptions),
    ]
    for table, devices, model in tables:
        for name, device in devices.items():
            if device and device.profile == PROFILE:
                with suppress(DeviceSetupError):  # building the devices reports that
                    yield f"{table}.{name} entities", validated(model, device.options)


async def _check_device(session: Session, name: str, options: Options) -> Finding:
    entities = Entities(options.entity_ids(), lambda _: None, log_problems=False)
    entities.apply(await session.first_event({"type": "subscribe_entities", "entity_ids": entities.ids}))
    problems = list(options.problems(entities))
    return Finding(name, not problems, " ".join(problems) or f"All {len(entities.ids)} are usable.")


async def _check_calendar(session: Session, config: Config, index: int) -> Finding:
    name, calendar = f"calendar {index + 1}", config.home_assistant.calendars[index]
    if calendar.car not in config.cars and (calendar.car or len(config.cars) > 1):
        return Finding(
            name, False, f"Set its car to one of those in [cars]: {', '.join(config.cars) or 'there is none'}."
        )
    try:
        events = await read_events(session, calendar.entity)
    except HomeAssistantError as error:
        return Finding(name, False, f"{error} Check home_assistant.calendars.")
    needs = sum(need_of(event, calendar, config.home.timezone) is not None for event in events)
    return Finding(name, True, f"Of {len(events)} events in {AHEAD_DAYS} days, {needs} name a distance or a level.")
