import json
import subprocess

import pytest

from tests.support.process import NIGHTWATT, clean_environment


def test_the_demo_plays_a_night_answers_and_ends_by_itself(tmp_path):
    environment = clean_environment() | {"TMPDIR": str(tmp_path)}
    line = [*NIGHTWATT, "demo", "--json"]
    with subprocess.Popen(line, stdin=-1, stdout=-1, stderr=-1, text=True, env=environment) as demo:
        try:
            demo.stdin.write("is it off-peak?\n")
            demo.stdin.flush()  # and left open
            assert demo.wait(100) == 0
        finally:
            demo.kill()
        night, told = json.load(demo.stdout), demo.stderr.read()
    assert night["battery_percent"] >= 80
    assert night["cost"] == pytest.approx(night["energy_kwh"] * 0.12, abs=0.02)
    assert night["at_once_cost"] > 2 * night["cost"]
    assert "/#token=" in told
    assert "> is it off-peak?\nIt is not off-peak" in told
    assert "Traceback" not in told
    assert list(tmp_path.iterdir()) == []
