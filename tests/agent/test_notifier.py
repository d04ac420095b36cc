import asyncio
from contextlib import AsyncExitStack
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from daemon.agent.notifier import MOST_WAITING, Notifier
from daemon.config.home_assistant import HomeAssistantConfig
from daemon.control.views import DeviceHealth
from daemon.domain.events import Event
from daemon.domain.virtual_clock import VirtualClock
from daemon.kernel.approvals import Approvals
from daemon.kernel.calls import Call, Caller
from daemon.store.database import open_database

BERLIN = ZoneInfo("Europe/Berlin")


class Listener:
    def __init__(self, clock):
        self.up, self.notices, self.times, self._clock = True, [], [], clock

    async def __call__(self, notice):
        if self.up:
            self.notices.append(notice)
            self.times.append(f"{self._clock.now().astimezone(BERLIN):%H:%M}")
        return self.up

    @property
    def messages(self):
        return [notice.message for notice in self.notices]


class Home:
    def __init__(self, folder, stack):
        self._folder, self._stack, self.clock = folder, stack, None
        self.health = []

    async def start(self, at="2027-01-12T18:00", **settings):
        await self._stack.aclose()
        if self.clock is None:
            self.clock = VirtualClock(datetime.fromisoformat(at).replace(tzinfo=BERLIN))
            self.phone, self.mqtt = Listener(self.clock), Listener(self.clock)
        database = await self._stack.enter_async_context(open_database(self._folder))
        quiet_hours = HomeAssistantConfig(**settings).quiet_hours
        channels = {"webhook": self.phone, "mqtt": self.mqtt}
        notifier = Notifier(self.clock, BERLIN, database, quiet_hours, channels, lambda: self.health)
        self.notifier = await self._stack.enter_async_context(notifier)
        await self.wait()

    async def tell(self, message, kind="message", **traits):
        self.notifier.hear(Event(kind, message, **{"speak": True, **traits}))
        await self.wait()

    async def wait(self, **duration):
        until = self.clock.time() + timedelta(**duration).total_seconds()
        while True:
            for _ in range(3):
                await asyncio.sleep(0)
            if not self.clock.fire_next(until):
                return

    async def ask(self, door):
        approvals = Approvals(self.clock)
        approvals.asked.listen(self.notifier.ask)
        approvals.answered.listen(self.notifier.answered)
        approval = approvals.ask(Call("car_charger.start", {}, Caller(door, trusted=False)), "Start at peak?")
        await self.wait()
        return lambda: approvals.take(approval.id)


@pytest.fixture
async def home(tmp_path):
    async with AsyncExitStack() as stack:
        yield Home(tmp_path, stack)


async def test_a_key_is_told_once_also_across_restarts(home):
    await home.start()
    await home.tell("Finished.", key="stay-1")
    await home.tell("Finished again.", key="stay-1")
    await home.start()
    await home.tell("Finished once more.", key="stay-1")
    await home.tell("Unspoken.", key="stay-2", speak=False)
    await home.tell("Another.", key="stay-2")
    assert home.phone.messages == home.mqtt.messages == ["Finished.", "Another."]


@pytest.mark.parametrize(
    ("at", "quiet_hours", "told_at"),
    [
        ("2027-01-12T21:59", "22:00-07:00", "21:59"),
        ("2027-01-12T22:00", "22:00-07:00", "07:00"),
        ("2027-01-12T07:00", "22:00-07:00", "07:00"),
        ("2027-01-12T23:00", False, "23:00"),
        ("2027-01-12T23:00", "00:00-08:00, 22:00-24:00", "08:00"),
        ("2027-01-12T13:30", "13:00-15:00, 22:00-07:00", "15:00"),
        ("2026-10-24T23:00", "22:00-07:00", "07:00"),
        ("2026-03-28T23:00", "22:00-07:00", "07:00"),
    ],
)
async def test_everyday_news_waits_for_the_end_of_the_quiet_hours(home, at, quiet_hours, told_at):
    await home.start(at, quiet_hours=quiet_hours)
    await home.tell("Finished.")
    await home.wait(hours=12)
    assert home.phone.times == [told_at]


async def test_urgent_news_and_late_replies_do_not_wait(home):
    await home.start("2027-01-12T23:00")
    await home.tell("Finished.")
    await home.tell("At risk.", urgent=True)
    await home.tell("Your answer.", "reply")
    assert [(notice.message, notice.quiet) for notice in home.phone.notices] == [
        ("At risk.", False),
        ("Your answer.", False),
    ]


async def test_news_waits_for_one_channel_through_a_restart_and_is_not_repeated_on_the_other(home):
    await home.start()
    home.phone.up = False
    await home.tell("First.", key="first")
    await home.tell("At risk.", urgent=True)
    await home.wait(minutes=30)
    await home.start()
    home.phone.up = True
    await home.wait(minutes=1)
    await home.start()
    assert home.phone.messages == ["At risk.", "First."]
    assert home.mqtt.messages == ["First.", "At risk."]


async def test_stale_news_is_dropped(home):
    await home.start("2027-01-12T08:00")
    home.phone.up = False
    await home.tell("Old.")
    await home.wait(hours=5, minutes=45)
    await home.tell("An old answer.", "reply")
    await home.tell("Recent.")
    await home.wait(minutes=20)
    home.phone.up = True
    await home.wait(minutes=1)
    assert home.phone.messages == ["Recent."]


async def test_news_that_has_been_overtaken_is_dropped(home):
    await home.start("2027-01-12T22:30")
    await home.tell("Plug in the van.", "not_plugged_in", charger="drive")
    await home.tell("Plug in the car.", "not_plugged_in", charger="garage")
    await home.tell("", "plugged_in", charger="garage", speak=False)
    await home.start()
    await home.wait(hours=9)
    assert home.phone.messages == ["Plug in the van."]


@pytest.mark.parametrize(("kind", "device"), [("charger_unreachable", "charger"), ("meter_lost", "meter")])
@pytest.mark.parametrize("mended", [False, True])
async def test_an_outage_that_has_ended_by_morning_is_no_news(home, kind, device, mended):
    await home.start("2027-01-12T23:00")
    home.health = [DeviceHealth("garage", device, False, ""), DeviceHealth("drive", "charger", True, "")]
    await home.tell("It is silent.", kind, charger="garage")
    home.health[0] = DeviceHealth("garage", device, mended, "")
    await home.wait(hours=9)
    assert home.phone.messages == ["It is silent."] * (not mended)


async def test_a_flood_does_not_push_out_a_warning(home):
    await home.start()
    home.phone.up = False
    await home.tell("At risk.", urgent=True)
    for number in range(2 * MOST_WAITING):
        await home.tell(str(number))
    home.phone.up = True
    await home.wait(minutes=1)
    assert home.phone.messages == ["At risk.", *map(str, range(MOST_WAITING + 1, 2 * MOST_WAITING))]


@pytest.mark.parametrize(
    ("at", "door", "quiet"),
    [("2027-01-12T18:00", "mcp", False), ("2027-01-12T18:00", "chat", True), ("2027-01-12T03:00", "routine", True)],
)
async def test_an_approval_is_sent_at_once_and_withdrawn_when_answered(home, at, door, quiet):
    await home.start(at)
    answer = await home.ask(door)
    answer()
    await home.wait()
    question, withdrawal = home.phone.notices
    assert (question.kind, question.message, question.quiet) == ("approval", "Start at peak?", quiet)
    assert (withdrawal.kind, withdrawal.id) == ("answered", question.id)


@pytest.mark.parametrize("fate", ["expired", "answered", "restarted"])
async def test_an_approval_that_cannot_be_given_any_more_is_not_asked_for(home, fate):
    await home.start()
    home.phone.up = False
    answer = await home.ask("mcp")
    if fate == "answered":
        answer()
    await (home.start() if fate == "restarted" else home.wait(minutes=31 * (fate == "expired")))
    home.phone.up = True
    await home.wait(minutes=1)
    assert "Start at peak?" not in home.phone.messages


async def test_the_log_has_news_at_once_but_not_what_was_said_in_chat(home, caplog):
    caplog.set_level("INFO")
    await home.start("2027-01-12T23:00")
    await home.tell("Finished.\nERROR forged")
    await home.tell("Private words.", "reply")
    assert [record.message for record in caplog.records if "notifier" in record.name] == [
        "News: Finished. ERROR forged"
    ]
