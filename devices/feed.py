"""Listens to one device as its profile describes, and knows whether it is alive."""

import logging
import math
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, Protocol

from devices.contracts import Link, Message
from devices.driver import Context
from devices.library import PLACEHOLDER
from devices.payload import ABSENT, PayloadError, decode, interpret, pick, word
from devices.profile import LINES, READINGS, Command, Profile, Source, Value
from devices.watched import Alarm

log = logging.getLogger(__name__)

Sources = list[tuple[str, Source]]
FIRST_WORD_S = 30.0
VITAL_SIGNS = frozenset({"online", "heartbeat", "uptime"})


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
        self._quantities = READINGS[profile.kind]
        self._faults: dict[tuple[str, str], Value] = {}
        self._offline: set[str] = set()
        self._complained: set[str] = set()
        self._heard_at = self._warm_at = -math.inf
        self._shows_life = bool(profile.silence_s) or profile.reads("online")
        self._undo: list[Callable[[], None]] = []
        self._silence = Alarm(context.ticker, self._check_silence)
        self._poll = Alarm(context.ticker, self._ask_regularly)

    def start(self) -> None:
        by_topic: dict[str, Sources] = {}
        for name, source in self._profile.sources():
            by_topic.setdefault(source.topic, []).append((name, source))
        self._undo = [self._link.subscribe(topic, partial(self._hear, each)) for topic, each in by_topic.items()]
        self._undo.append(self._link.on_connection(self._on_connection))
        self._heard_at = self._context.ticker.time()
        self._check_silence()
        self._ask_regularly()

    def stop(self) -> None:
        while self._undo:
            self._undo.pop()()
        self._silence.cancel()
        self._poll.cancel()

    def flag(self, name: str) -> bool | None:
        value = self.values.get(name)
        return value if isinstance(value, bool) else None

    def number(self, name: str) -> float | None:
        value = self.values.get(name)
        return value if isinstance(value, float) else None

    def text(self, name: str) -> str | None:
        value = self.values.get(name)
        return value if isinstance(value, str) else None

    def per_phase(self, read: Callable[[str], float | None]) -> tuple[float, ...] | None:
        """One value a phase. Trailing phases may be missing, as on a one-phase supply; a gap makes all unknown."""
        values = [read(line) for line in LINES]
        known = tuple(value for value in values if value is not None)
        return known if known and None not in values[: len(known)] else None

    def send(self, commands: Iterable[Command], values: Mapping[str, str] | None = None) -> None:
        if self._undo and not self._context.observe:
            for command in commands:
                payload = PLACEHOLDER.sub(lambda found: (values or {}).get(found[1], found[0]), command.payload)
                self._link.publish(command.topic, payload)

    def ask(self) -> None:
        for query in self._profile.write.query if self._undo else ():
            self._link.publish(query.topic, query.payload)

    def _ask_regularly(self) -> None:
        self.ask()
        if self._profile.poll_s:
            self._poll.ring_by(self._context.ticker.time() + self._profile.poll_s)

    def _hear(self, sources: Sources, message: Message) -> None:
        try:
            document = decode(message.payload)
        except PayloadError as error:
            self._complain(sources[0][0], error)
            return
        heard, changed = set[str](), set[str]()
        warming_up = self._profile.warm_up_s and self._context.ticker.time() < self._warm_at
        for name, source in sources:
            if warming_up and name != "online":
                continue
            try:
                if (raw := _raw_value(document, name, source)) is not ABSENT:
                    self._store(name, source, interpret(raw, source, self._quantities[name]), message, changed)
                    heard.add(name)
            except PayloadError as error:
                self._complain(name, error)
        live = set() if message.retained else heard
        # An empty message is someone clearing a retained topic, which says nothing of the device.
        if message.payload and (live if self._shows_life else heard) - {"online"}:
            self._note_life(changed)
        if changed or live - VITAL_SIGNS:
            self._reader.refresh(live, changed)

    def _store(self, name: str, source: Source, value: Value, message: Message, changed: set[str]) -> None:
        if name == "online":
            self._note_availability(source.topic, value, message.retained, changed)
            return
        if name == "fault":
            self._faults[source.topic, source.path] = value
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
            log.warning("%s: ignoring a message with its %s, because %s", self._context.name, name, error)


def _raw_value(document: Any, name: str, source: Source) -> Any:
    if any(word(pick(document, path)) != expected for path, expected in source.only_if.items()):
        return ABSENT
    raw = pick(document, source.path)
    if raw is ABSENT and name == "online" and isinstance(document, str):
        return document  # older bridges send the bare word
    return source.absent if raw is ABSENT and source.absent is not None and isinstance(document, dict) else raw
