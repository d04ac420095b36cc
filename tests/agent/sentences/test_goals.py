"""Which goals and orders a conversation leaves, on a Tuesday with the battery at 45 %."""

import pytest

from daemon.simulation.home import SimulatedHome
from tests.support.homes import CAR, CARPORT, GARAGE, HOME, NIGHT, TUESDAY, VAN
from tests.support.sentences import Talk

ONE_CAR = f"{HOME}{NIGHT}{GARAGE}{CAR}kwh_per_100km = 18\n"
TWO_CARS = f'{HOME}{NIGHT}{GARAGE}car = "family"\n{CARPORT}car = "van"\n{CAR}{VAN}'


def rows(text):
    return [tuple(part.strip() for part in line.split("|")) for line in text.strip().splitlines()]


async def hold(home, conversation):
    """Answer with the last reply. At "later", the conversation has been forgotten."""
    talk = Talk(home)
    for text in conversation.split(" > "):
        if text == "later":
            talk.context = None
        else:
            reply = await talk.say(text)
    return reply


def goals(home):
    return "; ".join(
        f"{goal.percent or goal.energy_kwh:g}{'%' if goal.percent else 'kWh'} "
        f"{goal.repeat or f'{goal.by:%a}'} {goal.by.astimezone(home.zone):%H:%M}"
        for goal in home.core.charging.goals()
    )


@pytest.mark.parametrize(
    ("at", "conversation", "left"),
    rows("""
09:00 | I need 100% today > 5pm | 100% Tue 17:00
05:00 | I need 100% today | 100% Tue 07:00
09:00 | I need 100% this evening | 100% Tue 18:00
09:00 | Ich brauche heute Abend 80% | 80% Tue 18:00
09:00 | I need 100% tonight > 8 | 100% Tue 20:00
09:00 | charge to 80% tonight | 80% Wed 07:00
10:00 | 80% by 6 > no, today | 80% Tue 18:00
10:00 | 80 % bis 6 Uhr > nein, heute | 80% Tue 18:00
10:00 | 80% by 6am > no, today > 5pm | 80% Tue 17:00
18:00 | I'm leaving friday night, 100% > at 8 | 100% Fri 20:00
18:00 | I'm leaving friday night at 8, 100% | 100% Fri 20:00
18:00 | 80 % bis Freitag Nacht > 22 Uhr | 80% Fri 22:00
18:00 | I'm driving 300 km tomorrow night > 10 | 100% Wed 22:00
18:00 | charge to 80% friday night | 80% Sat 07:00
18:00 | weekdays 80% by 7 > later > weekdays 60% by 7 > undo that | 80% mon-fri 07:00
18:00 | every day 80% by 7 > later > weekdays 60% by 7 > undo that | 80% mon-sun 07:00
18:00 | 80 % bis 7 > later > 60 % bis 7 > rückgängig | 80% Wed 07:00
18:00 | 80% by friday 7 > make it 8pm > undo that | 80% Fri 07:00
18:00 | 80% by 7 > 90% by friday 7 > undo that | 80% Wed 07:00
18:00 | add 20 kWh by 7 > add another 10 kWh | 30kWh Wed 07:00
18:00 | add 20 kWh by 7 > later > 10 kWh more | 30kWh Wed 07:00
18:00 | add 20 kWh by friday > 10 more kWh | 30kWh Fri 07:00
18:00 | add 20 kWh by 7 > add 10 kWh > yes | 30kWh Wed 07:00
18:00 | add 20 kWh by 7 > no, add 10 kWh | 10kWh Wed 07:00
18:00 | 20 kWh bis 7 Uhr > noch 10 kWh | 30kWh Wed 07:00
18:00 | add 100 km by 7 > another 50 km | 27kWh Wed 07:00
18:00 | 70% by 7 > another 10% > 6 kWh more | 90% Wed 07:00
18:00 | 100% by 7 > later > top up 20% > yes | 100% Wed 07:00
18:00 | 100% by 7 > later > charge 20% > yes | 100% Wed 07:00
18:00 | 70 % bis 7 > 20 % nachladen > ja | 90% Wed 07:00
18:00 | top up 20% | 65% Wed 07:00
18:00 | I'm driving 150 km on friday > another 50 km | 70% Fri 07:00
18:00 | 80% by friday 7 > make it 8pm | 80% Fri 20:00
18:00 | 80% by 7 tomorrow > no, 8pm | 80% Wed 20:00
18:00 | 80% by 7 tomorrow > in the evening | 80% Wed 19:00
18:00 | 80% by 7am tomorrow > in the evening > 8 | 80% Wed 20:00
18:00 | 80 % bis Freitag 7 Uhr > abends > nein, 20 Uhr | 80% Fri 20:00
18:00 | 80% by 7 > no, 11pm | 80% Wed 07:00
18:00 | 80% by 7 > no, 11pm > yes | 80% Tue 23:00
"""),
)
async def test_the_goals_that_are_left(at, conversation, left):
    async with SimulatedHome(ONE_CAR, f"2027-01-12T{at}") as home:
        await home.plug_in(45)
        await hold(home, conversation)
        assert goals(home) == left


@pytest.mark.parametrize(
    ("text", "answer"),
    rows("""
I need 100% today | By what time?
80% by friday night | By what time?
I'm driving 300 km tomorrow night | By what time?
Ich brauche heute 80 % | Bis wann?
can I drive 300 km tonight | 300 km takes
hello | Hello.
hallo | Hallo.
"""),
)
async def test_what_sets_no_goal(text, answer):
    async with SimulatedHome(ONE_CAR, "2027-01-12T09:00") as home:
        assert (await hold(home, text)).text.startswith(answer)
        assert goals(home) == ""


@pytest.mark.parametrize(
    ("conversation", "end"),
    rows("""
charge for 2 hours > one more hour | 21:00
charge for 2 hours > charge for another 30 minutes | 20:30
Lade 2 Stunden > noch eine Stunde > eine Stunde länger | 22:00
pause until 10pm > another hour | 23:00
charge for 2 hours > later > charge for one more hour | 20:00
"""),
)
async def test_more_time_never_ends_an_order_sooner(conversation, end):
    async with SimulatedHome(ONE_CAR, TUESDAY) as home:
        await home.plug_in(45)
        await hold(home, conversation)
        assert home.status().order.until == home.at(end)


@pytest.mark.parametrize(
    "text",
    [
        "van and family 80% by 7",
        "van and family, 80% by 7",
        "80% by 7 for the van and the family",
        "charge the van and the family to 80% by 7",
        "80 % bis 7 für den van und den family",
    ],
)
async def test_a_goal_for_two_cars_is_set_and_undone_for_both(text):
    async with SimulatedHome(TWO_CARS, TUESDAY) as home:
        talk = Talk(home)
        await talk.say(text)
        set_for = {(goal.car, goal.percent, goal.by) for goal in home.core.charging.goals()}
        assert set_for == {("van", 80, home.at("07:00")), ("family", 80, home.at("07:00"))}
        await talk.say("undo that")
        assert goals(home) == ""


async def test_an_order_for_two_cars_reaches_both():
    async with SimulatedHome(TWO_CARS, TUESDAY) as home:
        assert await Talk(home).acts("stop the van and the family") == "stop car=van; stop car=family"
