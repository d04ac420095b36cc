"""What each sentence does, on a Tuesday at 18:00 with the battery at 45 %."""

import pytest
import pytest_asyncio

from daemon.simulation.evaluation.cases import shipped_cases
from daemon.simulation.home import SimulatedHome
from tests.support.homes import CAR, GARAGE, HOME, NIGHT, TUESDAY
from tests.support.sentences import Talk

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def shared_talk():
    async with SimulatedHome(f"{HOME}{NIGHT}{GARAGE}{CAR}kwh_per_100km = 18\n", TUESDAY) as home:
        await home.plug_in(45)
        yield Talk(home)


@pytest_asyncio.fixture(loop_scope="module")
async def talk(shared_talk):
    shared_talk.context = None
    await shared_talk.home.call("clear_goal")
    return shared_talk


def table(text):
    return [tuple(part.strip() for part in line.split("|")) for line in text.strip().splitlines()]


ENGLISH = """
Charger, could you start charging please? | start
charge for an hour and a half | start until=12T19:30
charge to eighty five percent right now | start percent=85
start charging and stop at 80% | start percent=80
I'm leaving in an hour, charge now | start
start if the battery is below 50% | start
if the price is above 25 cents, stop charging | stop
stop once it's over 80 % | stop at_percent=80
pause until 10 | stop until=12T22:00
stop charging and resume at 10pm | stop until=12T22:00
wait until off-peak | stop until=12T21:00
go back to automatic | resume
set the mode to smart | set_mode mode=smart
80% by 7 tomorrow | set_goal percent=80 by=13T07:00
charge to 80% | set_goal percent=80
I need the car at 80% | set_goal percent=80
80% by 4:30 tomorrow | set_goal percent=80 by=13T04:30
Mondays to Fridays 85% by 6 | set_goal percent=85 by=06:00 repeat=mon-fri
add 20 kWh before Friday noon | set_goal energy_kwh=20 by=15T12:00
add 20% by 7 | set_goal percent=65 by=13T07:00
weekdays 70 by half past six | set_goal percent=70 by=06:30 repeat=mon-fri
mon-thu 75% 06:45 | set_goal percent=75 by=06:45 repeat=mon-thu
every day except Sunday 80% by seven thirty | set_goal percent=80 by=07:30 repeat=mon-sat
every night charge to 80% by 7 | set_goal percent=80 by=07:00 repeat=mon-sun
overnight, 80% by 7 | set_goal percent=80 by=13T07:00
80% by 9 tonight | set_goal percent=80 by=12T21:00
90% by Friday midnight | set_goal percent=90 by=16T00:00
full by the 3rd of February at quarter to eight | set_goal percent=100 by=2027-02-03T07:45
200 km by Saturday | set_goal percent=60 by=16T07:00
add 100 miles by 8am | set_goal energy_kwh=29 by=13T08:00
80% by 7 on Friday and by 9 on Sunday | set_goal percent=80 by=15T07:00; set_goal percent=80 by=17T09:00
have the battery at 75% when I leave at 8 | set_goal percent=75 by=13T08:00
I'm at 45%, need 80 by 7 | set_battery percent=45; set_goal percent=80 by=13T07:00
I'm driving 320 km on Saturday, leaving at 8 | trips.plan distance_km=320 leaving=16T08:00
skip tonight | skip_tonight
away until the 20th | suspend until=20T00:00
never pay more than 45 cents | set_limits max_price=0.45
set the price limit to 45 | set_limits max_price=0.45
allow 0.50 tonight | set_limits max_price=0.5 until=13T07:00
remove the price cap | set_limits clear=['max_price']
always keep at least 20% | set_limits min_percent=20
only charge during off-peak hours | set_limits off_peak_only=True
"""
GERMAN = """
Kannst du die Wallbox anschalten? | start
Schalte die Wallbox bis 22 Uhr aus | stop until=12T22:00
Hör auf zu laden, wenn 90 Prozent erreicht sind | stop at_percent=90
Lade das Auto bis morgen 6:30 Uhr auf fünfundachtzig Prozent auf | set_goal percent=85 by=13T06:30
Das Auto soll werktags um halb sieben zu 70 % geladen sein | set_goal percent=70 by=06:30 repeat=mon-fri
Heute Nacht 12,5 kWh bis 7 Uhr | set_goal energy_kwh=12.5 by=13T07:00
90 % bis 15.01. | set_goal percent=90 by=15T07:00
90 % bis 7.10. | set_goal percent=90 by=13T07:10
Ich bin bis zum 20. im Urlaub | suspend until=20T00:00
"""
HARMLESS = """
start if it's off-peak
charge if it's past 10pm
start charging if the price is under 15 cents
stop if the battery is above 80%
stop charging?
start charging at 10pm
stop charging in an hour
charge to 80% at 10pm
charge at 32
start the car
start charging when I get home
start if it's off-peak and set 80% by 7
stop, no wait, start
start charging, no
80% or 90% by 7
80% by 7 on Monday the 13th
80% by 7 on weekdays, weekends, 60% by 9
charge to -20% by 7
charge to 150% by 7
80% by 25:00
80% by February 30
charged to 80% on Monday
it is 25
car at 7
pause 30
start charging at 80%
start charging 2 hours from now
stop after an hour
every day 80% by 7 until Friday
I'm not home until 8
turn the car back on
Das Auto kann bis 7 auf 80 Prozent laden
make it 90
Ich habe auf 80 % geladen
Lade das Auto bis morgen früh
Soll ich jetzt laden
"""
FRAMES = {
    "en": ["don't {}", "never {}", "why {}", "did you {}", "what if I {}", "should I {}", "{} or not", "he said {}"],
    "de": ["nicht {}", "warum {}", "{} nicht", "was wäre wenn {}", "soll ich {}", "er sagt {}"],
}


@pytest.mark.parametrize(("text", "calls"), table(ENGLISH) + table(GERMAN))
async def test_requests(talk, text, calls):
    assert await talk.acts(text) == calls


@pytest.mark.parametrize("text", HARMLESS.strip().splitlines())
async def test_what_is_unmet_or_half_understood_changes_nothing(talk, text):
    assert await talk.acts(text) == ""


@pytest.mark.parametrize(
    "text", ["", " ?! ", "\x00", "\u0668\u0660% by \u0667", "² by ³", "start " * 61, "x" * 100_000, "<start> {hour}"]
)
async def test_noise_is_not_recognised(talk, text):
    assert await talk.say(text) is None


async def test_no_labelled_request_acts_once_it_is_negated_or_asked_about(talk):
    cases = [case for case in shipped_cases("everyday") if case.expect and "," not in case.text and not case.before]
    framed = [(frame.format(case.text), case.language) for case in cases for frame in FRAMES[case.language]]
    assert len(framed) > 800
    assert [text for text, language in framed if await talk.acts(text, language=language)] == []


@pytest.mark.parametrize(
    ("conversation", "calls"),
    table("""
80% by 7 > make it 90 | set_goal percent=90 by=13T07:00
80% by 7 on Friday > no, 6:30 | set_goal percent=80 by=15T06:30
80% by 7 > make that Friday | set_goal percent=80 by=15T07:00
add 20 kWh by 7 > make it 30 | set_goal energy_kwh=30 by=13T07:00
weekdays 80% by 7 > make it 8 | set_goal percent=80 by=08:00 repeat=mon-fri
80 % bis 7 Uhr > mach 90 draus | set_goal percent=90 by=13T07:00
I'm driving 150 km on Friday > make it 200 | trips.plan distance_km=200 leaving=15T07:00
have it ready by 7 > 80 | set_goal percent=80 by=13T07:00
"""),
)
async def test_a_follow_up_leaves_one_corrected_goal(talk, conversation, calls):
    assert (await talk.acts(*conversation.split(" > "))).partition(" replaces")[0] == calls
    assert len(talk.home.core.charging.goals()) == 1


@pytest.mark.parametrize(
    ("conversation", "calls"),
    table("""
don't charge until 10pm > yes | stop until=12T22:00
don't charge until 10pm > no |
don't charge until 10pm > what time is it > yes |
ready by 7? > 80 |
80% by 7 > I have a meeting at 9 |
80% by 7 > plan |
200 km by Friday > make it 90 |
start if it's off-peak > do it anyway | start
pause for an hour > make it two hours | stop until=12T20:00
pause for an hour > undo that | resume
I'm going away > until Friday | suspend until=15T00:00
80% by 7 > 90% by 8 on Friday > what time is it > cancel the goal |
"""),
)
async def test_conversations(talk, conversation, calls):
    assert await talk.acts(*conversation.split(" > ")) == calls


async def test_cancelling_one_day_keeps_a_repeating_goal(talk):
    await talk.acts("go back to automatic", "weekdays 80% by 7", "cancel tomorrow's goal")
    [goal] = talk.home.core.charging.goals()
    assert f"{goal.by:%a}" == "Thu"


@pytest.mark.parametrize(
    ("question", "answer"),
    table("""
what time is it | 18:00 on Tuesday
is it off-peak at 10pm? | Tuesday 22:00 is off-peak
when is power cheapest? | from Tuesday 21:00 until Wednesday 07:00, at 0.12 EUR
how full is the battery | 45 %
how far can I drive | 150 km
Ist gerade Nebenzeit? | keine Nebenzeit. Sie beginnt Dienstag 21:00. Eine kWh kostet 0,30 EUR
Wie spät ist es? | 18:00 Uhr am Dienstag, 12. Januar
Schaffe ich 400 km? | Ladestopps: 1
Was hat das Laden letzten Monat gekostet? | wurde nicht geladen
"""),
)
async def test_questions(talk, question, answer):
    reply = await talk.say(question)
    assert reply.understood
    assert answer in reply.text


async def test_a_period_carries_over_to_the_next_question(talk):
    [last_month] = (await talk.say("what did last month cost")).calls
    [november] = (await talk.say("and in November?")).calls
    assert last_month["arguments"] == {"start": "2026-12-01T00:00+01:00", "end": "2027-01-01T00:00+01:00", "limit": 0}
    assert november["arguments"]["start"] == "2026-11-01T00:00+01:00"


async def test_a_guess_at_a_question_is_left_to_a_model_if_there_is_one(talk):
    reply = await talk.say("is the tariff any good at the minute")
    assert not reply.understood
    assert "not sure" in reply.text
    assert "0.30 EUR" in reply.text
