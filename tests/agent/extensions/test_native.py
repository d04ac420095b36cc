import asyncio
import shutil

import pytest

from daemon.agent.extensions import native
from tests.support.extensions import EXAMPLES, extended, write

HEAD = "from daemon.api import function\n"


async def test_a_file_in_the_folder_becomes_a_plugin_with_its_own_settings(tmp_path):
    (tmp_path / "plugins").mkdir()
    shutil.copy(EXAMPLES / "plugins/petrol.py", tmp_path / "plugins")
    async with extended(tmp_path, "[plugins.petrol]\nprice_per_litre = 2") as home:
        assert (await home.call("petrol.compare", distance_km=200))["cost"] == 26
        assert not home.problems


async def test_an_installed_entry_point_becomes_a_plugin(tmp_path, monkeypatch):
    site = tmp_path / "site"
    write(site, "fuel-1.dist-info/METADATA", "Name: fuel\nVersion: 1\n")
    write(site, "fuel-1.dist-info/entry_points.txt", "[nightwatt.plugins]\nfuel = fuel_plugin:create\n")
    shutil.copy(EXAMPLES / "plugins/petrol.py", site / "fuel_plugin.py")
    monkeypatch.syspath_prepend(site)
    async with extended(tmp_path) as home:
        assert (await home.call("fuel.compare", distance_km=100))["cost"] == 11.7


async def test_without_a_model_or_mail_server_their_functions_are_absent(tmp_path):
    async with extended(tmp_path) as home:
        names = set(home.kernel.functions)
    assert {"time.now", "car_charger.start", "math.calculate", "trips.plan", "routines.list"} <= names
    assert not {"email.send", "summary.week", "teams.trip", "routines.request"} & names


@pytest.mark.parametrize(
    ("name", "code", "cause"),
    [
        ("broken", "def create(host:", "SyntaxError"),
        ("leaves", "raise SystemExit(1)", "RuntimeError"),
        ("empty", "", "no function create(host)"),
        ("raises", "async def create(host): 1 / 0", "ZeroDivisionError"),
        ("time", "def create(host): pass", "Another plugin has its name"),
        ("routines", "def create(host): pass", "Another plugin has its name"),
        ("my plugin", "def create(host): pass", "not a usable name"),
        ("hints", HEAD + "class P:\n @function\n def f(self, x: 'Gone'): pass\ncreate = lambda host: P()", "NameError"),
    ],
)
async def test_a_broken_plugin_is_left_out_and_named(tmp_path, name, code, cause):
    write(tmp_path, f"plugins/{name}.py", code)
    async with extended(tmp_path) as home:
        assert f"The plugin {name} is left out" in home.problems
        assert cause in home.problems
        assert (await home.call("time.now"))["weekday"] == "Tuesday"
        assert "hints.f" not in home.kernel.functions


async def test_a_plugin_that_hangs_while_loading_does_not_hold_up_the_start(tmp_path, monkeypatch):
    monkeypatch.setattr(native, "LOAD_TIMEOUT_S", 0.05)
    write(tmp_path, "plugins/stuck.py", "import threading\nthreading.Event().wait()")
    async with extended(tmp_path) as home:
        assert "did not start within" in home.problems


async def test_a_function_that_raises_or_hangs_harms_only_its_own_call(tmp_path):
    code = """
import threading
class Plugin:
    @function(timeout_s=0.05)
    def hang(self): threading.Event().wait()
    @function
    def fail(self): raise KeyError("hunter2")
    @function
    def fine(self): return 1
create = lambda host: Plugin()
"""
    write(tmp_path, "plugins/moody.py", HEAD + code)
    async with extended(tmp_path) as home:
        hung, failed, fine = await asyncio.gather(
            home.refusal("moody.hang"), home.refusal("moody.fail"), home.call("moody.fine")
        )
    assert (hung.code, failed.code, fine) == ("timeout", "internal", 1)
    assert "hunter2" not in failed.message


async def test_a_plugin_notifies_from_its_thread_and_brings_a_routine(tmp_path):
    code = """
class Plugin:
    def __init__(self, host): self.host = host
    @function
    def ring(self): self.host.notify("Ring.")
def create(host):
    host.routines.add("bell", {"at": "19:00", "steps": [{"call": "bell.ring"}]})
    return Plugin(host)
"""
    write(tmp_path, "plugins/bell.py", HEAD + code)
    async with extended(tmp_path) as home:
        await home.jump_to("2027-01-12T19:00")
        assert home.told == ["Ring."]
        assert "comes from a plugin" in (await home.refusal("routines.delete", name="bell")).message


async def test_misspelt_settings_are_named(tmp_path):
    async with extended(tmp_path, "[plugins.emial]\nhost = 'x'\n[plugins.trips]\nreserve = 20") as home:
        assert "[plugins.emial] belongs to no plugin; the nearest is email" in home.problems
        assert "the nearest valid one is 'reserve_percent'" in home.problems


async def test_the_user_is_told_what_was_left_out(tmp_path):
    write(tmp_path, "plugins/empty.py", "")
    async with extended(tmp_path) as home:
        heard = []
        home.core.events.listen(heard.append)
        home.clock.advance(5)
    assert [event.message for event in heard if event.speak] == [home.problems]
