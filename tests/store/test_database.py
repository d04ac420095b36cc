import shutil
import sqlite3
from contextlib import closing
from dataclasses import dataclass

import aiosqlite
import pytest

from daemon.domain.errors import NightwattError
from daemon.store.database import FILE_NAME, open_database
from daemon.store.documents import Documents
from daemon.store.migrations import SCHEMA, migrate

PUT = "INSERT INTO documents VALUES (?, '{}')"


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
        assert "is unusable (file is not a database)" in database.problem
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
