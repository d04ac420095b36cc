"""The WebSocket on which OCPP chargers connect. Only a known identity with its password gets in."""

import asyncio
import base64
import logging
from contextlib import suppress
from pathlib import Path
from ssl import PROTOCOL_TLS_SERVER, SSLContext
from typing import Self
from urllib.parse import unquote

from aiohttp import WSMsgType, web

from devices.config import OcppConfig
from devices.contracts import DeviceSetupError
from devices.driver import wait_while
from devices.ocpp.central import CentralSystem
from devices.ocpp.station import Station
from devices.payload import MAX_PAYLOAD_BYTES

log = logging.getLogger(__name__)

MOST_UNSENT = 256
CLOSE_TIMEOUT_S = 1.0
# aiohttp's complaints about a malformed request quote it, and the address may hold a password.
UNHEARD = logging.Logger(__name__, logging.CRITICAL + 1)


class SocketWire:
    def __init__(self, socket: web.WebSocketResponse) -> None:
        self._socket = socket
        self._outbox: asyncio.Queue[str] = asyncio.Queue()
        self._ending = asyncio.Event()

    def send(self, text: str) -> None:
        if self._outbox.qsize() < MOST_UNSENT:
            self._outbox.put_nowait(text)
        else:
            self.close()

    def close(self) -> None:
        self._ending.set()

    async def serve(self, station: Station) -> None:
        talk = station.attach(self)

        async def read() -> None:
            async for message in self._socket:
                if message.type is WSMsgType.TEXT:
                    talk.receive(message.data)
                await asyncio.sleep(0)  # a flood must not keep the control loop waiting

        tasks = [asyncio.create_task(job) for job in (read(), self._write(), self._ending.wait())]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            done.pop().result()
        finally:
            for task in tasks:
                task.cancel()
            station.detach(talk)

    async def _write(self) -> None:
        with suppress(ConnectionError):
            while True:
                await self._socket.send_str(await self._outbox.get())


class OcppServer(CentralSystem):
    def __init__(self, config: OcppConfig, config_dir: Path) -> None:
        super().__init__()
        self._config, self._tls = config, _tls_context(config, config_dir)
        self._refused: set[str] = set()

    async def __aenter__(self) -> Self:
        app = web.Application()
        app.router.add_get("/{path:.*}", self._serve)
        self._runner = web.AppRunner(app, access_log=None, logger=UNHEARD, shutdown_timeout=CLOSE_TIMEOUT_S)
        await self._runner.setup()
        host, port = self._config.host, self._config.port
        try:
            await web.TCPSite(self._runner, host, port, ssl_context=self._tls).start()
        except OSError as error:
            await self._runner.cleanup()
            raise DeviceSetupError(f"Cannot listen for OCPP chargers on {host}:{port}: {error.strerror}.") from None
        return await super().__aenter__()

    async def __aexit__(self, *_: object) -> None:
        try:
            await wait_while(lambda: any(station.busy for station in self.stations.values()))
        finally:
            await super().__aexit__()
            await self._runner.cleanup()

    async def _serve(self, request: web.Request) -> web.StreamResponse:
        station = self._admit(request)
        socket = web.WebSocketResponse(
            protocols=["ocpp1.6"], max_msg_size=MAX_PAYLOAD_BYTES, compress=False, timeout=CLOSE_TIMEOUT_S
        )
        if "ocpp1.6" not in request.headers.get("Sec-WebSocket-Protocol", ""):
            self._refuse(f"{station.options.identity!r} does not speak OCPP 1.6J")
            raise web.HTTPBadRequest(text="Connect with the WebSocket subprotocol ocpp1.6.")
        await socket.prepare(request)
        try:
            await SocketWire(socket).serve(station)
        except Exception:
            log.exception("The connection to an OCPP charger failed")
        return socket

    def _admit(self, request: web.Request) -> Station:
        *prefix, identity = map(unquote, request.rel_url.raw_path.strip("/").split("/"))
        station = self.stations.get(identity)
        offered = [part.encode(errors="replace") for part in prefix[-1:]]
        scheme, _, credentials = request.headers.get("Authorization", "").partition(" ")
        with suppress(ValueError):
            if scheme.lower() == "basic":
                offered.append(base64.b64decode(credentials).removeprefix(identity.encode() + b":"))
        if station and any(map(station.has_password, offered)):
            return station
        # An unknown identity is not quoted: in a mistyped address, it may be the password.
        self._refuse(f"{identity!r} gave a wrong password" if station else "its address ends in no known identity")
        raise web.HTTPUnauthorized(headers={"WWW-Authenticate": 'Basic realm="ocpp"'})

    def _refuse(self, reason: str) -> None:
        if reason not in self._refused:
            self._refused.add(reason)
            log.warning("Refusing an OCPP charger: %s", reason)


def _tls_context(config: OcppConfig, folder: Path) -> SSLContext | None:
    if config.cert_file is None:
        if config.key_file:
            raise DeviceSetupError("ocpp.key_file needs ocpp.cert_file.")
        return None
    context = SSLContext(PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(folder / config.cert_file, config.key_file and folder / config.key_file, "")
    except OSError as error:
        raise DeviceSetupError(f"Cannot use ocpp.cert_file or ocpp.key_file: {error.strerror}.") from None
    return context
