"""The link against a real broker."""

import asyncio
import shutil
import subprocess
import sys
from contextlib import asynccontextmanager

import pytest
from hypothesis import given
from hypothesis import strategies as st
from paho.mqtt.client import topic_matches_sub

from devices.build import Devices
from devices.config import ChargerDeviceConfig, MqttConfig
from devices.contracts import DeviceSetupError, Message, SetPoint
from devices.mqtt import FIRST_RETRY_S, MqttLink
from devices.simulated.embedded import free_port
from devices.simulated.go_e import GoE
from devices.simulated.vehicle import Vehicle
from devices.topics import DisjointFilters, overlap
from tests.support.broker import MOSQUITTO, Broker, until
from tests.support.certificates import self_signed

needs_mosquitto = pytest.mark.skipif(not (MOSQUITTO and shutil.which("mosquitto_passwd")), reason="needs Mosquitto")

DAEMON = """
import asyncio, sys
from devices.config import MqttConfig
from devices.mqtt import MqttLink

async def stay():
    async with MqttLink(MqttConfig(port=int(sys.argv[1]))):
        await asyncio.Event().wait()

asyncio.run(stay())
"""


@pytest.fixture
def broker():
    with Broker() as running:
        yield running


@asynccontextmanager
async def listening(broker, *filters, announce=False, **settings):
    link, heard = MqttLink(MqttConfig(port=broker.port, **settings), announce=announce), []
    for topic_filter in filters:
        link.subscribe(topic_filter, heard.append)
    async with link:
        await link.wait_connected()
        yield link, heard


async def problem_of(port, **settings):
    async with MqttLink(MqttConfig(port=port, **settings)) as link:
        await until(lambda: "has not answered yet" not in (link.problem or ""))
        return link.problem


def payloads(heard):
    return [message.payload.decode() for message in heard]


async def test_messages_arrive_once_in_order_and_marked_if_retained(broker):
    async with listening(broker) as (link, _):
        link.publish("a/old", "kept", retain=True)
    async with listening(broker, "a/#", "a/+", "a/new") as (link, heard):
        await until(lambda: heard)
        link.subscribe("a/old", lambda _: None)
        for number in range(500):
            link.publish("a/new", str(number))
        await until(lambda: len(heard) > 500)
    assert heard == [Message("a/old", b"kept", True), *(Message("a/new", b"%d" % number) for number in range(500))]


async def test_requests_pass_a_flood_of_reports_and_both_keep_their_order(broker):
    async with listening(broker, "report", "nightwatt/call") as (link, heard):
        for number in range(6000):
            link.publish("nightwatt/call" if number % 900 == 0 else "report", str(number))
        await until(lambda: len(heard) == 6000)
    numbers = list(map(int, payloads(heard)))
    assert [number for number in numbers if number % 900] == [number for number in range(6000) if number % 900]
    assert [number for number in numbers if not number % 900] == list(range(0, 6000, 900))
    assert numbers.index(5400) < numbers.index(5399)


async def test_reports_that_have_arrived_outlast_their_connection():
    async def burst(reader, writer):
        await reader.read(999)
        writer.write(b"\x20\x02\x00\x00")
        await reader.read(999)
        writer.write(b"\x30\x04\x00\x01a1" * 300)
        writer.close()
        server.close()

    async with await asyncio.start_server(burst, "127.0.0.1", port := free_port()) as server:
        link, heard = MqttLink(MqttConfig(port=port), announce=False), []
        link.subscribe("a", heard.append)
        async with link:
            await until(lambda: heard and not link.connected)
    assert len(heard) == 300


async def test_the_pause_between_tries_does_not_grow_from_one_restart_to_the_next(broker, monkeypatch):
    pauses, sleep = [], asyncio.sleep

    async def noting(seconds):
        if asyncio.current_task().get_name() == "mqtt":
            pauses.append(seconds)
        await sleep(seconds)

    monkeypatch.setattr("devices.mqtt.STEADY_S", 0)
    monkeypatch.setattr(asyncio, "sleep", noting)
    async with listening(broker) as (link, _):
        for _ in range(3):
            pauses.clear()
            broker.restart()
            await until(lambda: pauses)
            assert pauses[0] == FIRST_RETRY_S
            await link.wait_connected()


async def test_a_failing_handler_harms_no_other_and_an_ended_one_hears_no_more(broker):
    async with listening(broker, "done") as (link, heard):
        gone = []
        link.subscribe("a", lambda _: 1 / 0)
        link.subscribe("a", gone.append)()
        link.subscribe("a", lambda _: link.publish("done", "x" * 3_000_000))
        link.publish("a", "")
        await until(lambda: heard)
    assert (len(heard[0].payload), gone) == (3_000_000, [])


async def test_scenario_15_nothing_sent_during_an_outage_is_sent_after_it(broker, caplog):
    async with listening(broker, "command", "nightwatt/status", announce=True) as (link, heard):
        await until(lambda: heard)
        changes = []
        link.on_connection(changes.append)
        broker.stop()
        await until(lambda: "cannot be reached" in (link.problem or ""))
        assert not link.publish("command", "start")
        broker.start()
        await link.wait_connected()
        assert link.publish("command", "stop")
        await until(lambda: "stop" in payloads(heard))
        assert (payloads(heard), changes, link.problem) == (["online", "online", "stop"], [False, True], None)
    assert len([record for record in caplog.records if record.name == "devices.mqtt"]) == 1


async def test_the_status_is_offline_after_a_clean_end_and_after_a_kill(broker):
    async with listening(broker, "nightwatt/status") as (_, heard):
        async with listening(broker, announce=True):
            pass
        with subprocess.Popen([sys.executable, "-c", DAEMON, str(broker.port)]) as daemon:
            try:
                await until(lambda: len(heard) == 3)
            finally:
                daemon.kill()
        await until(lambda: len(heard) == 4)
        assert payloads(heard) == ["online", "offline"] * 2
    async with listening(broker, "nightwatt/status") as (_, heard):
        await until(lambda: heard)
        assert heard[0] == Message("nightwatt/status", b"offline", True)


async def test_a_charger_is_held_off_again_after_the_broker_restarts(broker, tmp_path):
    loop = asyncio.get_running_loop()
    async with listening(broker) as (link, _), listening(broker) as (device_link, _):
        device = GoE(device_link, loop, heartbeat_s=0.1)
        devices = Devices(link, loop, tmp_path)
        charger = devices.charger("garage", ChargerDeviceConfig(profile="go-e", topic=device.topic), voltage=230)
        async with devices:
            charger.command(SetPoint(False))
            await until(lambda: charger.state.confirmed)
            broker.stop()
            await until(lambda: charger.state.reachable is False)
            device.reboot()
            device.plug(Vehicle())
            assert device.power_kw > 0
            broker.start()
            await until(lambda: device.power_kw == 0 and charger.state.confirmed)
        device.close()


@needs_mosquitto
async def test_a_password_is_used_and_a_wrong_one_is_named(tmp_path, caplog):
    subprocess.run(["mosquitto_passwd", "-b", "-c", tmp_path / "users", "car", "s3cret"], check=True)
    with Broker(f"password_file {tmp_path}/users") as broker:
        assert await problem_of(broker.port, username="car", password="s3cret") is None
        assert "refused the user name or password" in await problem_of(broker.port, username="car", password="s3cre")
        assert "refused the user name or password" in await problem_of(broker.port)
    assert "s3cre" not in caplog.text


@needs_mosquitto
async def test_tls_checks_the_broker_and_shows_a_client_certificate(tmp_path):
    (certificate, key), (ours, our_key) = self_signed(tmp_path, "broker"), self_signed(tmp_path, "client")
    settings = f"allow_anonymous true\ncertfile {certificate}\nkeyfile {key}\ncafile {ours}\nrequire_certificate true"
    with Broker(settings) as broker:
        async with listening(broker, "a", ca_file=certificate, cert_file=ours, key_file=our_key) as (link, heard):
            sent = [str(number) * 500 for number in range(200)]
            for payload in sent:
                link.publish("a", payload)
            await until(lambda: len(heard) == len(sent))
            assert payloads(heard) == sent
        assert "not trusted" in await problem_of(broker.port, tls=True)
        assert "not trusted" in await problem_of(broker.port, host="localhost", ca_file=certificate)
        assert await problem_of(broker.port, ca_file=certificate)
        assert await problem_of(broker.port)


def test_a_missing_certificate_is_named(tmp_path):
    with pytest.raises(DeviceSetupError, match=r"mqtt\.ca_file: No such file"):
        MqttLink(MqttConfig(ca_file=tmp_path / "none.crt"))


async def test_a_server_that_is_no_broker_is_a_problem_not_a_crash():
    def answer(_, writer):
        writer.write(b"HTTP/1.1 400 Bad Request\r\n\r\n" * 9)
        writer.close()

    async with await asyncio.start_server(answer, "127.0.0.1", port := free_port()):
        assert f"127.0.0.1:{port}" in await problem_of(port)


def joined(levels):
    return st.lists(st.sampled_from(levels), min_size=1, max_size=3).map("/".join)


@given(filters=st.lists(joined("ab+") | joined("ab+").map("{}/#".format), max_size=5), topic=joined("abc"))
def test_the_broker_is_asked_for_each_wanted_topic_exactly_once(filters, topic):
    disjoint = DisjointFilters()
    for each in filters:
        assert overlap(each, topic) == topic_matches_sub(each, topic)
        disjoint.add(each)
    wanted = any(topic_matches_sub(each, topic) for each in filters)
    assert wanted <= sum(topic_matches_sub(each, topic) for each in disjoint.all()) <= 1
