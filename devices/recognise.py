"""Tells which devices are on a broker, from the messages overheard there."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from devices.config import DeviceConfig
from devices.contracts import Message
from devices.library import BUILT_IN, Library, built_in_names, read_profile
from devices.payload import ABSENT, PayloadError, decode, pick, steps
from devices.profile import Kind
from devices.topics import is_plain_topic


@dataclass(frozen=True, slots=True, order=True)
class Found:
    kind: Kind
    profile: str
    topic: str  # it may hold an account name or a VIN: fit for the owner's screen and config, not for a log
    title: str


def recognise(messages: Iterable[Message]) -> list[Found]:
    heard = [message for message in messages if message.payload]
    found = {
        Found(raw["kind"], name, topic, raw["title"])
        for name, raw in _profiles()
        for sign in raw["recognise"]
        for topic in _base_topics(sign, heard)
    }
    return sorted(found)


def questions(messages: Iterable[Message]) -> list[Message]:
    """Status requests that make quiet devices show themselves. None of them changes anything."""
    heard, library = list(messages), Library(Path(), [])
    asked = {
        (query.topic, query.payload)
        for name, raw in _profiles()
        if "suspect" in raw
        for topic in _base_topics({"topic": raw["suspect"]}, heard)
        for query in library.load(DeviceConfig(profile=name, topic=topic), raw["kind"]).write.query
    }
    return [Message(topic, payload.encode()) for topic, payload in sorted(asked)]


def _profiles() -> Iterator[tuple[str, dict[str, Any]]]:
    return ((name, read_profile(BUILT_IN / f"{name}.toml")) for name in built_in_names())


def _base_topics(sign: Mapping[str, Any], heard: list[Message]) -> set[str]:
    pattern = re.compile("([^{}]{0,199}[^{}/])".join(map(re.escape, sign["topic"].split("{topic}"))))
    return {
        match[1]
        for message in heard
        if (match := pattern.fullmatch(message.topic))
        and message.topic.startswith(sign.get("starts", ""))
        and is_plain_topic(match[1])
        and match[1] == match[1].strip()
        and _holds(message, sign.get("paths", ()))
    }


def _holds(message: Message, paths: Iterable[str]) -> bool:
    try:
        return all(pick(decode(message.payload), steps(path)) is not ABSENT for path in paths)
    except PayloadError:
        return False
