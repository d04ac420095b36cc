import re

import pytest
from playwright.async_api import expect

from tests.support.browser import DESKTOP, in_the_browsers_loop, on_each_screen
from tests.support.homes import CAR, CARPORT, DYNAMIC, GARAGE, HOME, NIGHT, VAN, clock_time, publish_prices

pytestmark = in_the_browsers_loop


@on_each_screen
async def test_an_evening_of_orders_modes_and_goals(open_home, screen):
    visit = await open_home(screen=screen)
    home, goals = visit.home, visit.region("Goals")
    await visit.sign_in()
    await expect(visit.now).to_contain_text("No car plugged in")
    assert await visit.page.locator(".brand img").evaluate("logo => logo.decode().then(() => logo.naturalWidth)")
    await home.plug_in(45)
    await home.advance(10)
    await expect(visit.now).to_contain_text(re.compile(r"Starts at 21:00.*not off-peak.*45\s%"))

    await visit.press("Start now", "told the charger to start")
    await expect(visit.now).to_contain_text(re.compile(r"Charging.*You told me to start.*11\.0\skW"))

    await visit.press("Add goal")
    await visit.dialog.get_by_label("Ready by").fill("06:30")
    await visit.press("Set goal", "Goal set")
    assert (home.status().goal.percent, home.status().goal.by) == (80, home.at("06:30"))
    await expect(goals).to_contain_text("80 % by tomorrow 06:30")

    await visit.press("Stop", "told the charger to stop")
    await expect(visit.now).to_contain_text(re.compile("Stopped.*will be missed"))
    assert home.status().charging is False
    assert await visit.fits_the_screen()
    await visit.press("Resume automatic charging", "automatic again")
    await expect(visit.now).not_to_contain_text("will be missed")

    await visit.press("Off", "The mode is off")
    await expect(visit.page.get_by_role("button", pressed=True)).to_have_text("Off")
    assert home.status().mode == "off"

    await goals.get_by_role("button", name="Edit").click()
    await visit.dialog.get_by_label("kWh", exact=True).check()
    await visit.dialog.get_by_label("Energy to add").fill("12.5")
    await visit.dialog.get_by_label("Every week").check()
    await visit.dialog.get_by_label("Friday").uncheck()
    await visit.press("Set goal", "Goal set")
    [goal] = home.core.charging.goals()
    assert (goal.percent, goal.energy_kwh, goal.repeat) == (None, 12.5, "mon-thu")
    await visit.press("Skip 12.5 kWh by 06:30", "Skipped")
    await expect(goals).to_contain_text("Mon, Tue, Wed, Thu, next Thu 14 Jan 06:30")
    await visit.press("Clear 12.5 kWh by 06:30", "Cleared")
    await expect(goals).to_contain_text("No goal is set")


async def test_forms_by_keyboard_outlast_live_updates_and_send_only_what_changed(open_home):
    visit = await open_home(
        f"{HOME}{NIGHT}{GARAGE}[cars.family]\ncapacity_kwh = 60\nmin_percent = 10\n", screen=DESKTOP
    )
    home, keyboard = visit.home, visit.page.keyboard
    await home.plug_in()
    await home.call("set_limits", fill_percent=90, until="20:00")
    await visit.sign_in()
    opener = visit.page.get_by_role("button", name="Set battery level")
    await opener.press("Enter")
    await keyboard.type("3")
    await home.call("set_mode", mode="solar")
    await expect(visit.now).to_contain_text("from the solar surplus")
    await keyboard.type("5\n")
    await expect(visit.now).to_contain_text("35 %")
    await expect(opener).to_be_focused()

    await visit.press("Edit limits")
    await visit.dialog.get_by_label("Reserve").fill("")
    await visit.dialog.get_by_label("Price limit").fill("0.25")
    await visit.press("Save", "never pay more")
    await home.run_until("20:15")
    limits = home.status().limits
    assert (limits.min_percent, limits.max_price, limits.fill_percent) == (None, 0.25, None)

    await visit.press("Add goal")
    await visit.dialog.get_by_label("Date").fill("2027-01-12")
    await visit.press("Set goal")
    await expect(visit.dialog.get_by_role("alert")).to_contain_text(re.compile("past|passed"))
    assert home.core.charging.goals() == ()


async def test_the_chart_has_a_text_form_in_the_homes_zone_across_a_clock_change(open_home):
    visit = await open_home(HOME + DYNAMIC + GARAGE + CAR, at="2027-03-27T22:00")
    home, plan = visit.home, visit.region("Plan")
    await publish_prices(home, "2027-03-27T22:00", [0.4, 0.4, 0.4, -0.05, 0.1, 0.4, 0.4, 0.4])
    await home.plug_in(45)
    await home.call("set_limits", fill_percent=80)
    await home.call("set_goal", energy_kwh=22, by="07:00")
    await visit.sign_in()

    chart = plan.get_by_role("img")
    words = r"between -€0\.05 and .*estimated from tomorrow 07:00.*Charging: Sun 01:00.(03:59|04:00).*45\s% to 82\s%"
    await expect(chart).to_have_accessible_name(re.compile(words))
    await expect(chart.locator("text.middle")).to_contain_text(["Sun", "06:00", "12:00", "18:00", "Goal 22 kWh"])
    boxes = chart.locator(".price-area, rect.run").evaluate_all
    (left, eight_hours), (start, length) = await boxes("all => all.map(e => [e.getBBox().x, e.getBBox().width])")
    assert (8 * (start - left) / eight_hours, 8 * length / eight_hours) == pytest.approx((3, 2), abs=0.05)

    await plan.get_by_text("Show as tables").click()
    run = plan.get_by_role("table", name="Planned charging").get_by_role("cell")
    await expect(run).to_have_text(["22.0 kWh", f"€{home.core.charging.plan('garage').cost:.2f}", "82 %"])
    await expect(plan.get_by_role("table", name="Prices").get_by_role("row").last).to_contain_text("estimated")
    assert await visit.fits_the_screen()


async def test_with_two_chargers_orders_and_goals_reach_the_chosen_one(open_home):
    visit = await open_home(HOME + NIGHT + GARAGE + CARPORT + CAR + VAN)
    home = visit.home
    for charger, car in (("garage", "family"), ("carport", "van")):
        await home.plug_in(40, charger=charger, car=car)
        await home.call("set_car", charger=charger, car=car)
    await visit.sign_in()
    await visit.page.get_by_role("link", name="carport").click()
    await expect(visit.now).to_contain_text("carport · van")
    await visit.press("Start now", "start")
    assert [home.status(name).charging for name in ("garage", "carport")] == [False, True]

    await visit.press("Add goal")
    await visit.press("Set goal", "Goal set")
    assert [(goal.car, clock_time(home, goal.by)) for goal in home.core.charging.goals()] == [("van", "Wed 07:00")]
    await visit.press("Change car")
    await visit.dialog.get_by_label("Car", exact=True).select_option("A guest")
    await visit.press("Save", "a guest is on carport")
    await expect(visit.now.get_by_role("heading")).to_have_text("carport")


async def test_a_hundred_chargers_are_a_list_to_search(open_home):
    chargers = "".join(f'[chargers.bay{n}]\nprofile = "go-e"\ntopic = "go-e/{n}"\n' for n in range(100))
    visit = await open_home(HOME + NIGHT + chargers)
    await visit.home.plug_in(charger="bay42")
    await visit.home.call("set_goal", charger="bay42", energy_kwh=300)
    await visit.sign_in()
    tiles = visit.page.get_by_role("navigation", name="Chargers").get_by_role("link")
    await expect(tiles).to_have_count(100)
    await visit.page.get_by_label("Find a charger").fill("BAY4")
    await expect(tiles).to_have_count(11)
    await visit.page.get_by_label("need attention").check()
    await expect(tiles).to_have_count(1)
    await tiles.click()
    await expect(visit.now).to_contain_text(re.compile("bay42.*will be missed"))


async def test_while_observing_the_page_claims_no_order_to_the_charger(open_home):
    visit = await open_home()
    await visit.close_doors()
    await visit.home.stop()
    await visit.home.start(observe=True)
    await visit.open_doors()
    await visit.home.plug_in(45)
    await visit.home.call("stop")
    await visit.sign_in()
    await expect(visit.now).to_contain_text("only observing")
    await expect(visit.now.locator(".activity")).to_have_text(
        "Charging" if visit.home.status().charging else "Not charging"
    )
