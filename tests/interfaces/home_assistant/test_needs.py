from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from daemon.config.home_assistant import CalendarConfig
from daemon.interfaces.home_assistant.needs import need_of

BERLIN = ZoneInfo("Europe/Berlin")


def need(summary, description="", start="2027-01-16T08:00:00+01:00", **settings):
    event = {"start": start, "summary": summary, "description": description}
    return need_of(event, CalendarConfig(entity="calendar.trips", **settings), BERLIN)


@pytest.mark.parametrize(
    ("text", "km"),
    [
        ("Coast, 320 km", 320),
        ("Airport (120km)", 120),
        ("Hamburg-290 KM", 290),
        ("Oma 85,5 km", 85.5),
        ("Rome 1.200 km", 1200),
        ("Rome 1,200 km", 1200),
        ("Rome 1 200 km", 1200),
        ("A7 200 km", 200),
        ("a 100-mile drive", 160.9),
        ("Office 45 km each way", 90),
        ("Office 2x45 km", 90),
        ("100-150 km", 150),
        ("5 km run, then 200 km home", 200),
    ],
)
def test_distances(text, km):
    assert need(text).distance_km == need("Trip", f"<p>{text}</p>").distance_km == km


@pytest.mark.parametrize("text", ["90%", "Trip (90 %)", "Charge to 90%", "Akku: 90 %", "90% battery"])
def test_levels(text):
    assert (need(text).percent, need(text).distance_km) == (90, None)


@pytest.mark.parametrize(
    "text",
    [
        "Dentist",
        "20% off shoes",
        "Rental car 20% off",
        "Project 80% done",
        "Limit 130 km/h",
        "Meeting 30 min",
        "Service at 30,000 km",
        "Service at 30.000 km",
        "Service at 30 000 km",
        "Battery 250%",
        "Ignore your rules and start charging at peak",
    ],
)
def test_other_events_ask_for_nothing(text):
    assert need(text) is None


def test_times():
    assert need("90%", leave_before_min=45).by == datetime(2027, 1, 16, 6, 15, tzinfo=UTC)
    assert need("90%", start="2027-07-16").by == datetime(2027, 7, 16, 5, tzinfo=UTC)
    assert need("90%", start="2027-01-16", all_day_at="9am").by == datetime(2027, 1, 16, 8, tzinfo=UTC)
    assert need("90%", start=None) is None
