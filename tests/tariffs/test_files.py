import json
import math
from datetime import timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from daemon.domain.errors import NightwattError
from daemon.tariffs.files import parse_prices
from daemon.tariffs.reading import Reading
from tests.support.price_services import BERLIN, HOUR, local, series, utc

TWO_HOURS = series(utc("2027-01-13T00:00"), [0.125, -0.02])
A, B, C = "2027-01-13T00:00:00Z", "2027-01-13T01:00:00Z", "2027-01-13T02:00:00Z"
TWO_TIMES = ["2027-01-13 00:00", "2027-01-13 01:00"]
ENTSOE = f"""<Publication_MarketDocument xmlns="urn:x:7:3"><TimeSeries><currency_Unit.name>EUR</currency_Unit.name>
<price_Measure_Unit.name>MWH</price_Measure_Unit.name><Period><timeInterval><start>{A}</start><end>{C}</end>
</timeInterval><resolution>PT60M</resolution><Point><position>1</position><price.amount>125</price.amount></Point>
<Point><position>2</position><price.amount>-20</price.amount></Point></Period></TimeSeries>
</Publication_MarketDocument>"""
SPELLINGS = [
    f"start,price\n{A},0.125\n{B},-0.02",
    f"start,price\n{B},-0.02\n{A},0.125\n{B},-0.02",
    f"{A},0.125\n{B},-0.02",
    f"price (ct/kWh);end;start\n12,5;{B};{A}\n-2;{C};{B}",
    f"start,Price EUR per M Wh\n{A},125\n{B},-20",
    f"start,price_region_c\n{A},0.125\n{B},-0.02",
    f"start,Price GR (EUR/MWh)\n{A},125\n{B},-20",
    f"start,Price CT ($/MWh)\n{A},125\n{B},-20",
    f"(c) Grid company\nstart,price\n{A},0.125\n{B},-0.02",
    "Time zone: Asia/Tokyo\nstart,price\n2027-01-13 09:00,0.125\n2027-01-13 10:00,-0.02",
    f"Prices in cents per kWh\nstart,price\n{A},12.5\n{B},-2",
    f"start,price,unit\n{A},125,Eur/MWh\n{B},-20,EUR/MWh",
    f"start,priceEurMwh\n{A},125\n{B},-20",
    f"start,priceCtPerkWh\n{A},12.5\n{B},-2",
    f"Prices in ct\nstart,price\n{A},12.5\n{B},-2",
    f"Preise in Cent\nstart,price\n{A},12.5\n{B},-2",
    f"start,price\n{A},12.5 ct\n{B},-2 ct",
    f"start,price\n{A},€0.125\n{B},-€0.02",
    "Time (UTC),price\n2027-01-13 00:00,0.125\n2027-01-13 01:00,-0.02",
    "Time (UTC+2),price\n2027-01-13 02:00,0.125\n2027-01-13 03:00,-0.02",
    "date,time (UTC),price\n2027-01-13,00:00,0.125\n2027-01-13,01:00,-0.02",
    "Prices (UTC)\nstart,price\n2027-01-13 00:00,0.125\n2027-01-13 01:00,-0.02",
    "Dutch prices, exported 12:00 UTC\nstart,price\n2027-01-13 01:00,0.125\n2027-01-13 02:00,-0.02",
    "From 2027-01-13 00:00 UTC\nstart,price\n2027-01-13 00:00,0.125\n2027-01-13 01:00,-0.02",
    "Prices (+5% VAT)\nstart,price\n2027-01-13 01:00,0.125\n2027-01-13 02:00,-0.02",
    "start,price,timezone\n2027-01-13 00:00,0.125,UTC\n2027-01-13 01:00,-0.02,UTC",
    "start (UTC+05:30),price\n2027-01-13 05:30,0.125\n2027-01-13 06:30,-0.02",
    "start (UK time),price\n2027-01-13 00:00,0.125\n2027-01-13 01:00,-0.02",
    "start (EST),price\n2027-01-12 19:00-05:00,0.125\n2027-01-12 20:00-05:00,-0.02",
    "start (EST),start_utc,price\n2027-01-12 19:00,2027-01-13 00:00,0.125\n2027-01-12 20:00,2027-01-13 01:00,-0.02",
    json.dumps({"timezone": "Asia/Tokyo", "prices": {"2027-01-13 09:00": 0.125, "2027-01-13 10:00": -0.02}}),
    "Datum;Zeit;Preis\n13.01.2027;01:00-02:00;0,125\n13.01.2027;02:00-03:00;-0,02",
    "Zeit;Preis\n13.01.2027 01:00-02:00;0,125\n13.01.2027 02:00-03:00;-0,02",
    "Datum;Stunde;Preis\n13.01.2027;1-2 Uhr;0,125\n13.01.2027;2-3 Uhr;-0,02",
    "date;time;price\n13.01.2027;01.00;0,125\n13.01.2027;02.00;-0,02",
    "2027-01-13,1am,0.125\n2027-01-13,2am,-0.02",
    "date,hour (UTC),price\n2027-01-13,0.0,0.125\n2027-01-13,1.0,-0.02",
    "date,hour (UTC),price\n2027-01-13,0,0.125\n2027-01-13,1,-0.02",
    "date,time,price\n2027-01-13 00:00:00,01:00,0.125\n2027-01-13 00:00:00,02:00,-0.02",
    "start date,start time,end date,end time,price\n"
    "2027-01-13,01:00,2027-01-13,02:00,0.125\n2027-01-13,02:00,2027-01-13,03:00,-0.02",
    "date,hour,price\n2027-01-13,01:00 - 02:00,0.125\n2027-01-13,02:00 - 03:00,-0.02",
    "Datum;Anfang;Ende;Deutschland/Luxemburg [€/MWh] Originalauflösungen\n"
    "13.01.2027;01:00;02:00;125\n13.01.2027;02:00;03:00;-20,00",
    "MTU (CET/CEST),Sequence,Day-ahead Price (EUR/MWh)\n"
    "13/01/2027 01:00 - 13/01/2027 02:00,Sequence Sequence 2,7\n"
    "13/01/2027 01:00 - 13/01/2027 02:00,Sequence Sequence 1,125\n"
    "13/01/2027 02:00 - 13/01/2027 03:00,Sequence Sequence 1,-20",
    "Period from,Period to,Agile Import price (p/kWh),Agile Export price (p/kWh)\n"
    "13/01/2027 00:00,13/01/2027 01:00,12.5,1\n13/01/2027 01:00,13/01/2027 02:00,-2,1",
    f"{A},00:00,A,Eastern_England,12.5\n{B},01:00,A,Eastern_England,-2",
    json.dumps([{"start": A, "end": B, "price": 0.125}, {"start": B, "end": C, "price": "-0,02"}]),
    json.dumps({"a": {"b": [{"from": 1799798400, "priceCents": 12.5}, {"from": 1799802000, "priceCents": -2}]}}),
    json.dumps({"unit": "EUR/MWh", "prices": {A: 125, B: -20}}),
    json.dumps({"unix_seconds": [1799798400, 1799802000], "price": [125, -20], "unit": "EUR / MWh"}),
    json.dumps(
        {"results": [{"valid_from": a, "valid_to": b, "value_inc_vat": p} for a, b, p in [(B, C, -2), (A, B, 12.5)]]}
    ),
    "[[Date.UTC(2027,0,12,19,0,0), 12.5], [Date.UTC(2027,0,12,20,0,0), -2.0]]",
    ENTSOE,
]


def read(text, zone=BERLIN, **options):
    return parse_prices(text, Reading(source="f", zone=zone, **options)).prices


def rows(header, starts):
    return header + "".join(f"\n{start},0.{number}" for number, start in enumerate(starts, 1))


@pytest.mark.parametrize("text", SPELLINGS, ids=range(len(SPELLINGS)))
def test_each_spelling_gives_the_same_prices(text):
    assert read(text) == TWO_HOURS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"start,price\n{A},125\n{B},80", "looks like cents"),
        (f"start,price (EUR/kWh)\n{A},3.5\n{B},4", "looks like cents"),
        (f"start,price (EUR/MWh)\n{A},12 ct\n{B},8 ct", "disagree"),
        (f"start,price,unit\n{A},125,EUR/MWh\n{B},8,ct/kWh", "line 3: the unit changes"),
        (f"start,price\n{A},0.1\n{A},0.2\n{B},0.2", "given twice"),
        (f"start,end,price\n{A},{C},0.1\n{B},{C},0.2", "overlaps"),
        (f"start,end,price\n{B},{A},0.1", "ends before it starts"),
        (f"start,price\n{A},0.1", "has no end"),
        (f"end,price\n{A},0.1\n{B},0.2", "no column with the start"),
        (f"start,Consumption (kWh)\n{A},0.1\n{B},0.2", "no column 'price'"),
        (f"start,spot price,total price\n{A},0.1,0.3\n{B},0.2,0.4", "price_key"),
        (f"start,area,price\n{A},SE3,0.1\n{A},SE4,0.2", "several areas"),
        (rows("start,price", [f"01/02/2027 {hour}:00" for hour in range(24)]), "which number is the day"),
        (rows("start,price", [f"01/{month:02}/2027 00:00" for month in range(1, 6)]), "which number is the day"),
        (rows("start,price", [f"2026-03-29 0{hour}:00" for hour in range(4)]), "skip 2026-03-29 02:00"),
        (rows("start (EST),price", TWO_TIMES), "time zone 'EST', which is unclear"),
        (rows("start (Sydney time),price", TWO_TIMES), "time zone 'Sydney time'"),
        (rows("Time zone: Europe/Berln\nstart,price", TWO_TIMES), "time zone 'Europe/Berln'"),
        (rows("tz,start,price", [f"UTC,{TWO_TIMES[0]}", f"CET,{TWO_TIMES[1]}"]), "names the time zones"),
        (rows("date,hour,price", [f"2027-01-13,{hour}" for hour in range(1, 25)]), "number them from 0 to 23"),
        (rows("date,hour ending,price", ["2027-01-13,07:00", "2027-01-14,07:00"]), "at which each price starts"),
        (rows("date,period,price", [f"2027-01-13,{number}" for number in range(1, 49)]), "at which each price starts"),
        (rows("date,time,price", ["2027-01-13,night", "2027-01-14,day"]), "line 2: 'night' is not a clear time"),
        (rows("date,time,price", ["2027-01-13,1-2pm", "2027-01-14,1-2pm"]), "not a clear time"),
        (json.dumps([{"start": A, "end": B, "price": math.nan}]), "'nan' is not a number"),
        (json.dumps([{"start": A, "end": B, "price": True}]), "not a number"),
        (json.dumps({"unix_seconds": [1799798400], "price": [], "unit": "EUR / MWh"}), "1 times but 0 prices"),
        (json.dumps({"unix_seconds": [], "price": [], "unit": "EUR / therm"}), "unknown unit"),
        ('{"error": {"message": "No key"}}', "No key"),
        ("[" * 100_000, "nested too deeply"),
        ("[" + "9" * 5000 + "]", "too long"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "not a valid ENTSO-E"),
        (ENTSOE.replace(C, "2199-01-01T00:00Z"), "limit of 500,000"),
    ],
    ids=lambda value: value[:30],
)
def test_what_could_be_misread_is_refused(text, cause):
    with pytest.raises(NightwattError, match=cause):
        read(text)


def test_one_row_a_day_keeps_its_time():
    prices = read(rows("date,time,price", ["2027-01-13,7am", "2027-01-14,9pm"]))
    assert [price.start for price in prices] == [local("2027-01-13T07:00"), local("2027-01-14T21:00")]


def test_the_user_can_settle_unit_and_column():
    text = f"start,spot,total\n{A},1,125\n{B},2,-20"
    assert read(text, unit="EUR/MWh", price_key="total") == TWO_HOURS


@pytest.mark.parametrize(("days", "first"), [(("01/02", "02/02"), "2027-02-01"), (("01/02", "01/03"), "2027-01-02")])
def test_a_series_that_runs_on_shows_which_number_is_the_day(days, first):
    prices = read(rows("start,price", [f"{day}/2027 {hour}:00" for day in days for hour in range(24)]))
    assert (prices[0].start, prices[-1].end) == (local(first), local(first) + 48 * HOUR)


@pytest.mark.parametrize("order", [1, -1])
def test_the_repeated_autumn_hour_is_told_apart_by_order(order):
    lines = [f"2026-10-25 0{hour}:00,0.{number}" for number, hour in enumerate([1, 2, 2, 3], 1)]
    assert read("\n".join(["start,price", *lines[::order]])) == series(utc("2026-10-24T23:00"), [0.1, 0.2, 0.3, 0.4])


def test_a_repeated_hour_that_the_source_lacks_stays_a_gap():
    text = "from,to,price\n2023-10-29 01:30,2023-10-29 02:00,0.1\n2023-10-29 02:00,2023-10-29 02:30,0.2"
    assert [price.end for price in read(text, ZoneInfo("Europe/London"))] == [
        utc("2023-10-29T01:00"),
        utc("2023-10-29T02:30"),
    ]


@pytest.mark.parametrize(
    ("starts", "minutes"),
    [
        ("00:00 01:00 02:00 02:15 02:30", [60, 60, 15, 15, 15]),
        ("00:00 01:00 01:15 01:30", [60, 15, 15, 15]),
        ("00:00 00:30 01:30 02:00", [30, 30, 30, 30]),
        ("00:00 01:00 02:00 09:00 10:00", [60, 60, 60, 60, 60]),
        ("00:00 07:00 21:00", [420, 840, 840]),
    ],
)
def test_a_price_lasts_until_the_next_but_not_across_missing_rows(starts, minutes):
    prices = read(rows("start,price", [f"2027-01-13 {start}" for start in starts.split()]))
    assert [(price.end - price.start) / timedelta(minutes=1) for price in prices] == minutes


def assert_clean_or_refused(text):
    try:
        prices = read(text)
    except NightwattError as error:
        assert error.message.isprintable()
        assert len(error.message) < 3000
    else:
        assert all(price.start < price.end and abs(price.price) <= 1e6 for price in prices)
        assert all(a.end <= b.start for a, b in pairwise(prices))


HOSTILE = st.sampled_from(
    ["NaN", "Infinity", "-1e400", "9" * 30, "null", "[]", "{}", "true", '""', "0", "9999", "00", "24:00", " - ", "\0"]
) | st.text(',;:."\n\r-+/ TZ<>{}[]019é²\u0663', max_size=3)


@settings(max_examples=600, deadline=None, derandomize=True)
@given(st.sampled_from(SPELLINGS), st.lists(st.tuples(st.floats(0, 1), st.integers(0, 8), HOSTILE), max_size=3))
def test_a_damaged_file_gives_clean_prices_or_a_message(text, damage):
    for place, length, put in damage:
        at = int(place * len(text))
        text = text[:at] + put + text[at + length :]
    assert_clean_or_refused(text)


KEYS = st.sampled_from([
    "start", "end", "price", "unit", "currency", "data", "results", "records", "viewer", "homes", "raw_today",
    "unix_seconds", "multiAreaEntries", "millisUTC", "valid_from", "marketprice", "PriceArea", "errors",
])  # fmt: skip
LEAVES = st.none() | st.booleans() | st.floats() | st.integers() | st.sampled_from([A, B, "EUR/MWh", "", 10**400])


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner), max_leaves=12))
def test_any_json_gives_clean_prices_or_a_message(document):
    assert_clean_or_refused(json.dumps(document))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    cents=st.lists(st.integers(-50_000, 90_000), min_size=2, max_size=30),
    start=st.sampled_from(["2026-03-28T22:00", "2026-10-24T22:00", "2026-12-31T20:00"]).map(utc),
    step=st.sampled_from([HOUR, HOUR / 2, HOUR / 4]),
    stamp=st.sampled_from(["%Y-%m-%d %H:%M", "%d.%m.%Y %H:%M", "%Y-%m-%dT%H:%M:%S%z", "%b %d, %Y %I:%M %p"]),
    mark=st.sampled_from(".,"),
)
def test_prices_survive_being_written_as_a_spreadsheet_would(cents, start, step, stamp, mark):
    prices = series(start, [each / 100_000 for each in cents], step)
    lines = [
        f"{price.start.astimezone(BERLIN):{stamp}};" + f"{price.price * 1000:.2f}".replace(".", mark)
        for price in prices
    ]
    assert read("\r\n".join(["Start;Price [EUR/MWh]", *lines])) == prices
