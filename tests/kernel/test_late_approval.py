import pytest

from daemon.domain.errors import NightwattError
from daemon.kernel.calls import Caller
from daemon.simulation.home import SimulatedHome
from tests.support.homes import CAR, GARAGE, HOME, NIGHT

ONE_CAR = HOME + NIGHT + GARAGE + CAR


async def ask(home, function, **arguments):
    with pytest.raises(NightwattError) as asked:
        await home.call(function, caller=Caller("mcp", trusted=False), **arguments)
    return asked.value.details["approval_id"]


@pytest.mark.parametrize(
    ("at", "function", "arguments", "trouble"),
    [
        ("20:51", "start", {"until": "21:00"}, "Tuesday 21:00, which has passed"),
        ("22:51", "stop", {"until": "23:00"}, "Tuesday 23:00, which has passed"),
        ("20:51", "suspend", {"until": "21:00"}, "Tuesday 21:00, which has passed"),
        ("06:51", "skip_goal", {}, "Tuesday 07:00, which has passed"),
        ("04:51", "stop", {}, "Tuesday 07:00, which no longer applies"),
    ],
)
async def test_a_late_approval_never_moves_to_another_day(at, function, arguments, trouble):
    async with SimulatedHome(ONE_CAR, f"2027-01-12T{at}") as home:
        await home.plug_in(20)
        await home.call("set_goal", percent=80, by="07:00", repeat="daily")
        if function == "stop":
            await home.call("start")
        order, approval = home.status().order, await ask(home, function, **arguments)
        await home.advance(minutes=12)
        with pytest.raises(NightwattError, match=trouble):
            await home.core.kernel.approve(approval)
        assert home.status().order == order


async def test_an_approval_that_is_in_time_runs():
    async with SimulatedHome(ONE_CAR, "2027-01-12T18:00") as home:
        await home.plug_in(20)
        approval = await ask(home, "start")
        await home.advance(minutes=20)
        assert await ask(home, "start") == approval
        await home.core.kernel.approve(approval)
        assert home.status().order.kind == "start"


async def test_the_same_words_for_another_day_are_a_new_question():
    async with SimulatedHome(ONE_CAR, "2027-01-12T20:51") as home:
        first = await ask(home, "suspend", until="21:00")
        await home.advance(minutes=12)
        assert await ask(home, "suspend", until="21:00") != first
