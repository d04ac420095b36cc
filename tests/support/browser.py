"""A simulated home behind the real doors, and its page in Chromium."""

import csv
import os
import shutil
from contextlib import AsyncExitStack, asynccontextmanager

import pytest
from playwright.async_api import expect

from daemon.app.doors import start_doors
from daemon.simulation.home import SimulatedHome
from devices.simulated.embedded import free_port
from tests.support.homes import TUESDAY

TOKEN = "token/for+the=page-tests"
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
DESKTOP = {"viewport": {"width": 1280, "height": 860}, "color_scheme": "dark"}
FAR_AWAY = "Pacific/Auckland"  # the browser's zone, where it is Wednesday morning on the home's Tuesday evening
PATIENCE_MS = 30_000

in_the_browsers_loop = pytest.mark.asyncio(loop_scope="session")
on_each_screen = pytest.mark.parametrize("screen", [PHONE, DESKTOP], ids=["phone", "desktop"])


def find_chromium():
    return os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")


class Visit:
    def __init__(self, home, page, doors):
        self.home, self.page, self._doors = home, page, doors
        self.address = f"http://127.0.0.1:{home.config.http.port}/"
        self.dialog = page.get_by_role("dialog")
        self.now = self.region("Now")

    async def open_doors(self):
        await start_doors(self.home.core, self.home.service.chat, self._doors)

    async def close_doors(self):
        await self._doors.aclose()

    async def sign_in(self):
        await self.page.goto(f"{self.address}#token={TOKEN}")
        await expect(self.page.get_by_role("navigation", name="Views")).to_be_visible()

    async def go_to(self, view):
        await self.page.get_by_role("navigation", name="Views").get_by_role("link", name=view).click()
        await expect(self.page).to_have_title(f"{view} · nightwatt")

    def region(self, name):
        return self.page.get_by_role("region", name=name, exact=True)

    async def press(self, name, answer=None):
        """With an `answer`, wait for it, dismiss it, and let the devices follow."""
        await self.page.get_by_role("button", name=name, exact=True).click()
        if answer:
            toast = self.page.locator(".toast.answer", has_text=answer)
            await toast.get_by_role("button").dispatch_event("click")
            await self.home.advance(10)

    async def say(self, text):
        await self.page.get_by_label("Message").fill(text)
        await self.page.keyboard.press("Enter")

    async def download(self, button):
        async with self.page.expect_download() as download:
            await self.press(button)
        return list(csv.DictReader((await (await download.value).path()).read_text("utf-8-sig").splitlines()))

    async def fits_the_screen(self):
        return await self.page.evaluate("document.documentElement.scrollWidth") <= self.page.viewport_size["width"]


@asynccontextmanager
async def visiting(context, config, start=TUESDAY):
    """Fails at its end if the page threw, broke its content policy or asked another server."""
    expect.set_options(timeout=PATIENCE_MS)
    config = f'{config}\n[http]\nport = {free_port()}\ntoken = "{TOKEN}"\n'
    async with SimulatedHome(config, start) as home, AsyncExitStack() as doors, await context.new_page() as page:
        visit, faults = Visit(home, page, doors), []
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: visit.address not in request.url and faults.append(request.url))
        await visit.open_doors()
        yield visit
        assert faults == []
