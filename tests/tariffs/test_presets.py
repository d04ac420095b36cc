from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest

from daemon.tariffs.config import TariffConfig
from daemon.tariffs.preset import load_preset, preset_names
from tests.support.price_services import local, tariff_from, utc

NEW_YORK, LONDON = ZoneInfo("America/New_York"), ZoneInfo("Europe/London")
SPANISH_REST = "00:00 off-peak"
ONTARIO_REST = "00:00 off-peak, 07:00 weekend, 23:00 off-peak"
SCE_SUMMER_REST = "00:00 summer-off-peak, 16:00 summer-mid-peak, 21:00 summer-off-peak"
SCE_SUMMER = "00:00 summer-off-peak, 16:00 summer-peak, 21:00 summer-off-peak"
SPANISH_DAY = "00:00 off-peak, 08:00 mid-peak, 10:00 peak, 14:00 mid-peak, 18:00 peak, 22:00 mid-peak"
DAYS = [
    ("pseg-ev", "2027-01-08", "00:00 off-peak, 07:00 peak, 21:00 off-peak"),
    ("pseg-ev", "2027-01-10", "00:00 off-peak"),
    ("pge-ev2a", "2027-05-31", "00:00 off-peak, 15:00 part-peak, 16:00 peak, 21:00 part-peak"),
    ("pge-ev2a", "2027-07-04", "00:00 off-peak, 15:00 summer-part-peak, 16:00 summer-peak, 21:00 summer-part-peak"),
    ("sce-tou-d-prime", "2027-10-01", "00:00 off-peak, 08:00 super-off-peak, 16:00 mid-peak, 21:00 off-peak"),
    ("sce-tou-d-prime", "2027-06-01", SCE_SUMMER),
    ("sce-tou-d-prime", "2027-06-05", SCE_SUMMER_REST),
    ("sce-tou-d-prime", "2027-07-05", SCE_SUMMER_REST),  # the 4th is a Sunday
    ("sce-tou-d-prime", "2026-07-03", SCE_SUMMER),  # the 4th is a Saturday
    ("sce-tou-d-prime", "2027-09-06", SCE_SUMMER_REST),
    ("ontario-ulo", "2027-01-05", "00:00 off-peak, 07:00 mid-peak, 16:00 peak, 21:00 mid-peak, 23:00 off-peak"),
    ("ontario-ulo", "2027-01-09", ONTARIO_REST),
    ("ontario-ulo", "2027-03-26", ONTARIO_REST),  # Good Friday
    ("ontario-ulo", "2027-12-28", ONTARIO_REST),  # Christmas and Boxing Day fell on the weekend
    ("octopus-go", "2027-07-05", "00:00 peak, 00:30 off-peak, 05:30 peak"),
    ("octopus-intelligent-go", "2027-07-05", "00:00 off-peak, 05:30 peak, 23:30 off-peak"),
    ("economy-7", "2027-01-05", "00:00 peak, 00:30 off-peak, 07:30 peak"),
    ("economy-7", "2027-07-05", "00:00 peak, 01:30 off-peak, 08:30 peak"),
    ("spain-2.0td", "2027-01-05", SPANISH_DAY),
    ("spain-2.0td", "2027-03-26", SPANISH_DAY),  # Good Friday has no fixed date
    ("spain-2.0td", "2027-01-06", SPANISH_REST),
    ("spain-2.0td", "2027-01-09", SPANISH_REST),
    (
        "spain-2.0td-ceuta-melilla",
        "2027-01-05",
        "00:00 off-peak, 08:00 mid-peak, 11:00 peak, 15:00 mid-peak, 19:00 peak, 23:00 mid-peak",
    ),
    ("france-heures-creuses", "2027-01-05", "00:00 off-peak, 06:00 peak, 22:00 off-peak"),
    ("france-tempo", "2027-01-05", "00:00 off-peak, 06:00 peak, 22:00 off-peak"),
]


def day_of(name, day, more=""):
    names = {price: key for key, price in load_preset(name).prices.items()}
    start = local(day, LONDON)
    slots = tariff_from(f'preset = "{name}"\n{more}', LONDON).slots(start, start + timedelta(days=1))
    assert all(slot.off_peak == names[slot.price].endswith("off-peak") for slot in slots)
    return ", ".join(f"{slot.start.astimezone(LONDON):%H:%M} {names[slot.price]}" for slot in slots)


@pytest.mark.parametrize(("name", "day", "expected"), DAYS)
def test_a_preset_has_its_published_hours(name, day, expected):
    assert day_of(name, day) == expected


def test_every_preset_is_checked():
    assert {name for name, _, _ in DAYS} == set(preset_names())


def test_a_tempo_colour_runs_from_six_to_six():
    colours = "[dates]\nred = [2027-01-05]\nwhite = [2027-01-06]"
    assert day_of("france-tempo", "2027-01-06", colours) == "00:00 red-off-peak, 06:00 white-peak, 22:00 white-off-peak"


def test_pseg_runs_from_friday_night_to_monday_morning_across_a_clock_change():
    window = tariff_from('preset = "pseg-ev"', NEW_YORK).off_peak_window(utc("2027-03-14T12:00"))
    assert window == (utc("2027-03-13T02:00"), utc("2027-03-15T11:00"))


def test_own_prices_and_hours_replace_the_examples():
    tariff = tariff_from('preset = "economy-7"\nprice = 0.4\noff_peak_price = 0.1\noff_peak_hours = "23-6"', LONDON)
    slot = tariff.at(local("2027-07-05T01:00", LONDON))
    assert (slot.start, slot.end, slot.price) == (utc("2027-07-04T22:00"), utc("2027-07-05T05:00"), 0.1)
    assert tariff.at(slot.end).price == 0.4


def test_example_prices_are_called_so():
    assert "off_peak_price" in TariffConfig(preset="octopus-go", price=0.3).caveat
    assert TariffConfig(preset="octopus-go", price=0.3, off_peak_price=0.1).caveat is None
