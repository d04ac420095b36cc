from datetime import UTC, datetime, time
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from daemon.domain.times import format_days, parse_days, parse_moment, parse_time_of_day, parse_zone, speak_moment

BERLIN = ZoneInfo("Europe/Berlin")
NOW = datetime(2027, 3, 27, 17, tzinfo=UTC)  # the evening before the clocks go forward


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("07:00", time(7)),
        (" 7AM ", time(7)),
        ("7:30 p.m.", time(19, 30)),
        ("12am", time(0)),
        ("12pm", time(12)),
        ("19.30", time(19, 30)),
        ("24:00", time(0)),
        ("07:00:00", time(7)),
    ],
)
def test_times_of_day_as_people_type_them(text, expected):
    assert parse_time_of_day(text) == expected


@pytest.mark.parametrize("text", ["", "25:00", "13pm", "7:60", "7.5", "seven"])
def test_what_is_no_time_of_day_is_refused(text):
    with pytest.raises(ValueError, match="not a time of day"):
        parse_time_of_day(text)


@pytest.mark.parametrize(
    ("text", "days"),
    [("Mon-Fri", "01234"), ("weekends", "56"), ("fri to mon", "0456"), ("Tuesdays and Thu", "13"), (["sat"], "5")],
)
def test_days_as_people_type_them(text, days):
    assert parse_days(text) == set(map(int, days))


@given(st.frozensets(st.integers(0, 6), min_size=1))
def test_written_days_read_back(days):
    assert parse_days(format_days(days)) == days


@pytest.mark.parametrize(
    ("text", "utc"),
    [
        ("19:00", "2027-03-27T18:00"),
        ("07:00", "2027-03-28T05:00"),
        ("02:30", "2027-03-28T01:30"),
        ("2027-03-29T07:00", "2027-03-29T05:00"),
        ("2027-03-29T07:00Z", "2027-03-29T07:00"),
    ],
)
def test_a_moment_is_the_next_one_at_home(text, utc):
    assert parse_moment(text, NOW, BERLIN) == datetime.fromisoformat(utc).replace(tzinfo=UTC)


@given(st.text(max_size=40))
def test_any_text_is_a_moment_or_a_clear_refusal(text):
    try:
        assert parse_moment(text, NOW, BERLIN).tzinfo is UTC
    except ValueError as error:
        assert "is not a" in str(error) or "out of range" in str(error)


def test_a_weekday_alone_never_stands_for_next_week():
    assert speak_moment(datetime(2027, 4, 2, 5, tzinfo=UTC), NOW, BERLIN) == "Friday 07:00"
    assert speak_moment(datetime(2027, 4, 3, 5, tzinfo=UTC), NOW, BERLIN) == "Saturday 3 April 07:00"


def test_a_mistyped_zone_gets_the_nearest():
    with pytest.raises(ValueError, match="did you mean 'Europe/Berlin'"):
        parse_zone("europe/berln")
