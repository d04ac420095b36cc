"""Plays a script to the real service."""

import asyncio
import functools
import json
import logging
import math
import random
import tempfile
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path
from unittest.mock import patch

from daemon.agent.extensions import native
from daemon.agent.sentences import sentences
from daemon.control import reminders, replanner
from daemon.simulation.home import USER, SimulatedHome
from devices import feed
from tests.faults.machine import Disk, InPlaceExecutor, Network
from tests.faults.referee import REACTION_S, UNSAVED_KWH, Goal, Order, Referee, next_local
from tests.faults.script import HOUR, VOLTAGE, ZONE, Script, local, quarter

IN_MEMORY = Path("/dev/shm")
HARDWARE_A = 32  # above what most are configured for, so that too high a command would take effect
WARNING_WORDS = ("be missed", "at risk", "not plugged in", "not on a charger", "no battery reading")
MOST_TIMERS = 20_000  # in a quarter of an hour
QUARTER = timedelta(minutes=15)
# The daemon's own rounds, which slow down with the devices' reports.
ROUNDS = (feed, "REREAD_S"), (reminders, "REVIEW_S"), (replanner, "CHECK_S")
# These take longer to load than a night to pass.
_grammar, _entry_points = functools.cache(sentences._load), functools.cache(native.entry_points)


def play(seed, trace=None):
    """Returns the referee, who stops the run at the first violation. `trace` is told all that happens."""
    script = Script(seed)
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(dir=IN_MEMORY if IN_MEMORY.is_dir() else None))
        player = Player(script, Path(folder), trace)
        stack.enter_context(patch("aiosqlite.connect", player.disk.connect))
        stack.enter_context(patch.object(sentences, "_load", _grammar))
        stack.enter_context(patch.object(native, "entry_points", _entry_points))
        for module, name in ROUNDS:
            stack.enter_context(patch.object(module, name, max(getattr(module, name), script.report_s)))
        logging.root.addHandler(player)
        stack.callback(logging.root.removeHandler, player)
        asyncio.run(player.play())
    return player.referee


class Player(logging.Handler):
    def __init__(self, script, folder, trace):
        super().__init__()
        self.script, self.disk, self._trace = script, Disk(), trace
        self.home = home = SimulatedHome(
            script.config, script.start.isoformat(), folder=folder, report_every_s=script.report_s
        )
        self._phone = home.broker.link("phone")
        self._phone.subscribe("nightwatt/notify", self._hear_notice)
        self.network = home.broker.interfere = Network(home.clock, random.Random(script.seed), self._phone)
        self._wrong_by = timedelta()
        self._has_unsaved = False
        self._disk_sound_at = script.start
        for place in script.places:
            charger, vehicle = home.chargers[place.charger], home.vehicles[place.car or "visitor"]
            charger._energy_kwh = 1234.5
            charger.max_current_a = place.max_a if place.is_plug else HARDWARE_A
            vehicle.capacity_kwh, vehicle.phases, vehicle.at_home = place.capacity_kwh, place.car_phases, False
            if place.has_feed:
                topic = f"{home.feeds[place.car].topic}/usable_battery_level"
                self._phone.subscribe(topic, functools.partial(self._hear_battery, place.charger))
        for meter in home.meters.values():
            meter.heartbeat_s = script.report_s  # it is asked more often than that
        self.referee = Referee(script, home)
        self.stalls = self.referee.stalls

    def emit(self, record):
        if self._trace:
            self.note(f"log: {self.format(record)}")
        if record.exc_info:
            self.referee.fail("errors", f"{record.getMessage()}: {record.exc_info[1]!r}")

    def note(self, text):
        if self._trace:
            truth = (
                f"{stall.charger.offered_a:2g} A {stall.charger.power_kw:4.1f} kW {stall.vehicle.percent:5.1f} %"
                for stall in self.stalls.values()
            )
            self._trace(f"{local(self.referee.now)} | {' | '.join(truth)} | {text}")

    async def play(self):
        self._loop = asyncio.get_running_loop()
        self._loop.set_default_executor(InPlaceExecutor())
        await self.home.start()
        self.referee.end("daemon")
        try:
            for step in self.script.steps:
                await self._run_until(step.at)
                if self.referee.violations:
                    return
                self.note(str(step).split(" ", 2)[2].upper())
                self.referee.catch_up()
                await getattr(self, step.action)(**step.arguments)
            await self._run_until(self.script.end)
            await self._count_up()
        finally:
            if "daemon" not in self.referee.outages:
                await self.home.stop()

    async def _run_until(self, end):
        """Prices change and orders end on the quarter hour, so the referee looks at each."""
        referee = self.referee
        while referee.now < end and not referee.violations:
            edge = quarter(referee.now) + QUARTER
            due = [stall for stall in self.stalls.values() if stall.goal and stall.goal.by == edge <= end]
            if due:
                await self._advance(edge - timedelta(seconds=0.1))
            for stall in due:
                stall.judge_goal()
            await self._advance(min(edge, end))

    async def _advance(self, end):
        clock = self.home.clock
        until = (end - self.script.start).total_seconds() + 1
        for _ in range(MOST_TIMERS):
            while self._loop._ready:  # no task waits for virtual time to pass unless it has asked to
                await asyncio.sleep(0)
            if not clock.fire_next(until):
                break
        else:
            self.referee.fail("errors", "something runs in circles")
        self.referee.catch_up()

    async def _count_up(self):
        referee = self.referee
        await self.mend_disk()
        for outage in sorted(referee.outages):
            what, *charger = outage.split()
            await getattr(self, f"mend_{what}")(*charger)
        for name in self.stalls:
            await self.leave(name)
        await self._run_until(max(referee.calm_at, referee.now) + timedelta(seconds=self.script.report_s))
        await self.break_daemon(clean=False, wrong_by=None)
        await self.mend_daemon()
        for name in self.stalls:
            history = await self.home.call("history", charger=name, start="2010-01-01T00:00", end="2040-01-01T00:00")
            self.note(f"history: {history['charges']}")
            referee.check_energy(name, self.home.status(name).total_kwh, history["charges"])

    def _hear_notice(self, message):
        notice = json.loads(message.payload)
        self.note(f"told {notice['kind']}: {notice['message']}")
        self.referee.hear(notice["kind"], notice["charger"])

    def _hear_battery(self, charger, message):
        stall, referee = self.stalls[charger], self.referee
        if stall.vehicle.plugged and not (message.retained or referee.outages) and referee.now >= referee.calm_at:
            stall.catch_up()
            stall.is_read = True

    # The driver

    async def arrive(self, charger, percent, reports_first):
        stall = self.stalls[charger]
        stall.vehicle.at_home, stall.vehicle.percent, stall.arrived_percent = True, percent, percent
        if reports_first:
            self._report(stall)

    async def come_back(self, charger):
        await self.arrive(charger, max(5, self.stalls[charger].vehicle.percent - 8), reports_first=True)

    async def plug_in(self, charger):
        stall = self.stalls[charger]
        self.referee.excuse(REACTION_S)
        stall.warnings.discard("not_plugged_in")
        self._forget_promises()
        stall.charger.plug(stall.vehicle)
        self.home.clock.call_later(5, lambda: self._report(stall))

    async def leave(self, charger):
        stall = self.stalls[charger]
        if stall.vehicle.plugged:
            self.referee.excuse(REACTION_S)
            stall.charger.unplug()
        stall.vehicle.at_home = stall.vehicle.asleep = stall.is_read = False
        stall.drove_unseen = True
        stall.unseen_kwh += stall.pending_kwh
        stall.stay_kwh = stall.unasked_kwh = 0.0
        if stall.goal:
            stall.goal.lately_kwh = 0.0
        if stall.order:
            stall.order.is_binding = False
        self._report(stall)

    async def sleep(self, charger):
        stall = self.stalls[charger]
        if not stall.charger.power_kw:  # a car that is charging stays awake
            stall.vehicle.asleep = True
            self._report(stall)

    async def wake(self, charger):
        stall = self.stalls[charger]
        stall.vehicle.asleep = False
        self.referee.excuse(REACTION_S)
        stall.charger.update()
        self._report(stall)

    async def use_house(self, lines_a):
        self.home.house_kw = [current_a * VOLTAGE / 1000 for current_a in lines_a]
        self.referee.house_a.append((self.referee.now, lines_a))
        self.home.meters["grid"].update()
        self._forget_promises()

    def _report(self, stall):
        if stall.place.has_feed:
            self.home.feeds[stall.place.car].update()

    def _forget_promises(self):
        for stall in self.stalls.values():
            if stall.goal:
                stall.goal.is_promised = False

    # The driver's wishes

    async def _ask(self, charger, function, sentence, **arguments):
        """Returns the reply, or None where nothing was acknowledged."""
        if self.referee.outages & {"daemon", "clock"}:
            return None
        service = self.home.service
        if sentence:
            answer = await service.chat.answer(sentence)
            reply, called = answer.reply, [call.function for call in answer.calls]
            assert f"car_charger.{function}" in called, f"{sentence!r} was answered with {reply!r}"
        else:
            arguments = {name: value for name, value in arguments.items() if value is not None}
            result = await service.core.kernel.call(f"car_charger.{function}", {**arguments, "charger": charger}, USER)
            reply = result["message"]
        self.note(f"reply: {reply}")
        self._has_unsaved |= "not survive a restart" in reply
        self.referee.excuse(REACTION_S)
        self._forget_promises()
        if function == "set_goal":
            self.stalls[charger].warnings -= {"goal_at_risk"}
        if any(words in reply for words in WARNING_WORDS):
            self.stalls[charger].warnings.add("goal_at_risk")
        return reply

    async def stop(self, charger, by_chat, until):
        stall, now = self.stalls[charger], self.referee.now
        sentence = by_chat and f"stop charging the {charger}{_until(until)}"
        if await self._ask(charger, "stop", sentence, until=until and until.isoformat()):
            ends = [next_local(self.script.departure, now + 2 * HOUR)]
            if (goal := stall.goal) and (goal.daily or goal.by > now + 2 * HOUR):
                ends.append(next_local(goal.by, now + 2 * HOUR))
            stall.order = Order("stop", until or min(ends), now, is_binding=stall.vehicle.plugged)

    async def start(self, charger, by_chat, until, kwh):
        stall, now = self.stalls[charger], self.referee.now
        sentence = by_chat and not kwh and f"charge now at the {charger}{_until(until)}"
        if await self._ask(charger, "start", sentence, until=until and until.isoformat(), energy_kwh=kwh):
            ends = until or quarter(now + 24 * HOUR)
            can_count = not (kwh and self.referee.outages & {"broker", "network", f"wifi {charger}"})
            stall.order = Order("start", ends, now, kwh or math.inf, is_binding=stall.vehicle.plugged and can_count)
            stall.order.fades = None if until else QUARTER

    async def resume(self, charger, by_chat):
        if await self._ask(charger, "resume", by_chat and f"resume charging at the {charger}"):
            self.stalls[charger].order = None

    async def set_mode(self, charger, by_chat, mode):
        stall = self.stalls[charger]
        if await self._ask(charger, "set_mode", None, mode=mode):
            stall.mode = mode
            if stall.order and (stall.order.kind, mode) in (("start", "off"), ("stop", "now")):
                stall.order = None

    async def set_limits(self, charger, by_chat, limit):
        if await self._ask(charger, "set_limits", None, **{limit: 0.2 if limit == "max_price" else True}):
            self.stalls[charger].avoids_peak = True

    async def tell_battery(self, charger, by_chat):
        stall = self.stalls[charger]
        percent = round(stall.vehicle.percent)
        sentence = by_chat and f"the {stall.place.car} is at {percent}%"
        if await self._ask(charger, "set_battery", sentence, percent=percent, car=stall.place.car):
            stall.is_read = not self.referee.outages & {"broker", f"wifi {charger}"}  # else the plug-in may be news
            stall.drove_unseen = False

    async def set_goal(self, charger, by_chat, by, daily, percent=None, kwh=None):
        stall = self.stalls[charger]
        when = f"by {by.astimezone(ZONE):%H:%M}{' every day' * daily}"
        sentence = by_chat and percent and f"charge the {stall.place.car} to {percent}% {when}"
        terms = {"percent": percent, "energy_kwh": kwh, "by": by.isoformat(), "repeat": "daily" if daily else None}
        if await self._ask(charger, "set_goal", sentence, car=stall.place.car, **terms):
            stall.goal = Goal(by, percent, kwh, daily)

    # What goes wrong

    async def break_daemon(self, clean, wrong_by):
        referee = self.referee
        if "daemon" in referee.outages:
            return
        referee.begin("daemon")
        if not clean:
            self.disk.is_cut_off = True
            self.home.link.disconnect()
            for stall in self.stalls.values():
                stall.pending_kwh += UNSAVED_KWH * bool(stall.charger.power_kw)
        await self.home.stop()
        self.disk.is_cut_off = False
        if self.disk.is_full or referee.now < self._disk_sound_at:
            referee.knows_wishes &= not self._has_unsaved
            for stall in self.stalls.values():
                stall.forget_unsaved()
        if wrong_by:
            await self.break_clock(wrong_by)

    async def mend_daemon(self):
        if "daemon" in self.referee.outages:
            await self.home.start()
            self.referee.end("daemon")

    async def break_clock(self, by):
        self.referee.begin("clock")
        self.home.clock.jump(by - self._wrong_by)
        self._wrong_by = by
        for stall in self.stalls.values():  # the daemon may take the leap for an absence
            stall.may_begin_anew()

    async def mend_clock(self):
        if "clock" in self.referee.outages:
            self.home.clock.jump(-self._wrong_by)
            self._wrong_by = timedelta()
            self.referee.end("clock")

    async def break_broker(self, keeps_retained):
        self.referee.begin("broker")
        self.home.broker.stop(keep_retained=keeps_retained)

    async def mend_broker(self):
        if "broker" in self.referee.outages:
            for car in self.home.feeds.values():
                car._said.clear()  # what it could not send has waited in its queue
            self.home.broker.start()
            self.referee.end("broker")

    async def break_network(self, drop, repeat, delay):
        self.referee.begin("network")
        self.network.drop, self.network.repeat, self.network.delay = drop, repeat, delay

    async def mend_network(self):
        self.network.drop = self.network.repeat = self.network.delay = 0
        self.referee.end("network")

    async def reboot(self, charger):
        self.referee.excuse(REACTION_S)
        self.stalls[charger].charger.reboot()

    async def break_wifi(self, charger):
        self.referee.begin(f"wifi {charger}")
        self.stalls[charger].charger.silent = True

    async def mend_wifi(self, charger):
        device = self.stalls[charger].charger
        device.silent = False
        device._on_connection(self.home.outside.connected)
        self.referee.end(f"wifi {charger}")

    async def break_meter(self):
        self.referee.begin("meter")
        self.referee.excuse(60 + REACTION_S)
        self.home.meters["grid"].silent = True

    async def mend_meter(self):
        self.home.meters["grid"].silent = False
        self.referee.end("meter")

    async def break_disk(self):
        self.disk.is_full = True

    async def mend_disk(self):
        if self.disk.is_full:
            self.disk.is_full, self._disk_sound_at = False, self.referee.now + timedelta(seconds=60 + REACTION_S)

    async def publish_prices(self, start, end):
        hours = (start + hour * HOUR for hour in range((end - start) // HOUR))
        prices = [{"start": hour.isoformat(), "price": self.script.price(hour)} for hour in hours]
        self.home.outside.publish("prices", json.dumps(prices), retain=True)


def _until(moment):
    return f" until {moment.astimezone(ZONE):%H:%M}" if moment else ""
