import pytest

from tests.support.bench import Bench


@pytest.fixture
def bench(tmp_path, caplog):
    yield Bench(tmp_path)
    # Handlers' exceptions are logged rather than raised, which must not hide them from a test.
    assert not [record for record in caplog.get_records("call") if record.exc_info]
