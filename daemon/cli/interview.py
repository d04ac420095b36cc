"""The questions of `nightwatt init`. A flag answers its question in advance."""

import asyncio
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import click
from pydantic import ValidationError

from daemon.agent.config import LlmConfig
from daemon.app.survey import is_wallbox, survey
from daemon.cli.values import checked_as, checked_as_key
from daemon.config import raw
from daemon.config.model import HttpConfig
from daemon.config.starter import Table
from daemon.control.config import CarConfig, ChargerConfig, HomeConfig, MeterConfig
from daemon.domain.errors import NightwattError
from daemon.domain.section import Amount
from daemon.domain.validation import describe_invalid
from daemon.tariffs.config import TariffConfig, usual_currency
from daemon.tariffs.preset import preset_names
from daemon.tariffs.window import Hours, WindowConfig
from devices.config import MqttConfig
from devices.profile import Kind
from devices.recognise import Found

REQUIRED = object()
# The feeds that need no more than these answers; the others are written by hand.
FEED_QUESTIONS = {
    "octopus": ("product", "area"),
    "entsoe": ("area", "token"),
    "tibber": ("token",),
    "comed": (),
    **dict.fromkeys(("awattar", "nordpool", "energidataservice", "energy-charts"), ("area",)),
}
# A slip is asked for again, where the final check would lose every answer.
PORT, PRICE, HOURS = checked_as_key(MqttConfig, "port"), checked_as(Amount), checked_as(Hours)
PHASES, AMPS = (checked_as_key(ChargerConfig, key) for key in ("phases", "max_current_a"))
ZONE, CURRENCY, VOLTS, FUSE_AMPS = (
    checked_as_key(HomeConfig, key) for key in ("timezone", "currency", "voltage", "fuse_a")
)
BATTERY_KWH = checked_as_key(CarConfig, "capacity_kwh")
SPLIT_PHASE_CURRENCIES = ("USD", "CAD")


class Interview:
    def __init__(self, flags: Mapping[str, Any], *, asking: bool) -> None:
        self._flags, self._asking = flags, asking
        self.found: list[Found] = []

    def tables(self) -> list[Table]:
        mqtt = self._broker()
        devices = [*self._chargers(), *self._cars(), *self._meters()]
        tariff = self._tariff()
        home = self._home(tariff[0])
        http = Table(("http",), HttpConfig, {}, {"host": "0.0.0.0", "port": raw.DEFAULT_PORT})
        model = {"base_url": "http://127.0.0.1:11434/v1", "model": "qwen3"}
        llm = Table(("llm",), LlmConfig, model, note="Everyday sentences need no model.", used=False)
        return [home, mqtt, http, *tariff, *devices, llm]

    def _answer(self, flag: str, question: str, kind: Any = str, default: Any = REQUIRED, *, offer: Any = None) -> Any:
        """A default of None makes the answer optional. `offer` is a guess that only a person may accept."""
        if self._flags.get(flag) is not None:
            return self._flags[flag]
        if not self._asking:
            if default is REQUIRED:
                raise NightwattError(f"Give --{flag.replace('_', '-')}. {question}.")
            return default
        return click.prompt(
            question,
            default=offer if default is REQUIRED else "" if default is None else default,
            show_default=default is not None,
            value_proc=lambda text: None if default is None and text == "" else kind(text),
            hide_input=flag in ("password", "token"),
            err=True,
        )

    def _broker(self) -> Table:
        values = {
            "host": self._answer("host", "MQTT broker", default="127.0.0.1"),
            "port": self._answer("port", "Port", PORT, 8883 if self._flags["tls"] else 1883),
            "tls": self._flags["tls"] or None,
            "username": (username := self._answer("username", "User name, if it needs one", default=None)),
            "password": self._answer("password", "Password", default=None) if username else None,
        }
        try:
            config = MqttConfig.model_validate({key: value for key, value in values.items() if value is not None})
        except ValidationError as error:
            raise NightwattError(f"The broker: {describe_invalid(error, MqttConfig)}.") from None
        if listen_s := self._flags["listen_s"]:
            self._look_for_devices(config, listen_s)
        return Table(("mqtt",), MqttConfig, values)

    def _look_for_devices(self, config: MqttConfig, listen_s: float) -> None:
        click.echo(f"Listening for {listen_s} seconds...", err=True)
        try:
            self.found = asyncio.run(survey(config, listen_s))
        except NightwattError as error:
            if not self._flags["charger"]:
                message = f"{error.message} Check --host and --port, or go on without it by --listen-s 0."
                raise NightwattError(message, code=error.code) from None
            click.echo(error.message, err=True)
        for found in self.found:
            click.echo(f"Found: {found.title} at {found.topic!r}", err=True)

    def _candidates(self, kind: Kind, question: str, likely: Callable[[Found], bool]) -> list[tuple[Found, bool]]:
        """Each device of a kind, and whether to use it."""
        if named := self._flags[kind]:
            return [(_named_device(kind, text), True) for text in named]
        return [
            (found, self._confirm(f"{found.title} at {found.topic!r}: {question}", likely(found)))
            for found in self.found
            if found.kind == kind
        ]

    def _confirm(self, question: str, default: bool) -> bool:
        return click.confirm(question, default, err=True) if self._asking else default

    def _chargers(self) -> Iterator[Table]:
        example = Found("charger", "go-e", "go-eCharger/012345", "An example")
        candidates = self._candidates("charger", "does it charge your car?", is_wallbox) or [(example, False)]
        for name, found, used in _named("garage", candidates):
            values: dict[str, Any] = {"profile": found.profile, "topic": found.topic, "phases": 1, "max_current_a": 16}
            if used:
                values["phases"] = self._answer("phases", "  Phases wired to it", PHASES, 1)
                values["max_current_a"] = self._answer("max_current_a", "  Most current per phase, in A", AMPS, 16)
                if not self._asking and None in (self._flags["phases"], self._flags["max_current_a"]):
                    assumed = f"phases = {values['phases']} and max_current_a = {values['max_current_a']:g}"
                    click.echo(f"Assuming {assumed} for {name}; correct them if the wiring differs.", err=True)
            note = f"{found.title}. Make sure that phases and max_current_a match the wiring."
            yield Table(("chargers", name), ChargerConfig, values, note=note, used=used)

    def _cars(self) -> Iterator[Table]:
        sized = self._asking or self._flags["capacity_kwh"] is not None
        candidates = self._candidates("car", "does it charge here?", lambda _: sized)
        for name, found, used in _named("family", candidates):
            size = self._answer("capacity_kwh", "  Usable battery, in kWh", BATTERY_KWH) if used else 60
            values = {"capacity_kwh": size, "profile": found.profile, "topic": found.topic}
            yield Table(("cars", name), CarConfig, values, {"min_percent": 20}, note=found.title, used=used)
        if not any(used for _, used in candidates):
            size = self._answer("capacity_kwh", "Your car's battery in kWh, for goals in percent", BATTERY_KWH, None)
            if size is not None or not candidates:
                values = {"capacity_kwh": 60 if size is None else size}
                yield Table(("cars", "family"), CarConfig, values, used=size is not None)

    def _meters(self) -> Iterator[Table]:
        # A meter on some other line would hide the house's load from the fuse's guard, so none is assumed.
        candidates = self._candidates("meter", "does it measure the whole house?", lambda _: False)
        for name, found, used in _named("grid", candidates):
            note = f"{found.title}. Use it only if it measures the whole house."
            yield Table(
                ("meters", name), MeterConfig, {"profile": found.profile, "topic": found.topic}, note=note, used=used
            )

    def _tariff(self) -> list[Table]:
        keys = ("preset", "feed", "area", "product", "token", "price", "off_peak_price", "off_peak_hours")
        values = {key: self._flags[key] for key in keys}
        if all(value is None for value in values.values()):
            if not self._asking:
                raise NightwattError("Give the tariff with --price, --preset or --feed.")
            values |= self._choose_tariff()
        if values["feed"]:
            for key in FEED_QUESTIONS.get(values["feed"], ()):
                values[key] = self._answer(key, (TariffConfig.model_fields[key].description or key).rstrip("."))
            return [Table(("tariff",), TariffConfig, values, {"surcharge": 0.15})]
        price = "Price per kWh outside off-peak, such as 0.30"
        values["price"] = self._answer("price", price, PRICE, None if values["preset"] else REQUIRED)
        if values["preset"]:
            values["off_peak_price"] = self._answer("off_peak_price", "Off-peak price per kWh", PRICE, None)
            return [Table(("tariff",), TariffConfig, values)]
        given = values.pop("off_peak_price") is not None
        hours = self._answer(
            "off_peak_hours", "Off-peak hours, such as 21:00-07:00", HOURS, REQUIRED if given else None
        )
        del values["off_peak_hours"]
        cheap = self._answer("off_peak_price", "Off-peak price per kWh", PRICE) if hours else 0.12
        window = {"name": "off-peak", "hours": hours or "21:00-07:00", "price": cheap}
        return [
            Table(("tariff",), TariffConfig, values),
            Table(("tariff", "windows"), WindowConfig, window, {"days": "mon-fri"}, used=bool(hours), repeated=True),
        ]

    def _choose_tariff(self) -> dict[str, str]:
        presets, feeds = preset_names(), list(FEED_QUESTIONS)
        click.echo(f"Built-in tariffs: {', '.join(presets)}\nDynamic prices: {', '.join(feeds)}", err=True)
        choice = click.Choice([*presets, *feeds, "own"], case_sensitive=False)
        chosen = click.prompt(
            "One of those, or Enter to set your own times next", "own", type=choice, show_choices=False, err=True
        )
        return {} if chosen == "own" else {"preset" if chosen in presets else "feed": chosen}

    def _home(self, tariff: Table) -> Table:
        preset, feed = str(tariff.values.get("preset")), str(tariff.values.get("feed"))
        usual = usual_currency(preset if preset in preset_names() else None, feed) or "EUR"
        zone = self._answer("timezone", "The home's time zone, such as Europe/Berlin", ZONE, offer=_host_zone())
        currency = self._answer("currency", "Currency", CURRENCY, usual).upper()
        values = {
            "timezone": zone,
            "currency": currency,
            "voltage": self._answer("voltage", "Voltage", VOLTS, 240 if currency in SPLIT_PHASE_CURRENCIES else 230),
            "fuse_a": self._answer("fuse_a", "Main fuse per phase in A, to stay below it", FUSE_AMPS, None),
        }
        return Table(("home",), HomeConfig, values, {"fuse_a": 35, "departure": "07:00"})


def _named_device(kind: Kind, text: str) -> Found:
    profile, _, topic = text.partition(":")
    if not (profile and topic):
        raise NightwattError(f"Write --{kind} as PROFILE:TOPIC, such as go-e:go-eCharger/012345.")
    return Found(kind, profile, topic, f"Your {kind}")


def _named(stem: str, candidates: list[tuple[Found, bool]]) -> Iterator[tuple[str, Found, bool]]:
    for number, (found, used) in enumerate(sorted(candidates, key=lambda candidate: not candidate[1]), 1):
        yield stem if number == 1 else f"{stem}{number}", found, used


def _host_zone() -> str | None:
    """A server that is left on UTC says nothing about the home."""
    name = str(Path("/etc/localtime").resolve()).partition("zoneinfo/")[2]
    return name if "/" in name and not name.startswith("Etc/") else None
