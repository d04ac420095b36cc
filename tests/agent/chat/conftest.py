from contextlib import AsyncExitStack

import pytest

from daemon.simulation.home import SimulatedHome
from tests.support.homes import CAR, GARAGE, HOME, NIGHT, TUESDAY
from tests.support.model_server import ModelServer


@pytest.fixture
async def model():
    async with ModelServer("Hello.") as server:
        yield server


@pytest.fixture
async def open_home(model):
    """At peak on a Tuesday, with the car plugged in at 45 %. `llm` is further keys of that table, or None."""
    async with AsyncExitStack() as stack:

        async def start(more="", *, llm="", folder=None, at=TUESDAY):
            table = "" if llm is None else f'[llm]\nbase_url = "{model.base_url}"\nmodel = "scripted"\n{llm}\n'
            home = SimulatedHome(HOME + NIGHT + GARAGE + CAR + table + more, at, folder=folder)
            await stack.enter_async_context(home)
            await home.plug_in(45)
            await home.advance(10)
            return home

        yield start


@pytest.fixture
async def home(open_home):
    return await open_home()


@pytest.fixture
def say(home):
    """Skips the sentences unless told otherwise, which spares most tests the loading of the grammar."""

    async def answer(text, conversation="ours", *, model_only=True, **options):
        reply = await home.service.chat.answer(text, conversation, model_only=model_only, **options)
        await home.advance(5)
        return reply

    return answer
