from contextlib import AsyncExitStack

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright

from tests.support.browser import FAR_AWAY, PHONE, find_chromium, visiting
from tests.support.homes import CAR, GARAGE, HOME, NIGHT, TUESDAY


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def window_for():
    """One for each screen, since a window costs seconds to open."""
    if not (chromium := find_chromium()):
        pytest.skip("there is no browser: install chromium, or name one in CHROMIUM")
    async with async_playwright() as playwright:
        browser, windows = await playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"]), {}

        async def window(screen):
            if (key := repr(screen)) not in windows:
                context = await browser.new_context(**screen, timezone_id=FAR_AWAY, reduced_motion="reduce")
                await context.new_page()  # the window would close with its last tab
                windows[key] = context
            return windows[key]

        yield window
        await browser.close()


@pytest_asyncio.fixture(loop_scope="session")
async def open_home(window_for):
    """Each home has a port of its own, and so its own storage in the browser."""
    async with AsyncExitStack() as stack:

        async def start(config=HOME + NIGHT + GARAGE + CAR, *, at=TUESDAY, screen=PHONE):
            return await stack.enter_async_context(visiting(await window_for(screen), config, at))

        yield start
