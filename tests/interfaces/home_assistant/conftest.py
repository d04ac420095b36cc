import pytest

from tests.support.home_assistant import FakeHomeAssistant


@pytest.fixture
async def hass():
    async with FakeHomeAssistant() as hass:
        yield hass
