import asyncio
import os
import resource
import shutil
import sqlite3
import threading
from contextlib import AsyncExitStack, closing, contextmanager
from dataclasses import dataclass

import aiosqlite
import pytest

from daemon.domain.errors import NightwattError
from daemon.simulation.home import SimulatedHome
from daemon.store import connections
from daemon.store.backup import copy_database
from daemon.store.database import open_database
from daemon.store.documents import Documents
from daemon.store.folder import FILE_NAME, claim
from daemon.store.migrations import SCHEMA, migrate
from tests.support.broker import until
from tests.support.homes import GARAGE, HOME, NIGHT, TUESDAY

PUT = "INSERT INTO documents VALUES (?, '{}')"
NAMES = "SELECT name FROM documents"


@dataclass
class Note:
    text: str


def query(path, sql):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(sql).fetchall()


async def test_a_bad_transaction_takes_no_other_with_it(tmp_path):
    async with open_database(tmp_path) as database:
        writes = [database.write([(PUT, (name,)) for name in names]) for names in ("a", "bb", "c")]
        assert [await write for write in writes] == [True, False, True]
    assert query(tmp_path / FILE_NAME, "SELECT name FROM documents") == [("a",), ("c",)]
    assert (tmp_path / FILE_NAME).stat().st_mode & 0o077 == 0


async def test_a_corrupt_file_is_left_as_it_is_and_nothing_claims_to_be_saved(tmp_path):
    (tmp_path / FILE_NAME).write_bytes(garbage := b"not a database" * 100)
    async with open_database(tmp_path) as database:
        assert "is unusable (the database is damaged)" in database.problem
        assert not await database.write([(PUT, ("a",))])
    assert (tmp_path / FILE_NAME).read_bytes() == garbage


async def test_a_second_instance_is_refused(tmp_path):
    async with open_database(tmp_path):
        with pytest.raises(NightwattError, match="already running"):
            await open_database(tmp_path).__aenter__()


async def test_a_newer_format_is_refused_untouched(tmp_path):
    query(tmp_path / FILE_NAME, "PRAGMA user_version = 99")
    before = (tmp_path / FILE_NAME).read_bytes()
    with pytest.raises(NightwattError, match="newer nightwatt"):
        await open_database(tmp_path).__aenter__()
    assert (tmp_path / FILE_NAME).read_bytes() == before


@pytest.mark.parametrize(("ending", "version"), [("", 2), ("NONSENSE;", 1)], ids=["whole", "or not at all"])
async def test_a_migration_is_backed_up_first_and_applied(tmp_path, ending, version):
    async with open_database(tmp_path) as database:
        await database.write([(PUT, ("a",))])
    schema, path = shutil.copytree(SCHEMA, tmp_path / "schema"), tmp_path / FILE_NAME
    (schema / "2").mkdir()
    (schema / "2" / "rename.sql").write_text(f"UPDATE documents SET name = 'b'; {ending}")
    async with aiosqlite.connect(path) as connection:
        try:
            await migrate(connection, path, schema)
        except sqlite3.Error:
            assert ending
    assert query(path, "PRAGMA user_version") == [(version,)]
    assert query(path, "SELECT name FROM documents") == [("a" if ending else "b",)]
    assert query(tmp_path / "backups" / "before-format-2.db", "SELECT name FROM documents") == [("a",)]


async def test_an_unreadable_record_is_reported_and_harms_no_other(tmp_path):
    async with open_database(tmp_path) as database:
        documents = await Documents.read(database)
        documents.put("good", Note("kept"))
        await documents.save()
        await database.write([(PUT, ("bad",))])
        documents = await Documents.read(database)
        assert [documents.get(name, Note) for name in ("good", "bad")] == [Note("kept"), None]
        assert documents.unreadable == ["bad"]


def zero_page(path, table):
    [(page,)] = query(path, f"SELECT rootpage FROM sqlite_schema WHERE name = '{table}'")
    with path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(bytes(4096))
    return path.read_bytes()


@pytest.fixture
async def stored(tmp_path):
    async with open_database(tmp_path) as database:
        await database.write([(PUT, ("a",))])
    return tmp_path / FILE_NAME


@contextmanager
def full_disk():
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize("table", ["documents", "charges", "decisions", "audit"])
async def test_damage_in_any_table_is_found_before_the_first_write(stored, table):
    damaged = zero_page(stored, table)
    async with open_database(stored.parent) as database:
        assert await database.read(f"SELECT * FROM {table}") == []
        assert await database.read(NAMES) == [("a",)] * (table != "documents")
        assert not await database.write([(PUT, ("b",))])
        assert str(stored) in database.problem
        assert "backups/" in database.problem
    assert stored.read_bytes() == damaged


@pytest.mark.parametrize("garbling", ["PRAGMA user_version = -7", "ALTER TABLE documents RENAME name TO nbme"])
async def test_damage_that_leaves_every_page_in_order_is_damage_too(stored, garbling):
    query(stored, garbling)
    async with open_database(stored.parent) as database:
        await database.read(NAMES)
        assert "is unusable (the database is damaged)" in database.problem


async def test_a_slow_check_holds_writes_but_neither_the_start_nor_reads(stored, monkeypatch):
    may_end = threading.Event()
    monkeypatch.setattr(connections, "require_intact", lambda _: may_end.wait(60))
    async with open_database(stored.parent) as database:
        write = database.write([(PUT, ("b",))])
        await asyncio.wait([write], timeout=0.1)
        seen = await database.read(NAMES)
        may_end.set()
        assert (seen, await write) == ([("a",)], True)


@pytest.mark.parametrize("by", ["read", "write"])
async def test_damage_that_is_met_later_ends_all_writing(stored, monkeypatch, by):
    damaged = zero_page(stored, "facts")
    monkeypatch.setattr(connections, "require_intact", lambda _: None)
    async with open_database(stored.parent) as database:
        assert await database.write([(PUT, ("b",))])
        if by == "read":
            assert await database.read("SELECT * FROM facts") == []
        else:
            assert not await database.write([("INSERT INTO facts (text) VALUES ('x')", ())])
        assert "is unusable (the database is damaged)" in database.problem
        assert not await database.write([(PUT, ("c",))])
    assert stored.read_bytes() == damaged
    assert query(stored, NAMES) == [("a",), ("b",)]


def test_what_a_power_cut_left_of_a_backup_does_not_spoil_the_next(stored):
    stored.with_name("copy.db.partial").write_bytes(bytes(8192))
    copy_database(stored, copy := stored.with_name("copy.db"))
    assert query(copy, NAMES) == [("a",)]


async def test_damage_that_the_daily_backup_finds_ends_all_writing(tmp_path):
    async with SimulatedHome(HOME + NIGHT + GARAGE, TUESDAY, folder=tmp_path, report_every_s=600) as home:
        await home.core.database.flush()
        query(path := home.config.data_dir / FILE_NAME, "PRAGMA wal_checkpoint")
        zero_page(path, "model_usage")
        await home.advance(hours=2)
        await until(lambda: home.core.database.problem)
        assert not (await home.call("start"))["saved"]


@pytest.mark.parametrize("ending", ["stop", "crash", "restored"])
async def test_a_start_on_a_full_disk_reads_what_is_stored_and_saves_once_there_is_room(stored, ending):
    folder = stored.parent / "next"
    async with open_database(stored.parent) as database:
        await database.write([(PUT, ("b",))])
        if ending == "crash":
            shutil.copytree(stored.parent, folder)
        elif ending == "restored":
            copy_database(stored, folder / FILE_NAME)
    if ending == "stop":
        shutil.copytree(stored.parent, folder)
    async with AsyncExitStack() as stack:
        with full_disk():
            database = await stack.enter_async_context(open_database(folder))
            seen = await database.read(NAMES), await database.write([(PUT, ("c",))]), database.problem[:20]
        assert seen == ([("a",), ("b",)], False, "Nothing can be saved")
        assert await database.write([(PUT, ("d",))])
        assert database.problem is None
        assert query(folder / FILE_NAME, NAMES) == [("a",), ("b",), ("d",)]


async def test_a_first_start_on_a_full_disk_saves_once_there_is_room(tmp_path):
    async with AsyncExitStack() as stack:
        with full_disk():
            database = await stack.enter_async_context(open_database(tmp_path))
            saved = await database.write([(PUT, ("a",))])
        assert (saved, await database.write([(PUT, ("b",))])) == (False, True)
    assert query(tmp_path / FILE_NAME, NAMES) == [("b",)]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act in another user's folder")
async def test_what_root_makes_in_the_data_folder_goes_to_the_service(stored, tmp_path_factory):
    os.chown(stored, 1234, 1234)
    copy_database(stored, inside := stored.parent / "backups" / "manual.db")
    copy_database(stored, outside := tmp_path_factory.mktemp("elsewhere") / "manual.db")
    async with AsyncExitStack() as stack:
        claim(stored.parent, stack)
    made = inside, inside.parent, stored.with_name("lock"), outside, stored.parent
    assert [path.stat().st_uid for path in made] == [1234, 1234, 1234, 0, 0]
