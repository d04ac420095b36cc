import pytest

from devices.contracts import Message
from devices.library import built_in_names
from devices.recognise import questions, recognise
from devices.simulated.cars import Ovms, Saic
from devices.simulated.meters import DsmrReader, ShellyPro3EM, TasmotaSml
from devices.simulated.teslamate import TeslaMate
from devices.simulated.vehicle import Vehicle
from tests.support.bench import SIMULATORS


def one_of_each(bench):
    meters = {"shelly-pro-3em": ShellyPro3EM, "dsmr-reader": DsmrReader, "tasmota-sml": TasmotaSml}
    others = {name: kind for name, kind in SIMULATORS.items() if name != "ocpp"} | {"ovms": Ovms, "saic": Saic}
    return {
        "teslamate": bench.simulate(TeslaMate, Vehicle()),
        **{name: bench.simulate(kind) for name, kind in others.items()},
        **{name: bench.simulate(kind, lambda: (1, 2, 3), heartbeat_s=300) for name, kind in meters.items()},
    }


def test_every_profile_is_recognised_and_none_mistaken_for_another(bench):
    heard = bench.overhear()
    devices = one_of_each(bench)
    bench.wait(2)
    assert sorted(devices) == built_in_names()
    assert {(found.profile, found.topic) for found in recognise(heard)} == {(n, d.topic) for n, d in devices.items()}


def test_quiet_devices_answer_the_questions_and_stay_as_they_were(bench):
    devices = one_of_each(bench)
    bench.wait(5)
    heard = bench.overhear()
    bench.wait(0)
    quiet = {"shelly", "tasmota", "shelly-pro-3em", "tasmota-sml"}
    assert not quiet & {found.profile for found in recognise(heard)}
    for question in questions(heard):
        bench.say(question.topic, question.payload)
    assert quiet <= {found.profile for found in recognise(heard)}
    assert devices["shelly"].relay_on
    assert devices["tasmota"].relay_on


@pytest.mark.parametrize("topic", ["/online", "a\n/online", " /online", "{x}/online", "x" * 2000 + "/online", "a/b"])
def test_odd_topics_are_passed_over(topic):
    heard = [Message(topic, b"\xff"), Message("plug", b"[" * 5000)]
    assert (recognise(heard), questions(heard)) == ([], [])
