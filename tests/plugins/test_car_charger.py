import pytest

from daemon.domain.errors import NightwattError
from daemon.simulation.home import SimulatedHome
from tests.support.homes import CAR, GARAGE, HOME, NIGHT, TUESDAY


@pytest.mark.parametrize(
    ("function", "arguments", "cause"),
    [
        ("set_limits", {"max_price": 15}, "looks like cents.*write max_price in whole EUR"),
        ("set_limits", {"fill_below_price": 5}, "looks like cents.*write fill_below_price"),
        ("set_limits", {"max_price": True}, "should be a number"),
        ("set_goal", {"energy_kwh": True}, "should be a number"),
        ("set_goal", {"percent": "0.8"}, "looks like a fraction"),
    ],
)
async def test_a_figure_that_would_be_misread_changes_nothing(function, arguments, cause):
    async with SimulatedHome(HOME + NIGHT + GARAGE + CAR, TUESDAY) as home:
        before = home.status()
        with pytest.raises(NightwattError, match=cause):
            await home.call(function, **arguments)
        assert home.status() == before


@pytest.mark.parametrize(("currency", "given", "limit"), [("EUR", "0,15", 0.15), ("EUR", 4, 4), ("CZK", 15, 15)])
async def test_a_price_limit_is_judged_by_the_currency(currency, given, limit):
    async with SimulatedHome(HOME.replace("EUR", currency) + NIGHT + GARAGE + CAR, TUESDAY) as home:
        await home.call("set_limits", max_price=given)
        assert home.status().limits.max_price == limit
