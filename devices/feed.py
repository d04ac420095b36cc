"""Listens to one device as its profile describes, and knows whether it is alive."""

import logging
import math
from collections.abc import Callable, Iterable
from functools import partial
from re import Match
from typing import Protocol

from devices.contracts import Link, Message
from devices.driver import Context
from devices.library import PLACEHOLDER
from devices.payload import ABSENT, PayloadError, Probe, decode
from devices.profile import READINGS, Command, Profile, Value
from devices.watched import Alarm

log = logging.getLogger(__name__)

FIRST_WORD_S = 30.0
REREAD_S = 300.0
AVAILABILITY = frozenset({"online"})
VITAL_SIGNS = AVAILABILITY | {"heartbeat", "uptime"}


class Reader(Protocol):
    def refresh(self, live: set[str], changed: set[str]) -> None:
        """The feed has news: the readings that came just now, and those that differ from before.

        `changed` holds "reachable" when that did, and "restarted" after a reboot or a reconnection.
        """


class Feed:
    def __init__(self, link: Link, profile: Profile, context: Context, reader: Reader) -> None:
        self.values: dict[str, Value] = {}
        self.reachable: bool | None = None
        self._link, self._profile, self._context, self._reader = link, profile, context, reader
        self._most_phases = 0
        self._faults: dict[tuple[str, str], Value] = {}
        self._offline: set[str] = set()
        self._complained: set[str] = set()
        self._heard_at = self._warm_at = -math.inf
        self._shows_life = bool(profile.silence_s) or profile.reads("online")
        self._probes: dict[str, list[Probe]] = {}
        for name, source in profile.sources():
            self._probes.setdefault(source.topic, []).append(Probe(name, source, READINGS[profile.kind][name]))
        self._undo: dict[str | None, Callable[[], None]] = {}
        self._reread = Alarm(context.ticker, self.reread)
        self._silence = Alarm(context.ticker, self._check_silence)
        self._poll = Alarm(context.ticker, self._ask_regularly)

    def start(self) -> None:
        self._undo = {topic: self._subscribe(topic) for topic in self._probes}
        self._undo[None] = self._link.on_connection(self._on_connection)
        if self._profile.retains:
            self._reread.ring_by(self._context.ticker.time() + REREAD_S)
        self._heard_at = self._context.ticker.time()
        self._check_silence()
        self._ask_regularly()

    def stop(self) -> None:
        while self._undo:
            self._undo.popitem()[1]()
        for alarm in self._silence, self._poll, self._reread:
            alarm.cancel()

    def reread(self) -> None:
        """A device that speaks only on change never repeats a lost message, but a new subscription fetches it."""
        if self._undo and self._profile.retains:
            for topic, probes in self._probes.items():
                if not any(probe.name in VITAL_SIGNS for probe in probes):
                    end_old, self._undo[topic] = self._undo[topic], self._subscribe(topic)
                    end_old()
            self._reread.ring_by(self._context.ticker.time() + REREAD_S)

    def _subscribe(self, topic: str) -> Callable[[], None]:
        return self._link.subscribe(topic, partial(self._hear, self._probes[topic]))

    def flag(self, name: str) -> bool | None:
        value = self.values.get(name)
        return value if isinstance(value, bool) else None

    def number(self, name: str) -> float | None:
        value = self.values.get(name)
        return value if isinstance(value, float) else None

    def text(self, name: str) -> str | None:
        value = self.values.get(name)
        return value if isinstance(value, str) else None

    def per_phase(self, values: list[float | None]) -> tuple[float, ...] | None:
        """Trailing phases may be missing, as on a one-phase supply. A gap, or the loss of one, makes all unknown."""
        known = [value for value in values if value is not None]
        self._most_phases = max(self._most_phases, len(known))
        return tuple(known) if known and None not in values[: self._most_phases] else None

    def send(self, commands: Iterable[Command], fill: Callable[[Match[str]], str] | None = None) -> None:
        if self._undo and not self._context.observe:
            for command in commands:
                payload = command.payload
                self._link.publish(
                    command.topic, PLACEHOLDER.sub(fill, payload) if fill and "{" in payload else payload
                )

    def ask(self) -> None:
        for query in self._profile.write.query if self._undo else ():
            self._link.publish(query.topic, query.payload)

    def _ask_regularly(self) -> None:
        self.ask()
        if self._profile.poll_s:
            self._poll.ring_by(self._context.ticker.time() + self._profile.poll_s)

    def _hear(self, probes: list[Probe], message: Message) -> None:
        try:
            document = decode(message.payload)
        except PayloadError as error:
            self._complain(probes[0].name, error)
            return
        heard: set[str] = set()
        changed: set[str] = set()
        warming_up = self._profile.warm_up_s and self._context.ticker.time() < self._warm_at
        for probe in probes:
            if warming_up and probe.name != "online":
                continue
            try:
                value = probe.read(document)
            except PayloadError as error:
                self._complain(probe.name, error)
                if probe.is_number:  # the figure from before must not pass for a current one
                    self._store(probe, None, message, changed)
                continue
            if value is not ABSENT:
                self._store(probe, value, message, changed)
                heard.add(probe.name)
        live = set() if message.retained else heard
        # An empty message is someone clearing a retained topic, which says nothing of the device.
        if message.payload and not (live if self._shows_life else heard) <= AVAILABILITY:
            self._note_life(changed)
        if changed or not live <= VITAL_SIGNS:
            self._reader.refresh(live, changed)

    def _store(self, probe: Probe, value: Value, message: Message, changed: set[str]) -> None:
        name = probe.name
        if name == "online":
            self._note_availability(probe.topic, value, message.retained, changed)
            return
        if name == "fault":
            self._faults[probe.origin] = value
            value = next(filter(None, self._faults.values()), None)
        before = self.values.get(name, ABSENT)
        self.values[name] = value
        if name == "uptime" and isinstance(before, float) and isinstance(value, float) and value < before:
            changed.add("restarted")
        elif name not in VITAL_SIGNS and value != before:
            changed.add(name)

    def _note_availability(self, topic: str, online: Value, retained: bool, changed: set[str]) -> None:
        if online is False:
            self._offline.add(topic)
            self._set_reachable(False, changed)
        elif online:
            self._offline.discard(topic)
            if not self._offline and not self._profile.silence_s:  # with no heartbeat, its word is all there is
                self._set_reachable(True, changed)
            if not retained and self._profile.kind != "car":
                self._warm_at = self._context.ticker.time() + (self._profile.warm_up_s or 0)
                changed.add("restarted")
                self.ask()

    def _note_life(self, changed: set[str]) -> None:
        self._heard_at = self._context.ticker.time()
        # A gateway goes on publishing about a car that it has lost; a charger that speaks is there.
        if not self.reachable and not (self._offline and self._profile.kind == "car"):
            self._offline.clear()
            self._set_reachable(True, changed)
            self._check_silence()

    def _check_silence(self) -> None:
        unheard_charger = self.reachable is None and self._profile.kind == "charger"
        if not (silence_s := self._profile.silence_s or (FIRST_WORD_S if unheard_charger else None)):
            return
        if (due := self._heard_at + silence_s) > self._context.ticker.time():
            self._silence.ring_by(due)
        else:
            self._tell_reachable(False)

    def _on_connection(self, connected: bool) -> None:
        if connected:
            self.ask()
        if not (connected and self._profile.silence_s):
            self._tell_reachable(None if connected else False)

    def _tell_reachable(self, reachable: bool | None) -> None:
        changed: set[str] = set()
        self._set_reachable(reachable, changed)
        if changed:
            self._reader.refresh(set(), changed)

    def _set_reachable(self, reachable: bool | None, changed: set[str]) -> None:
        if reachable is not self.reachable:
            self.reachable = reachable
            changed.add("reachable")

    def _complain(self, name: str, error: PayloadError) -> None:
        if name not in self._complained:
            self._complained.add(name)
            log.warning("%s: cannot use the %s in a message, because %s", self._context.name, name, error)
