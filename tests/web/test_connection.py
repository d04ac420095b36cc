import re

from playwright.async_api import expect

from tests.support.browser import TOKEN, in_the_browsers_loop, on_each_screen

pytestmark = in_the_browsers_loop


@on_each_screen
async def test_signing_in_and_out(open_home, screen):
    visit = await open_home(screen=screen)
    page, field = visit.page, visit.page.get_by_label("Access token")
    await page.goto(visit.address)
    await field.fill("“wrong”")
    await visit.press("Sign in")
    await expect(page.get_by_text("That token was refused")).to_be_visible()
    await field.fill(f" {visit.address}#token={TOKEN.replace('/', '%2F')} ")
    await visit.press("Sign in")
    await visit.go_to("Devices")
    await page.reload()
    await visit.press("Sign out")
    await expect(field).to_be_visible()
    assert await page.evaluate("localStorage.length") == 0


async def test_a_lost_daemon_and_a_lost_broker_are_shown_until_they_are_back(open_home):
    visit = await open_home()
    home, page = visit.home, visit.page
    await visit.sign_in()
    assert page.url == visit.address
    lost = page.get_by_role("alert").filter(has_text="nightwatt cannot be reached")

    await visit.close_doors()
    await expect(lost).to_contain_text("how things stood today 18:00")
    await visit.press("Stop", "nightwatt did not answer")

    home.link.disconnect()
    await home.advance(minutes=5)
    await visit.open_doors()
    await expect(lost).to_be_hidden()
    await expect(page.get_by_role("main")).to_contain_text(re.compile("MQTT broker: It cannot.*Charger unreachable"))
    await visit.go_to("Devices")
    await expect(visit.region("Chargers")).to_contain_text("It cannot be reached.Problem")


async def test_the_page_keeps_up_behind_a_proxy_that_adds_a_path_and_refuses_the_stream(open_home):
    visit = await open_home()

    async def proxy(route):
        url = route.request.url
        if "/nightwatt/" not in url or url.endswith("/api/events"):
            await route.fulfill(status=502, body="Bad gateway")
        else:
            await route.continue_(url=url.replace("/nightwatt/", "/"))

    await visit.page.route("**/*", proxy)
    await visit.page.goto(f"{visit.address}nightwatt/#token={TOKEN}")
    await expect(visit.now).to_contain_text("No car plugged in")
    await visit.home.plug_in(45)
    await expect(visit.now).to_contain_text("45 %")
    await expect(visit.page.get_by_text("cannot be reached")).to_be_hidden()
