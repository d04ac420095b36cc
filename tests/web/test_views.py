import re
from datetime import timedelta

from playwright.async_api import expect

from daemon.store.history import Charge, save_charge
from tests.support.browser import in_the_browsers_loop, on_each_screen
from tests.support.homes import CAR, GARAGE, HOME, NIGHT, TUESDAY
from tests.support.model_server import HANG, ModelServer, call

pytestmark = in_the_browsers_loop

UNUSUAL = "Ponder the matter of the weather"  # no built-in sentence, so it goes to the model
MARKUP = "<img src=x onerror=alert(1)><b>bold"
FORMULA = "=SUM(1,2)"


def with_model(model, devices=GARAGE + CAR):
    return f'{HOME}{NIGHT}{devices}[llm]\nbase_url = "{model.base_url}"\nmodel = "scripted"\n'


async def store(home, charges):
    """Each is (charger, days ago): 10 kWh for 1.20, which would have cost 3.00 at once."""
    began = ((charger, home.at(TUESDAY) - timedelta(days=days)) for charger, days in charges)
    rows = (Charge(charger, None, at, at + timedelta(hours=12), 10, 1.2, 3, 0, 10) for charger, at in began)
    await home.core.database.write(map(save_charge, rows))


@on_each_screen
async def test_chat_approvals_routines_and_history(open_home, screen):
    async with ModelServer(HANG) as model:
        visit = await open_home(with_model(model), screen=screen)
        home, page = visit.home, visit.page
        await home.plug_in(45)
        await visit.sign_in()
        await visit.go_to("Chat")
        await visit.press("I need 80% by 7am")
        await expect(page.get_by_role("log")).to_contain_text("Goal set")

        model.script(call("car_charger.set_mode", mode="off"))
        for button, answer, mode in (("Deny", "Denied", "smart"), ("Approve", "The mode is off", "off")):
            await visit.say(UNUSUAL)
            await expect(visit.region("Waiting for your approval")).to_contain_text("Set the mode of garage to off?")
            await visit.press(button, answer)
            await expect(visit.region("Waiting for your approval")).to_be_hidden()
            assert home.status().mode == mode

        model.script(["Let me see. One moment", call("time.now")], HANG)
        await visit.say(UNUSUAL)
        await expect(page.locator("[aria-busy=true]")).to_contain_text("Let me see.")
        await visit.say("start charging")
        await expect(page.get_by_role("log")).to_contain_text("told the charger to start")
        await expect(page.locator("[aria-busy=true]")).to_have_count(1)
        assert await visit.fits_the_screen()

    await visit.go_to("Routines")
    await visit.press("Add routine")
    await visit.dialog.get_by_label("Name").fill("Evening")
    await visit.dialog.get_by_label("What").select_option("Stop charging")
    await visit.press("Add", "It next runs Tuesday 20:00")
    await visit.press("Run Evening", "told the charger to stop")
    await visit.press("Pause Evening", "is paused")
    await visit.press("Resume Evening", "is active")
    await visit.press("Delete Evening")
    await visit.press("Delete", "is deleted")
    await expect(page.get_by_text("No routines yet")).to_be_visible()

    await store(home, [("garage", days) for days in (20, 21, 400)])
    await visit.go_to("History")
    await page.get_by_label("Period").select_option("Last month")
    await expect(page.locator(".totals")).to_contain_text(re.compile(r"Saved€3\.6060\s% less.*Cost€2\.40"))
    await expect(page.get_by_role("rowheader")).to_have_text(["Wed 23 Dec 202618:00", "Tue 22 Dec 202618:00"])
    assert [row["plug_in"][:10] for row in await visit.download("Export CSV")] == ["2026-12-23", "2026-12-22"]
    assert await visit.fits_the_screen()


async def test_markup_and_formulas_stay_text(open_home):
    devices = GARAGE.replace("garage", f'"{FORMULA}"') + CAR.replace("family", f'"{MARKUP}"')
    async with ModelServer(f"Look: {MARKUP}") as model:
        visit = await open_home(with_model(model, devices))
        page = visit.page
        await visit.home.plug_in(45)
        await visit.home.call("start")
        await visit.home.advance(minutes=10)
        await visit.sign_in()
        for view in ("Charging", "Devices", "Chat", "History"):
            await visit.go_to(view)
            if view == "Chat":
                await visit.say(UNUSUAL)
            await expect(page.get_by_role("main")).to_contain_text(f"Look: {MARKUP}" if view == "Chat" else MARKUP)
            await expect(page.locator("main img, main b")).to_have_count(0)
            assert await visit.fits_the_screen()
    [row] = await visit.download("Export CSV")
    assert (row["charger"], row["car"]) == (f"'{FORMULA}", MARKUP)


async def test_ten_years_are_summed_and_paged_without_losing_charges_of_one_second(open_home):
    visit = await open_home(HOME + NIGHT + GARAGE + GARAGE.replace("garage", "spare").replace("/1", "/2"))
    page, bays = visit.page, [f"bay{n}" for n in range(70)]
    await store(visit.home, [*((bay, 1) for bay in bays), *(("garage", days) for days in range(2, 3652))])
    await visit.sign_in()
    await visit.go_to("History")
    await page.get_by_label("Period").select_option("All time")
    await expect(page.locator(".totals")).to_contain_text("Saved€6,696.00")
    shown = []
    for first in (1, 31, 61):
        await expect(page.get_by_role("table")).to_contain_text(f"{first} to {first + 29} of 3,720 charges")
        shown += [text.split(" · ")[1] for text in await page.get_by_role("rowheader").all_text_contents()]
        await visit.press("Older")
    assert sorted(shown) == sorted(bays + ["garage"] * 20)
    await expect(page.get_by_role("table")).to_contain_text("91 to 120")
    await visit.press("Newer")
    await expect(page.get_by_role("table")).to_contain_text("61 to 90")
