import json
import tomllib
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from daemon.domain.errors import NightwattError
from daemon.tariffs.build import build_tariff
from daemon.tariffs.config import TariffConfig
from tests.support.price_services import BERLIN, HOUR, local, tariff_from, utc


def with_window(keys, zone=BERLIN, top=""):
    return tariff_from(f"price = 0.30\n{top}\n[[windows]]\nprice = 0.12\n{keys}", zone)


def test_scenario_01_a_window_keeps_its_local_hours_when_the_clocks_go_back():
    tariff = tariff_from('price = 0.2\n[[windows]]\nhours = "18:00-20:00"\nprice = 0.5')
    slots = tariff.slots(local("2026-10-25"), local("2026-10-26"))
    assert [(slot.start, slot.end) for slot in slots if slot.price == 0.5] == [
        (utc("2026-10-25T17:00"), utc("2026-10-25T19:00"))
    ]


@pytest.mark.parametrize(("day", "after", "quarters"), [("10-25", "10-26", 100), ("03-29", "03-30", 92)])
def test_scenario_01_clock_change_days_have_their_own_length(day, after, quarters):
    slots = with_window('hours = "22:00-06:00"').slots(local(f"2026-{day}"), local(f"2026-{after}"))
    assert sum((slot.end - slot.start) / timedelta(minutes=15) for slot in slots) == quarters
    assert (slots[0].end - slots[0].start) / HOUR == 6 + (quarters - 96) / 4


def test_scenario_03_a_window_across_midnight_is_one_window():
    tariff = with_window('hours = "22:00-06:00"\ndays = "fri"')
    assert tariff.off_peak_window(local("2027-01-06T12:00")) == (local("2027-01-08T22:00"), local("2027-01-09T06:00"))
    assert tariff.at(local("2027-01-09T05:45")).price == 0.12
    assert tariff.at(local("2027-01-09T06:00")).price == 0.30
    assert not tariff.at(local("2027-01-08T05:45")).off_peak
    assert not tariff.at(local("2027-01-10T12:00")).off_peak


def test_scenario_03_hour_24_is_midnight():
    window = with_window('hours = "22:00-24:00"').off_peak_window(local("2027-01-08T12:00"))
    assert window == (local("2027-01-08T22:00"), local("2027-01-09"))


@pytest.mark.parametrize(
    ("hours", "day", "start", "end"),
    [
        ("02:30-05:00", "2026-03-29", "01:00", "03:00"),
        ("01:00-02:30", "2026-03-29", "00:00", "01:00"),
        ("02:30-05:00", "2026-10-25", "00:30", "04:00"),
    ],
)
def test_an_edge_inside_a_clock_change(hours, day, start, end):
    assert with_window(f'hours = "{hours}"').off_peak_window(local(day)) == (utc(f"{day}T{start}"), utc(f"{day}T{end}"))


@pytest.mark.parametrize("hours", ["9pm-7am", "21:00 - 07:00", "21.00\u201307.00", "9 PM to 7 AM", "21-7", "9pm-07:00"])
def test_hours_as_people_type_them(hours):
    window = with_window(f'hours = "{hours}"\ndays = "Mon-Fri"').off_peak_window(local("2027-01-05T12:00"))
    assert window == (local("2027-01-05T21:00"), local("2027-01-06T07:00"))


def test_a_later_window_overrides_and_only_the_lowest_is_off_peak():
    tariff = with_window('hours = "20:00-08:00"\n[[windows]]\nhours = "01:00-05:00"\nprice = 0.05')
    slots = tariff.slots(local("2027-01-05"), local("2027-01-05T09:00"))
    assert [(slot.price, slot.off_peak) for slot in slots] == [(0.12, False), (0.05, True), (0.12, False), (0.3, False)]


def test_seasons_and_public_holidays():
    tariff = with_window('days = "sun"\nholidays = "also"\nmonths = "nov-feb"', top='holidays = "DE-BY"')
    days = ("2027-01-06", "2027-01-07", "2027-01-10", "2027-05-02")
    assert [tariff.at(local(f"{day}T12:00")).price for day in days] == [0.12, 0.30, 0.12, 0.30]


def test_a_flat_tariff_has_no_off_peak():
    tariff = tariff_from("price = 0")
    assert (tariff.kind, tariff.off_peak_window(utc("2027-01-05"))) == ("flat", None)
    assert tariff.at(utc("2027-01-05")).price == 0


def test_the_credit_comes_after_tax():
    top = 'surcharge = 0.08\ntax_percent = "25%"\noff_peak_credit = 0.1\nexport_price = 0.07'
    tariff = with_window('hours = "21:00-07:00"', top=top)
    night, day = tariff.at(local("2027-01-05T03:00")), tariff.at(local("2027-01-05T12:00"))
    assert (night.price, day.price, day.export_price) == (0.15, 0.475, 0.07)


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        ("", "give a price"),
        ("price = nan", "price"),
        ('preset = "pseg"', "pseg-ev"),
        ('preset = "pseg-ev"\nfeed = "comed"', "exclude each other"),
        *(
            (f'price = 0.3\n[[windows]]\nprice = 0.1\nhours = "{hours}"', "two ways")
            for hours in ("9-7am", "4pm-9", "4 p.m. to 9:30", "9-7", "11:30-5:30")
        ),
        ('price = 0.3\n[[windows]]\nprice = 0.1\nhours = "25:00-07:00"', "not a time"),
        ('price = 0.3\n[[windows]]\nprice = 0.1\nholidays = "only"', "say whose"),
        ("price = 0.3\noff_peak_credit = 0.1", "needs windows"),
        ('feed = "entsoe"\narea = "DK1"', "needs token"),
        ('feed = "awattar"\narea = "FR"', "AT or DE"),
        ('feed = "tibber"\ntoken = "t"\ntax_percent = 19', "include tax"),
        ('feed = "mqtt"\ntopic = "p"\nunit = "EUR"', "not a unit"),
    ],
)
def test_a_mistake_is_named(toml, cause):
    with pytest.raises(ValidationError, match=cause):
        TariffConfig.model_validate(tomllib.loads(toml))


def test_a_price_in_cents_is_refused():
    with pytest.raises(NightwattError, match="looks like cents"):
        build_tariff(TariffConfig(price=30), BERLIN, Path(), currency="EUR")


def test_a_urdb_tariff_adds_its_adjustment(tmp_path):
    evening = [0] * 16 + [1] * 5 + [0] * 3
    rate = {
        "energyratestructure": [[{"rate": 0.1, "adj": 0.02}, {"rate": 0.9}], [{"rate": 0.4}]],
        "energyweekdayschedule": [[0] * 24] * 5 + [evening] * 7,
        "energyweekendschedule": [[0] * 24] * 12,
    }
    (tmp_path / "rate.json").write_text(json.dumps({"items": [rate]}))
    tariff = tariff_from('urdb = "rate.json"', folder=tmp_path)
    moments = ("06-01T15:59", "06-01T16:00", "06-01T21:00", "06-05T17:00", "05-31T17:00")
    assert [tariff.at(local(f"2027-{moment}")).price for moment in moments] == [0.12, 0.4, 0.12, 0.12, 0.12]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    zone=st.sampled_from(["Europe/Berlin", "America/Havana", "Australia/Lord_Howe", "Asia/Kathmandu"]).map(ZoneInfo),
    day=st.sampled_from(["2026-03-06", "2026-03-27", "2026-04-03", "2026-10-02", "2026-10-23", "2026-10-30"]),
    windows=st.lists(
        st.tuples(st.lists(st.integers(0, 47), min_size=2, max_size=2, unique=True), st.integers(0, 6)),
        min_size=1,
        max_size=3,
    ),
)
def test_any_windows_cover_time_and_agree_with_the_wall_clock(zone, day, windows):
    tables = [
        {
            "hours": "-".join(f"{half // 2:02}:{half % 2 * 30:02}" for half in halves),
            "days": ["mon", "tue", "wed", "thu", "fri", "sat", "sun"][weekday],
            "price": number / 10,
        }
        for number, (halves, weekday) in enumerate(windows)
    ]
    tariff = build_tariff(TariffConfig.model_validate({"price": 1, "windows": tables}), zone, Path())
    start = datetime.fromisoformat(day).replace(tzinfo=UTC)
    slots = tariff.slots(start, start + 120 * HOUR)
    assert (slots[0].start, slots[-1].end) == (start, start + 120 * HOUR)
    assert all(a.start < a.end == b.start for a, b in pairwise(slots))
    for moment in (start + timedelta(minutes=50 * step) for step in range(144)):
        wall = moment.astimezone(zone)
        if wall.fold:
            continue
        half_of_week = wall.weekday() * 48 + wall.hour * 2 + wall.minute // 30
        holding = [
            number / 10
            for number, ((first, last), weekday) in enumerate(windows)
            if (half_of_week - weekday * 48 - first) % 336 < (last - first) % 48
        ]
        assert next(slot.price for slot in slots if slot.end > moment) == [1, *holding][-1]
