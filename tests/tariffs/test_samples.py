"""Saved replies and downloads of the real services."""

import json
from datetime import timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest

from daemon.tariffs.files import read_prices
from tests.support.price_services import BERLIN, tariff_from, utc

# The file, its rows, their hours in all, and the first start and price, as they stand in the file.
SAMPLES = [
    ("awattar/at_2025-05-11_negative.json", 24, 24, "2025-05-10T22:00", 0.09982),
    ("awattar/at_2025-10-26_dst_24_of_25h.json", 24, 24, "2025-10-25T22:00", 0.09202),
    ("comed/5minutefeed_rebuilt.json", 82, 82 / 12, "2026-07-27T02:30", 0.049),
    ("csv/agile_energy-stats_2020_autumn_dst.csv", 144, 72, "2020-10-24T00:00", 0.07497),
    ("csv/agile_octopushome_2023_autumn_dst.csv", 144, 72, "2023-10-27T23:00", 0.1617),
    ("csv/entsoe_new_it-north_2025_spring_dst.csv", 284, 71, "2025-03-28T23:00", 0.11938),
    ("csv/entsoe_old_de_2023_autumn_dst.csv", 292, 73, "2023-10-27T22:00", 0.10004),
    ("csv/smard_2024_autumn_dst.csv", 73, 73, "2024-10-25T22:00", 0.11529),
    ("csv/smard_2024_spring_dst.csv", 71, 71, "2024-03-29T23:00", 0.0693),
    ("energidataservice/dayahead_2025-10-26_dst.json", 100, 25, "2025-10-25T22:00", 0.00717),
    ("energy-charts/de-lu_2025-05-11_60min_negative.json", 24, 24, "2025-05-10T22:00", 0.0978),
    ("energy-charts/de-lu_2025-10-26_15min_dst_25h.json", 100, 25, "2025-10-25T22:00", 0.00717),
    ("energy-charts/de-lu_2026-03-29_15min_dst_23h.json", 92, 23, "2026-03-28T23:00", 0.12588),
    ("entsoe/de_2024-10_60_and_15min.xml", 48, 48, "2024-10-05T22:00", 0.06704),
    ("entsoe/de_2026-02_two_sequences.xml", 192, 48, "2026-02-01T23:00", 0.10041),
    ("entsoe/dk1_2025-10-26_dst_a03.xml", 100, 25, "2025-10-25T22:00", 0.00717),
    ("entsoe/es_2025-09-29_60_to_15min.xml", 240, 96, "2025-09-28T22:00", 0.0516),
    ("entsoe/no2_2025-03-27_sparse.xml", 96, 24, "2025-03-26T23:00", 0.05047),
    ("nordpool/indices_fi_2025-05-07_15min.json", 96, 24, "2025-05-06T22:00", 0.02234),
    ("nordpool/prices_se3_2024-11-05_60min.json", 24, 24, "2024-11-04T23:00", 0.02154),
    ("octopus/agile_page1_of_many.json", 100, 50, "2025-05-11T20:00", 0.18795),
    ("tibber/today_tomorrow_15min.json", 192, 48, "2025-09-18T22:00", 0.2688),
]


@pytest.fixture
def sample(shared):
    # A zone far from all of them, since each source has its own.
    zone = ZoneInfo("Asia/Tokyo")
    return lambda name, **options: read_prices(shared / "data/formats" / name, zone, on_note=print, **options)


@pytest.mark.parametrize(("name", "count", "hours", "start", "price"), SAMPLES)
def test_a_sample_reads_right(sample, name, count, hours, start, price):
    prices = sample(name)
    assert (len(prices), prices[0].start, prices[0].price) == (count, utc(start), price)
    assert sum((each.end - each.start for each in prices), timedelta()) == timedelta(hours=hours)


@pytest.mark.parametrize(
    ("name", "area", "other"),
    [
        ("entsoe/dk1_2025-10-26_dst_a03.xml", "DK1", "energidataservice/dayahead_2025-10-26_dst.json"),
        ("entsoe/de_2024-10_60_and_15min.xml", "DE-LU", "../prices/de-lu_2024_60min_eur.csv"),
        ("csv/smard_2024_autumn_dst.csv", "NL", "../prices/nl_2024_60min_eur.csv"),
        ("csv/smard_2024_spring_dst.csv", "Frankreich", "../prices/fr_2024_60min_eur.csv"),
        ("energy-charts/de-lu_2025-10-26_15min_dst_25h.json", None, "../prices/de-lu_2025_60then15min_eur.csv"),
    ],
)
def test_every_row_agrees_with_another_format(sample, name, area, other):
    prices = sample(name, area=area)
    assert prices
    assert set(prices) <= set(sample(other, area=area))


@pytest.mark.parametrize(
    "name",
    [
        "energidataservice/dayahead_empty.json",
        "entsoe/no_data.xml",
        "nordpool/indices_not_published.json",
        "tibber/empty.json",
    ],
)
def test_a_reply_before_publication_has_no_prices(sample, name):
    assert sample(name) == []


def test_rates_that_last_for_months(sample):
    prices = sample("octopus/variable_open_ended.json")
    assert [price.price for price in prices] == [0.189, 0.19383, 0.19383, 0.19383, 0.21672]
    assert all(a.end == b.start for a, b in pairwise(prices))


@pytest.mark.parametrize("name", ["aps_tou", "aps_tou_demand", "pge_e1_tiered"])
def test_a_urdb_tariff_has_the_price_of_its_schedule_in_every_month(shared, name):
    folder = shared / "data/formats/urdb"
    tariff = tariff_from(f'urdb = "{name}.json"', folder=folder)
    rate = json.loads((folder / f"{name}.json").read_text())["items"][0]
    for moment in (utc("2027-01-01") + timedelta(hours=hours) for hours in range(0, 8760, 7)):
        wall = moment.astimezone(BERLIN)
        schedule = rate["energyweekendschedule" if wall.weekday() > 4 else "energyweekdayschedule"]
        tier = rate["energyratestructure"][schedule[wall.month - 1][wall.hour]][0]
        assert tariff.at(moment).price == pytest.approx(tier["rate"] + tier.get("adj", 0))
