"""The central system on a real socket."""

import asyncio
import base64
import json
import shutil
import ssl
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from pathlib import Path

import aiohttp
import pytest

from devices.build import Devices
from devices.config import ChargerDeviceConfig, OcppConfig
from devices.contracts import DeviceSetupError, SetPoint
from devices.simulated.broker import MemoryBroker
from devices.simulated.embedded import free_port
from tests.support.broker import until
from tests.support.certificates import self_signed

HERE = Path(__file__).parent
PASSWORD = "00ff10c0ffee00ff"


def central(port, *, tls=None, watchdog=False, **options):
    loop, (certificate, key) = asyncio.get_running_loop(), tls or (None, None)
    listening = OcppConfig(host="127.0.0.1", port=port, cert_file=certificate, key_file=key)
    devices = Devices(MemoryBroker(loop).link(), loop, HERE, ocpp=listening)
    config = ChargerDeviceConfig(profile="ocpp", phases=3, options={"identity": "CP1", "password": PASSWORD, **options})
    return devices, devices.charger("garage", config, voltage=230, watchdog=watchdog)


class Peer:
    def __init__(self, process):
        self.process, self.unread = process, []

    async def expect(self, method, part="params"):
        while not (found := [line for line in self.unread if line["method"] == method and part in line]):
            line = json.loads(await self.process.stdout.readline())
            assert "invalid" not in line
            self.unread.append(line)
        self.unread.remove(found[0])
        return found[0][part]

    async def call(self, method, **params):
        self.process.stdin.write(json.dumps([method, params]).encode() + b"\n")
        return await self.expect(method, "result")

    async def status(self, status):
        await self.call("StatusNotification", connectorId=1, errorCode="NoError", status=status)

    async def period(self):
        profile = (await self.expect("SetChargingProfile"))["csChargingProfiles"]
        return profile["chargingSchedule"]["chargingSchedulePeriod"][0]


@asynccontextmanager
async def independent_charger(port):
    if not (shutil.which("node") and (HERE / "node_modules/ocpp-rpc").is_dir()):
        pytest.skip("needs node, and: npm install --prefix tests/devices --no-package-lock --ignore-scripts")
    command = ["node", HERE / "ocpp_client.js", f"ws://127.0.0.1:{port}", "CP1", PASSWORD]
    process = await asyncio.create_subprocess_exec(*command, stdin=-1, stdout=-1)
    try:
        yield Peer(process)
    finally:
        if process.returncode is None:
            process.kill()
        await process.communicate()


@pytest.mark.parametrize(
    ("options", "period"),
    [
        ({"watchdog": True}, {"limit": 6.1}),
        ({"profile_kind": "Relative", "rate_unit": "W", "phase_switching": True}, {"limit": 1403, "numberPhases": 1}),
    ],
)
async def test_a_whole_charge_with_ocpp_rpc_in_strict_mode(options, period):
    port, now = free_port(), datetime.now(UTC).isoformat()
    devices, charger = central(port, **options)
    async with devices, independent_charger(port) as peer:
        charger.command(SetPoint(False))
        boot = await peer.call("BootNotification", chargePointVendor="Independent", chargePointModel="One")
        assert boot["status"] == "Accepted"
        assert (await peer.period())["limit"] == 0
        await peer.status("Preparing")
        assert (await peer.call("Authorize", idTag="04A1B2"))["idTagInfo"]["status"] == "Accepted"
        started = await peer.call("StartTransaction", connectorId=1, idTag="04A1B2", meterStart=1000, timestamp=now)
        charger.command(SetPoint(True, 6.15, 1))
        assert await peer.period() == {"startPeriod": 0, **period}
        await peer.status("Charging")
        samples = [{"value": "1500"}, {"value": "1.4", "measurand": "Power.Active.Import", "unit": "kW"}]
        await peer.call("MeterValues", connectorId=1, meterValue=[{"timestamp": now, "sampledValue": samples}])
        await until(lambda: charger.state.confirmed)
        state = charger.state
        assert (state.charging, state.power_kw, state.energy_total_kwh, state.tag) == (True, 1.4, 1.5, "04A1B2")
        assert "currentTime" in await peer.call("Heartbeat")
        assert await peer.call("DataTransfer", vendorId="x") == {"status": "UnknownVendorId"}
        stop = {"transactionId": started["transactionId"], "meterStop": 2000, "timestamp": now}
        await peer.call("StopTransaction", **stop)
        await peer.status("Available")
        assert (charger.state.plugged, charger.state.energy_total_kwh) == (False, 2)
        await peer.status("Preparing")
        charger.release()
        assert await peer.expect("ClearChargingProfile") == {"id": 1}
        assert (await peer.expect("RemoteStartTransaction"))["connectorId"] == 1
        assert (await peer.expect("ChangeConfiguration"))["key"] == "MeterValueSampleInterval"
    assert not charger.state.fault


def basic(credentials):
    return {"Authorization": f"Basic {base64.b64encode(credentials).decode()}"}


async def handshake(url, headers=None, protocol="ocpp1.6", **more):
    async with aiohttp.ClientSession() as session:
        try:
            async with session.ws_connect(url, headers=headers, protocols=[protocol], **more) as socket:
                await socket.send_json([2, "1", "Heartbeat", {}])
                return (await socket.receive_json())[:2]
        except aiohttp.WSServerHandshakeError as error:
            return error.status


async def test_only_a_known_identity_with_its_password_gets_in(caplog):
    port, right = free_port(), basic(f"CP1:{PASSWORD}".encode())
    async with central(port)[0]:
        for path, headers, outcome in [
            ("CP1", right, [3, "1"]),
            ("ocpp/CP1/", basic(b"CP1:" + bytes.fromhex(PASSWORD)), [3, "1"]),
            (f"{PASSWORD}/CP1", None, [3, "1"]),
            ("CP1", None, 401),
            ("CP1", basic(b"CP1:wrong"), 401),
            ("CP1", basic(b"CP1:"), 401),
            ("CP1", {"Authorization": "Basic é"}, 401),
            ("wrong/CP1", None, 401),
            ("CP2", right, 401),
            (PASSWORD, None, 401),
            ("", None, 401),
        ]:
            assert await handshake(f"ws://127.0.0.1:{port}/{path}", headers) == outcome, path
        assert await handshake(f"ws://127.0.0.1:{port}/CP1", right, "ocpp2.0.1") == 400
    assert len(caplog.records) == 3
    assert PASSWORD not in caplog.text


async def test_it_serves_tls(tmp_path):
    port, tls = free_port(), self_signed(tmp_path, "central")
    async with central(port, tls=tls)[0]:
        trusting = ssl.create_default_context(cafile=tls[0])
        assert await handshake(f"wss://127.0.0.1:{port}/{PASSWORD}/CP1", ssl=trusting) == [3, "1"]


async def test_an_oversized_message_ends_only_its_connection():
    port = free_port()
    url, (devices, charger) = f"ws://127.0.0.1:{port}/{PASSWORD}/CP1", central(port)
    async with devices, aiohttp.ClientSession() as session:
        async with session.ws_connect(url, protocols=["ocpp1.6"]) as socket:
            await socket.send_json([2, "1", "DataTransfer", {"data": "x" * 70_000}])
            assert (await socket.receive()).type is not aiohttp.WSMsgType.TEXT
        await until(lambda: charger.state.reachable is False)
        assert await handshake(url) == [3, "1"]


async def test_a_port_in_use_is_named():
    port = free_port()
    async with central(port)[0]:
        with pytest.raises(DeviceSetupError, match=f"Cannot listen for OCPP chargers on 127.0.0.1:{port}"):
            await central(port)[0].__aenter__()
