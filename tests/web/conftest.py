from contextlib import AsyncExitStack

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright

from tests.support.browser import FAR_AWAY, PHONE, find_chromium, visiting
from tests.support.homes import CAR, GARAGE, HOME, NIGHT, TUESDAY


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def browser():
    if not (chromium := find_chromium()):
        pytest.skip("there is no browser: install chromium, or name one in CHROMIUM")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        yield browser
        await browser.close()


@pytest_asyncio.fixture(loop_scope="session")
async def open_home(browser):
    async with AsyncExitStack() as stack:

        async def start(config=HOME + NIGHT + GARAGE + CAR, *, at=TUESDAY, screen=PHONE):
            context = await browser.new_context(**screen, timezone_id=FAR_AWAY, reduced_motion="reduce")
            stack.push_async_callback(context.close)
            return await stack.enter_async_context(visiting(context, config, at))

        yield start
