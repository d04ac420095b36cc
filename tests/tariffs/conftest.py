import pytest

from tests.support.price_services import running_price_service


@pytest.fixture
async def service():
    async with running_price_service() as running:
        yield running
