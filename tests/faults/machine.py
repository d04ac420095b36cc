"""The computer and the network under the daemon: without threads, so that a seed repeats exactly, and able to fail."""

import asyncio
import sqlite3
from concurrent.futures import Future, ThreadPoolExecutor

TURNS_PER_SYNC = 3
LONGEST_DELAY_S = 20.0


class Disk:
    """Real SQLite files, whose commits can fail."""

    def __init__(self):
        self.is_full = self.is_cut_off = False

    def connect(self, path):
        return _Connection(self, sqlite3.connect(path))


class _Connection:
    """What the store uses of aiosqlite."""

    def __init__(self, disk, connection):
        self._disk, self._connection = disk, connection

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        self._connection.close()

    async def execute_fetchall(self, sql, parameters=()):
        return self._connection.execute(sql, parameters).fetchall()

    async def executescript(self, script):
        self._connection.executescript(script)

    async def commit(self):
        for _ in range(TURNS_PER_SYNC):  # a crash can overtake it
            await asyncio.sleep(0)
        if self._disk.is_full or self._disk.is_cut_off:
            raise sqlite3.OperationalError("database or disk is full")
        self._connection.commit()

    async def rollback(self):
        self._connection.rollback()


class InPlaceExecutor(ThreadPoolExecutor):
    def submit(self, work, /, *arguments):
        done = Future()
        try:
            done.set_result(work(*arguments))
        except Exception as error:
            done.set_exception(error)
        return done


class Network:
    """Drops, repeats and delays messages. As over TCP, those for one receiver stay in order."""

    def __init__(self, clock, rng, spared):
        self.drop = self.repeat = self.delay = 0.0
        self._clock, self._rng, self._spared = clock, rng, spared
        self._due = {}

    def __call__(self, message, link):
        now, chance = self._clock.time(), self._rng.random
        if link is self._spared or not (self.drop or self.repeat or self.delay or self._due.get(link.name, -1) >= now):
            return (0,)
        if chance() < self.drop:
            return ()
        wait_s = LONGEST_DELAY_S * chance() if chance() < self.delay else 0
        due = self._due[link.name] = max(now + wait_s, self._due.get(link.name, 0)) + 1e-4
        return (due - now,) * (2 if chance() < self.repeat else 1)
