import pytest

from daemon.domain.events import Event
from tests.support.extensions import MODEL, extended

NOTE = 'steps = [{ call = "probe.note", arguments = { value = 1 } }]\n'
DAILY = f'[routines.daily]\nat = "19:00"\n{NOTE}'
PLUGGED_IN = Event("plugged_in", "Plugged in.", "garage")


async def runs(home):
    return len(await home.call("probe.noted"))


async def listed(home):
    return (await home.call("routines.list"))["routines"]


@pytest.mark.parametrize(
    ("trigger", "now", "due"),
    [
        ('at = "18:00"\ndays = "sun"', "2027-01-12T18:00", "2027-01-17T18:00:00+01:00"),
        ('at = "18:00"', "2027-01-12T18:00", "2027-01-13T18:00:00+01:00"),
        ('at = "7am"\nday_of_month = 31', "2027-01-31T08:00", "2027-02-28T07:00:00+01:00"),
        ("at = 07:00:00\ndate = 2027-06-01", "2027-01-12T18:00", "2027-06-01T07:00:00+02:00"),
        ('at = "02:30"', "2027-03-27T12:00", "2027-03-28T03:30:00+02:00"),
    ],
)
async def test_a_routine_runs_when_it_says(tmp_path, trigger, now, due):
    async with extended(tmp_path, f"[routines.r]\n{trigger}\n{NOTE}", at=now, probe=True) as home:
        assert (await listed(home))[0]["next_run"] == due
        assert await runs(home) == 0
        await home.jump_to(due[:16])
        assert await runs(home) == 1


async def test_the_repeated_hour_runs_it_once(tmp_path):
    async with extended(tmp_path, f'[routines.r]\nat = "02:30"\n{NOTE}', at="2027-10-31T01:00", probe=True) as home:
        for _ in range(8):
            home.clock.advance(1800)
            await home.settle()
        assert await runs(home) == 1


async def test_a_clock_set_back_does_not_repeat_a_run(tmp_path):
    async with extended(tmp_path, DAILY, probe=True) as home:
        for moment in ("19:00", "18:30", "19:00"):
            await home.jump_to(f"2027-01-12T{moment}")
        assert await runs(home) == 1


async def test_a_clock_that_was_far_ahead_does_not_stop_it_for_good(tmp_path):
    async with extended(tmp_path, DAILY, probe=True) as home:
        await home.jump_to("2090-01-01T12:00")
        await home.jump_to("2027-01-13T12:00")
        home.clock.advance(3600)
        await home.jump_to("2027-01-13T19:00")
        assert await runs(home) == 1


async def test_a_restart_makes_up_a_recent_run_once(tmp_path):
    counts = []
    for start in ("18:00", "20:00", "20:05"):
        async with extended(tmp_path, DAILY, at=f"2027-01-12T{start}", probe=True) as home:
            assert await runs(home) == 0  # no device has reported yet
            home.clock.advance(30)
            await home.settle()
            counts.append(await runs(home))
    assert counts == [0, 1, 0]


async def test_a_run_that_is_long_past_is_reported_and_not_made(tmp_path):
    async with extended(tmp_path, DAILY, probe=True) as home:
        await home.jump_to("2027-01-13T09:00")
        assert await runs(home) == 0
        [told] = home.told
        assert "missed its run of Tuesday 19:00" in told


async def test_a_pause_survives_a_restart_and_resuming_makes_nothing_up(tmp_path):
    async with extended(tmp_path, DAILY, probe=True) as home:
        await home.call("routines.pause", name="Daily")
    async with extended(tmp_path, DAILY, at="2027-01-12T19:10", probe=True) as home:
        assert [(each["paused"], each["next_run"]) for each in await listed(home)] == [(True, None)]
        assert "next runs Wednesday 19:00" in (await home.call("routines.resume", name="daily"))["message"]
        await home.settle()
        assert await runs(home) == 0


async def test_a_created_routine_is_kept_until_it_is_deleted(tmp_path):
    steps = [{"call": "probe.read", "save": "r"}, {"if": ["$r.level", "<", 1], "else": [{"tell": "Hello."}]}]
    async with extended(tmp_path, probe=True) as home:
        await home.call("routines.create", name="hello", routine={"at": "19:00", "days": "tue", "steps": steps})
        taken = await home.refusal("routines.create", name="Hello", routine={"at": "8:00", "steps": steps})
        assert taken.code == "conflict"
    async with extended(tmp_path, probe=True) as home:
        await home.jump_to("2027-01-12T19:00")
        assert home.told == ["Hello."]
        await home.call("routines.delete", name="hello")
    async with extended(tmp_path) as home:
        assert await listed(home) == []


async def test_a_dated_routine_goes_once_it_has_run(tmp_path):
    routine = {"at": "19:00", "date": "2027-01-12", "steps": [{"tell": "Now."}]}
    async with extended(tmp_path) as home:
        past = await home.refusal("routines.create", name="r", routine=routine | {"at": "17:00"})
        assert "already passed" in past.message
        await home.call("routines.create", name="r", routine=routine)
        await home.jump_to("2027-01-12T19:00")
        assert (home.told, await listed(home)) == (["Now."], [])


async def test_a_model_needs_approval_to_change_routines(tmp_path):
    routine = {"at": "19:00", "steps": [{"tell": "Hello."}]}
    async with extended(tmp_path) as home:
        assert (await home.refusal("routines.create", MODEL, name="r", routine=routine)).code == "forbidden"
        await home.call("routines.create", name="r", routine=routine)
        for function in ("routines.pause", "routines.delete"):
            assert (await home.refusal(function, MODEL, name="r")).code == "approval_required"
        assert [each["paused"] for each in await listed(home)] == [False]


async def test_an_event_starts_its_routine_and_the_same_news_only_once(tmp_path):
    config = '[routines.r]\non = "plugged_in"\ncharger = "garage"\nsteps = [{ tell = "At {{$event.charger}}." }]'
    news = Event("plugged_in", "Plugged in.", "garage", key="stay 1")
    async with extended(tmp_path, config) as home:
        for event in (Event("unplugged", "", "garage"), Event("plugged_in", "", "drive"), news, news):
            await home.emit(event)
        assert home.told == ["At garage."]
    async with extended(tmp_path, config) as home:
        await home.emit(news)
        assert home.told == []


async def test_a_storm_of_events_is_bounded_and_reported(tmp_path):
    async with extended(tmp_path, f'[routines.r]\non = "plugged_in"\n{NOTE}', probe=True) as home:
        for _ in range(20):
            await home.emit(PLUGGED_IN)
        assert await runs(home) == 6
        assert ["skips events" in told for told in home.told] == [True]
        home.clock.advance(3600)
        await home.emit(PLUGGED_IN)
        assert await runs(home) == 7


async def test_a_broken_routine_is_named_and_the_others_run(tmp_path):
    config = DAILY + '[routines.bad]\nat = "19:00"\nsteps = [{ call = "car_charger.strat" }]\n'
    config += '[routines.asks]\nat = "19:00"\ninstruction = "Think."'
    async with extended(tmp_path, config, probe=True) as home:
        assert "[routines.bad] is left out. There is no function 'car_charger.strat'" in home.problems
        assert "[routines.asks] is left out. An instruction needs a language model" in home.problems
        await home.jump_to("2027-01-12T19:00")
        assert await runs(home) == 1
