"""Finds out which devices are on a broker, without changing any."""

import asyncio

from daemon.app.connecting import connection_problem
from daemon.domain.errors import NightwattError
from devices.config import MqttConfig
from devices.contracts import Message
from devices.library import BUILT_IN, read_profile
from devices.mqtt import MqttLink
from devices.payload import MAX_PAYLOAD_BYTES
from devices.recognise import Found, questions, recognise

MOST_TOPICS = 20_000


async def survey(config: MqttConfig, listen_s: float) -> list[Found]:
    heard: dict[str, Message] = {}

    def note(message: Message) -> None:
        if len(heard) < MOST_TOPICS and len(message.payload) <= MAX_PAYLOAD_BYTES:
            heard[message.topic] = message

    link = MqttLink(config, announce=False)
    link.subscribe("#", note)
    async with link:
        if problem := await connection_problem(link):
            raise NightwattError(problem, code="unavailable")
        await asyncio.sleep(listen_s / 2)
        for question in questions(heard.values()):
            link.publish(question.topic, question.payload)
        await asyncio.sleep(listen_s / 2)
    return recognise(heard.values())


def is_wallbox(found: Found) -> bool:
    """As against a plug, which may just as well feed a freezer."""
    return found.kind == "charger" and "plugged" in read_profile(BUILT_IN / f"{found.profile}.toml")["read"]
