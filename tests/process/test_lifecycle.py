"""Starting, reloading and stopping, also on data that is not as it should be."""

import json
import os
import re
import socket
import sqlite3
import subprocess
from contextlib import closing

import pytest

from benchmarks.daemon_crashes import crash
from tests.support.process import GARAGE, NIGHTWATT, PATIENCE_S, Daemon, tariff, wait_until

PEAK = tariff(off_peak=False) + GARAGE


def test_nothing_acknowledged_is_lost_to_kills_and_broker_restarts(tmp_path):
    run = crash(tmp_path, rounds=3, seed=1)
    assert run.counts["acknowledged"] >= 3
    assert run.losses == []


def test_systemd_hears_of_readiness_reloads_and_the_end_and_a_bad_reload_keeps_the_old(tmp_path, broker, go_e):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager, socket.create_server(("127.0.0.1", 0)) as taken:
        manager.bind(str(tmp_path / "notify"))
        manager.settimeout(PATIENCE_S)

        def hear(word):
            while not manager.recv(4096).decode().startswith(word):
                pass

        def reload(tables=None):
            if tables:
                daemon.configure(tables)
            daemon.reload()
            hear("RELOADING=1")
            hear("READY=1")

        env = {"NOTIFY_SOCKET": str(tmp_path / "notify"), "WATCHDOG_USEC": "2000000"}
        with Daemon(tmp_path, broker.port, env=env) as daemon:
            hear("READY=1")
            hear("WATCHDOG=1")
            order = daemon.call("car_charger.start")["until"]

            reload(PEAK.replace("phases", "phazes"))
            assert "unknown key 'chargers.garage.phazes'" in daemon.log
            reload(PEAK.replace('"go-e"', '"goe"'))
            assert "'goe'" in daemon.log
            assert daemon.log.count("Ready.") == 1

            daemon.configure(PEAK.replace("0.30", "0.99"))
            daemon.config.write_text(daemon.config.read_text().replace(str(daemon.port), str(taken.getsockname()[1])))
            reload()
            assert daemon.log.count("the old one stays") == 3
            assert daemon.status()["price"] == 0.30

            reload(PEAK.replace("0.30", "0.45"))
            assert (daemon.status()["price"], daemon.status()["order"]["until"]) == (0.45, order)

            assert daemon.stop() == 0
            hear("STOPPING=1")


def test_a_second_instance_is_refused_and_disturbs_nothing(tmp_path, broker, mqtt):
    with Daemon(tmp_path, broker.port) as daemon:
        second = daemon.cli("run")
        assert second.returncode == 2
        assert "Another nightwatt is already running" in second.stderr
        assert mqtt.call("1", "car_charger.stop")["result"]["saved"]
        assert mqtt.on("nightwatt/status") == ["online"]


def test_a_corrupt_database_is_left_alone_and_charging_goes_on(tmp_path, broker, go_e):
    daemon = Daemon(tmp_path, broker.port)
    daemon.data_dir.mkdir()
    (database := daemon.data_dir / "nightwatt.db").write_bytes(rubbish := b"not a database\n" * 1000)
    with daemon:
        wait_until(lambda: go_e.power_kw == 0)
        outcome = daemon.call("car_charger.start")
        assert not outcome["saved"]
        assert "restart" in outcome["message"]
        wait_until(lambda: go_e.power_kw > 0)
        assert "is unusable" in daemon.log
        assert "Cannot copy" in daemon.cli("backup").stderr
        assert daemon.stop() == 0
    assert database.read_bytes() == rubbish


def test_a_read_only_database_is_left_alone_and_charging_goes_on(tmp_path, broker, go_e):
    with Daemon(tmp_path, broker.port) as daemon:
        assert daemon.stop() == 0
    (database := daemon.data_dir / "nightwatt.db").chmod(0o400)
    before = database.read_bytes()
    if os.geteuid() == 0:  # root ignores file modes, unless it gives that right up
        daemon.program = ("setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override", *NIGHTWATT)
        if subprocess.run([*daemon.program[:3], "test", "-w", database], capture_output=True).stderr:
            pytest.skip("root cannot give up its rights here")
    with daemon:
        assert not daemon.call("car_charger.start")["saved"]
        wait_until(lambda: go_e.power_kw > 0)
        assert f"{database} cannot be written" in daemon.log
        assert daemon.stop() == 0
    assert "FAIL  store" in daemon.cli("check", "--wait-s", "0").stdout
    assert daemon.cli("backup").returncode == 0
    assert database.read_bytes() == before

    database.chmod(0o600)
    with daemon:
        assert daemon.call("car_charger.start")["saved"]
    (index := database.with_name("nightwatt.db-shm")).chmod(0o400)
    assert f"{index} cannot be written" in daemon.cli("check", "--wait-s", "0").stdout


def test_a_newer_database_is_refused(tmp_path, broker):
    daemon = Daemon(tmp_path, broker.port)
    daemon.data_dir.mkdir()
    with closing(sqlite3.connect(daemon.data_dir / "nightwatt.db")) as connection:
        connection.execute("PRAGMA user_version = 99")
    refused = daemon.cli("run")
    assert refused.returncode == 2
    assert "newer nightwatt" in refused.stderr
    assert "Traceback" not in refused.stderr
    assert re.search("FAIL  store: .* newer nightwatt", daemon.cli("check", "--wait-s", "0").stdout)


def test_a_backup_of_the_running_service_restores_its_orders(tmp_path, broker):
    copy = tmp_path / "copy.db"
    with Daemon(tmp_path / "old", broker.port, token=None) as old:
        assert (old.data_dir / "token").stat().st_mode & 0o077 == 0
        old.call("car_charger.set_mode", mode="off")
        assert json.loads(old.cli("backup", copy, "--json").stdout)["path"] == str(copy)
        assert "exists already" in old.cli("backup", copy).stderr
        old.cli("backup", f"{tmp_path}/copies/")
        assert len(list(tmp_path.glob("copies/manual-*.db"))) == 1
        assert old.token not in old.log
    new = Daemon(tmp_path / "new", broker.port)
    new.data_dir.mkdir()
    copy.rename(new.data_dir / "nightwatt.db")
    with new:
        assert new.status()["mode"] == "off"
