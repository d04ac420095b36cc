import pytest

from tests.support.extensions import CAR, extended

SATURDAY = "2027-01-16T08:00"


@pytest.fixture
async def home(tmp_path):
    """A kilometre takes 0.3 % of this car's battery."""
    async with extended(tmp_path, CAR) as running:
        await running.call("car_charger.set_battery", percent=45)
        yield running


async def goals(home):
    listed = (await home.call("car_charger.goals"))["goals"]
    return [(goal["percent"], goal["energy_kwh"], goal["by"][:16]) for goal in listed]


@pytest.mark.parametrize(
    ("trip", "goal", "suffices", "arrival", "stops"),
    [
        ({"distance_km": 100}, 40, True, 10, []),
        ({"distance_km": 100, "round_trip": True}, 70, False, 10, []),
        ({"distance_km": 100, "extra_percent": 50, "reserve_percent": 20}, 65, False, 20, []),
        ({"distance_km": 300}, 100, False, 10, []),
        ({"distance_km": 320}, 100, False, 10, [(300, 4)]),
        ({"distance_km": 700}, 100, False, 10, [(300, 42), (533, 30)]),
    ],
)
async def test_the_estimate_is_right_and_sets_nothing(home, trip, goal, suffices, arrival, stops):
    result = await home.call("trips.estimate", **trip)
    assert (result["goal_percent"], result["suffices"], result["arrival_percent"]) == (goal, suffices, arrival)
    assert [(stop["after_km"], stop["energy_kwh"]) for stop in result["stops"]] == stops
    assert await goals(home) == []


async def test_planning_sets_the_goal_and_names_the_stop(home):
    result = await home.call("trips.plan", distance_km=320, leaving=SATURDAY)
    assert "stop for 4 kWh within 300 km" in result["message"]
    assert await goals(home) == [(100, None, SATURDAY)]


async def test_a_short_trip_does_not_lower_a_goal_for_the_same_time(home):
    await home.call("car_charger.set_goal", percent=90, by=SATURDAY)
    assert "A higher goal stays" in (await home.call("trips.plan", distance_km=50, leaving=SATURDAY))["message"]
    assert await goals(home) == [(90, None, SATURDAY)]
    await home.call("trips.plan", distance_km=300, leaving=SATURDAY)
    assert await goals(home) == [(100, None, SATURDAY)]


async def test_a_departure_in_the_past_is_refused(home):
    assert "already passed" in (await home.refusal("trips.plan", distance_km=50, leaving="2027-01-12T08:00")).message


async def test_an_unknown_level_is_not_taken_to_suffice(tmp_path):
    async with extended(tmp_path, CAR) as home:
        assert (await home.call("trips.estimate", distance_km=10))["suffices"] is None


async def test_with_two_cars_it_asks_which(tmp_path):
    async with extended(tmp_path, CAR + "[cars.small]\ncapacity_kwh = 30") as home:
        assert (await home.refusal("trips.plan", distance_km=100)).message == "Which car: family or small?"
        assert (await home.call("trips.estimate", distance_km=100, car="Small"))["goal_percent"] == 70


async def test_with_no_car_the_goal_is_in_kwh(tmp_path):
    async with extended(tmp_path) as home:
        assert "typical car" in (await home.call("trips.plan", distance_km=100, leaving=SATURDAY))["message"]
        assert await goals(home) == [(None, 20, SATURDAY)]
