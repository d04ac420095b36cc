"""`nightwatt run` as a process, with a real broker and a simulated go-e."""

import json

from tests.support.process import GARAGE, Daemon, Listener, tariff, wait_until

STATE, COMMAND = "nightwatt/garage/state", "nightwatt/garage/command"


def reports(mqtt, go_e, *, charging):
    def agree():
        state = json.loads((mqtt.on(STATE) or ["{}"])[-1])
        return (go_e.power_kw > 0) == charging and state.get("charging") == charging and state["confirmed"] and state

    return wait_until(agree, f"charging to be {charging}")


def starts(go_e):
    return go_e.commands.count((f"{go_e.topic}/frc/set", "2"))


def test_a_go_e_is_held_at_peak_started_off_peak_and_stopped_by_mqtt_and_by_chat(tmp_path, broker, mqtt, go_e):
    assert go_e.power_kw > 0
    with Daemon(tmp_path, broker.port) as daemon:
        assert not reports(mqtt, go_e, charging=False)["off_peak"]
        answer = daemon.chat("Can you start charging it if it is an off-peak period?")
        assert "off-peak" in answer["reply"].lower()
        assert daemon.status()["order"] is None
        assert starts(go_e) == 0

        daemon.configure(tariff(off_peak=True) + GARAGE)
        daemon.reload()
        assert reports(mqtt, go_e, charging=True)["off_peak"]

        mqtt.publish(COMMAND, "stop")
        assert reports(mqtt, go_e, charging=False)["rule"] == "stop_order"
        mqtt.publish(COMMAND, "start")
        reports(mqtt, go_e, charging=True)

        assert [call["function"] for call in daemon.chat("stop charging")["calls"]] == ["car_charger.stop"]
        reports(mqtt, go_e, charging=False)

        assert mqtt.on("nightwatt/status")[-1] == "online"
        assert daemon.stop() == 0
        wait_until(lambda: mqtt.on("nightwatt/status")[-1] == "offline")
        assert "Traceback" not in daemon.log


def test_scenario_15_a_stop_survives_kill_and_a_broker_restart_and_a_retained_start(tmp_path, broker, mqtt, go_e):
    with Daemon(tmp_path, broker.port, tariff(off_peak=True) + GARAGE) as daemon:
        reports(mqtt, go_e, charging=True)
        assert mqtt.call("1", "car_charger.stop")["result"]["saved"]
        reports(mqtt, go_e, charging=False)
        started = starts(go_e)
        daemon.kill()
        mqtt.wait_for("nightwatt/status", lambda status: status == "offline")

        broker.restart()
        with Listener(broker.port) as after:
            go_e.keys["frc"] = 0  # it has rebooted meanwhile, and charges by its own logic
            after.publish(COMMAND, "start", retain=True)
            after.publish("nightwatt/call", {"function": "car_charger.start"}, retain=True)
            after.publish("nightwatt/chat", "start charging", retain=True)
            after.wait_for("nightwatt/chat")
            daemon.start()
            assert reports(after, go_e, charging=False)["rule"] == "stop_order"
            assert after.call("2", "car_charger.status")["result"]["order"]["kind"] == "stop"
        assert starts(go_e) == started


def test_observing_explains_but_commands_nothing(tmp_path, broker, mqtt, go_e):
    with Daemon(tmp_path, broker.port, options=["--observe"]) as daemon:
        wait_until(lambda: daemon.status()["reachable"])
        assert "only observing" in daemon.call("car_charger.stop")["message"]
        assert "would hold it off" in daemon.call("car_charger.explain")["message"]
        assert daemon.cli("release").returncode == 2
        assert daemon.stop() == 0
        mqtt.wait_for("nightwatt/status", lambda status: status == "offline")
    assert [message for message in mqtt.heard if message.topic.endswith("frc/set")] == []
    assert go_e.power_kw > 0


def test_release_hands_the_charger_back_with_or_without_the_service(tmp_path, broker, mqtt, go_e):
    with Daemon(tmp_path, broker.port) as daemon:
        wait_until(lambda: go_e.keys["frc"] == 1)
        assert daemon.cli("release").returncode == 0
        wait_until(lambda: go_e.keys["frc"] == 0)
        daemon.call("car_charger.resume")
        wait_until(lambda: go_e.keys["frc"] == 1)
    released = daemon.cli("release", "--json")
    assert json.loads(released.stdout)["released"] == ["garage"]
    wait_until(lambda: go_e.keys["frc"] == 0)
