import pytest

from daemon.domain.errors import NightwattError
from daemon.kernel.calls import Caller
from daemon.simulation.home import SimulatedHome
from tests.support.homes import CAR, GARAGE, HOME, NIGHT, TUESDAY

MODEL = Caller("chat", trusted=False)
GOAL = ("set_goal", {"percent": 80, "by": "07:00"})


@pytest.fixture
async def home():
    async with SimulatedHome(HOME + NIGHT + GARAGE + CAR, TUESDAY) as home:
        await home.plug_in(40)
        yield home


@pytest.mark.parametrize(
    ("before", "function", "arguments", "effect"),
    [
        (None, "start", {}, "more"),
        (None, "stop", {}, "less in the battery"),
        (None, "set_mode", {"mode": "now"}, "more"),
        (None, "set_mode", {"mode": "off"}, "less in the battery"),
        (None, "set_goal", {"percent": 80, "by": "20:30"}, "more"),
        (None, "set_goal", {"percent": 41, "by": "07:00"}, "less in the battery"),
        (None, "set_goal", {"percent": 80, "by": "07:00", "repeat": "daily"}, "later charges"),
        (None, "set_limits", {"min_percent": 90}, "more"),
        (None, "set_limits", {"max_price": 0.01}, "less in the battery"),
        (None, "set_limits", {"max_price": 5}, "later charges"),
        (GOAL, "set_battery", {"percent": 100}, "less in the battery"),
        (GOAL, "clear_goal", {}, "more"),
        (GOAL, "skip_tonight", {}, "less in the battery"),
        (GOAL, "suspend", {"until": "2027-02-01"}, "later charges"),
        (GOAL, "set_car", {"car": "guest"}, "less in the battery"),
        (("stop", {}), "resume", {}, "ends the stop"),
    ],
)
async def test_a_model_needs_approval_to_spend_more_or_leave_less(home, before, function, arguments, effect):
    if before:
        await home.call(before[0], **before[1])
    status = home.status()
    with pytest.raises(NightwattError, match=effect) as refusal:
        await home.call(function, caller=MODEL, **arguments)
    assert (refusal.value.code, home.status()) == ("approval_required", status)
    assert (await home.core.kernel.approve(refusal.value.details["approval_id"]))["changed"]


@pytest.mark.parametrize(
    ("at", "function", "arguments"),
    [("18:05", *GOAL), ("18:05", "start", {"only_if_off_peak": True}), ("22:00", "start", {"only_if_off_peak": True})],
)
async def test_what_costs_nothing_more_needs_none(home, at, function, arguments):
    await home.run_until(at)
    await home.call(function, caller=MODEL, **arguments)
    assert home.core.kernel.approvals.pending == []
