"""The one lasting connection to Home Assistant, shared by its devices, prices and calendars."""

import asyncio
import logging
from collections.abc import Callable, Iterable
from typing import Self

from devices.home_assistant.entities import Entities
from devices.home_assistant.session import NOT_CONNECTED, HomeAssistantError, Session, TokenRefusedError, open_session

log = logging.getLogger(__name__)

FIRST_RETRY_S = 0.1
LONGEST_RETRY_S = 10.0
REFUSED_RETRY_S = 3600.0  # Home Assistant can ban an address for failed logins


class Connection:
    """Stays connected while any `async with` block is open. Entering does not wait for Home Assistant."""

    def __init__(self, url: str, token: str) -> None:
        self._url, self._token = url, token.strip()
        self._watched: list[Entities] = []
        self._unsubscribed = asyncio.Event()
        self._session: Session | None = None
        self._users = 0
        self._outage_logged = False

    async def __aenter__(self) -> Self:
        self._users += 1
        if self._users == 1:
            self._task = asyncio.create_task(self._stay_connected(), name="home-assistant")
        return self

    async def __aexit__(self, *_: object) -> None:
        self._users -= 1
        if not self._users:
            self._task.cancel()
            await asyncio.wait([self._task])

    @property
    def session(self) -> Session:
        """Nothing is queued: what cannot be sent now is never sent."""
        if self._session is None:
            raise HomeAssistantError(NOT_CONNECTED)
        return self._session

    def watch(self, entity_ids: Iterable[str | None], listener: Callable[[set[str]], object]) -> Entities:
        """Call back on connecting, on every change and on disconnecting, with the entities that took a new value."""
        entities = Entities(filter(None, entity_ids), listener)
        self._watched.append(entities)
        self._unsubscribed.set()
        return entities

    async def _stay_connected(self) -> None:
        retry_s = FIRST_RETRY_S
        while True:
            began = asyncio.get_running_loop().time()
            try:
                async with open_session(self._url, self._token) as session:
                    await self._serve(session)
            except HomeAssistantError as error:
                if not self._outage_logged or isinstance(error, TokenRefusedError):
                    log.warning("%s Trying again until it works.", error)
                    self._outage_logged = True
                if isinstance(error, TokenRefusedError):
                    retry_s = REFUSED_RETRY_S
                elif asyncio.get_running_loop().time() > began + 60:
                    retry_s = FIRST_RETRY_S
            for entities in self._watched:
                entities.forget()
            await asyncio.sleep(retry_s)
            retry_s = min(retry_s * 2, LONGEST_RETRY_S)

    async def _serve(self, session: Session) -> None:
        self._session, subscribed = session, 0
        session.ended.add_done_callback(lambda _: self._unsubscribed.set())
        if self._outage_logged:
            log.info("Home Assistant is connected again")
            self._outage_logged = False
        try:
            while not session.ended.done():
                self._unsubscribed.clear()
                for entities in self._watched[subscribed:]:
                    subscribed += 1
                    await _subscribe(session, entities)
                await self._unsubscribed.wait()
        finally:
            self._session = None
        raise HomeAssistantError("Home Assistant closed the connection.")


async def _subscribe(session: Session, entities: Entities) -> None:
    if entities.ids:
        await session.subscribe({"type": "subscribe_entities", "entity_ids": entities.ids}, entities.apply)
    else:  # an empty list would subscribe to the whole house
        entities.apply({})
