import pytest

from tests.support.broker import Broker
from tests.support.process import Listener, PluggedGoE


@pytest.fixture
def broker():
    with Broker() as broker:
        yield broker


@pytest.fixture
def mqtt(broker):
    with Listener(broker.port) as listener:
        yield listener


@pytest.fixture
def go_e(broker):
    with PluggedGoE(broker.port) as charger:
        yield charger
