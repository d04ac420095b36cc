import asyncio
import json

import pytest
from click.testing import CliRunner

from daemon.cli.main import main
from tests.support.price_services import running_price_service

HOME = '[home]\ntimezone = "America/New_York"\ncurrency = "USD"\n[tariff]\n'
WINDOW = 'price = 0.30\n[[tariff.windows]]\nhours = "21:00-07:00"\nprice = 0.12\n'
FILE = "start,price\n2027-01-13T05:00Z,0.3\n2027-01-13T06:00Z,-0.1\n2027-01-13T07:00Z,0.2\n"


@pytest.fixture
def prices(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(arguments, *, tariff=None, file=FILE):
        (tmp_path / "prices.csv").write_text(file)
        if tariff:
            (tmp_path / "home.toml").write_text(HOME + tariff)
            arguments += " --config home.toml"
        return CliRunner().invoke(main, ["prices", *arguments.split()], catch_exceptions=False)

    return run


def test_the_configured_tariff_across_a_clock_change(prices):
    result = prices("--from 2027-03-13T18:00 --to 2027-03-14T12:00 --json", tariff=WINDOW)
    assert json.loads(result.stdout) == [
        {"start": "2027-03-13T18:00:00-05:00", "end": "2027-03-13T21:00:00-05:00", "price": 0.3, "off_peak": False},
        {"start": "2027-03-13T21:00:00-05:00", "end": "2027-03-14T07:00:00-04:00", "price": 0.12, "off_peak": True},
        {"start": "2027-03-14T07:00:00-04:00", "end": "2027-03-14T12:00:00-04:00", "price": 0.3, "off_peak": False},
    ]


def test_the_table_and_the_note_on_example_prices(prices):
    result = prices("--from 2027-01-08T21:00 --to 2027-01-11T07:00", tariff='preset = "pseg-ev"')
    assert result.stdout == "Fri 2027-01-08 21:00 -0500  to 2027-01-11 07:00    0.14500  off-peak\n"
    assert "illustrative" in result.stderr


def test_a_file_needs_no_configuration(prices):
    rows = json.loads(prices("--file prices.csv --timezone Europe/Berlin --json").stdout)
    assert [(row["price"], row["off_peak"]) for row in rows] == [(0.3, False), (-0.1, True), (0.2, False)]
    assert (rows[0]["start"], rows[-1]["end"]) == ("2027-01-13T06:00:00+01:00", "2027-01-13T09:00:00+01:00")


def test_part_of_a_file_in_the_homes_zone(prices):
    result = prices("--file prices.csv --from 2027-01-13T01:30 --to 02:00 --json", tariff=WINDOW)
    assert json.loads(result.stdout) == [
        {"start": "2027-01-13T01:30:00-05:00", "end": "2027-01-13T02:00:00-05:00", "price": -0.1, "off_peak": True}
    ]


def test_of_several_areas_it_says_which_it_shows(prices):
    file = "start,end,area,price\n2027-01-13,2027-01-14,SE4,0.4\n2027-01-13,2027-01-14,SE3,0.3"
    first = prices("--file prices.csv --timezone UTC --json", file=file)
    assert json.loads(first.stdout)[0]["price"] == 0.3
    assert "These prices are for SE3" in first.stderr
    assert "0.40000" in prices("--file prices.csv --timezone UTC --area se4", file=file).stdout


def test_an_assumed_unit_is_told_where_it_could_be_cents(prices):
    assert prices("--file prices.csv --timezone UTC").stderr == ""
    assert "names no unit" in prices("--file prices.csv --timezone UTC", file=FILE.replace("0.", "3.")).stderr


def test_a_reply_before_publication_is_an_empty_list(prices):
    result = prices("--file prices.csv --timezone UTC --json", file='{"records": []}')
    assert (result.exit_code, json.loads(result.stdout)) == (0, [])
    assert "not published yet" in result.stderr


async def test_a_feed_is_asked_and_what_it_lacks_is_marked_estimated(prices):
    async with running_price_service() as service:
        service.answer = FILE
        tariff = f'feed = "url"\nurl = "{service.url}"\nsurcharge = 0.1'
        result = await asyncio.to_thread(prices, "--from 2027-01-13T02:00 --to 04:00 --json", tariff=tariff)
        service.fail_with(503)
        failed = await asyncio.to_thread(prices, "", tariff=tariff)
    published, estimated = json.loads(result.stdout)
    assert (published["price"], "estimated" in published, estimated["estimated"]) == (0.3, False, True)
    assert (failed.exit_code, failed.stdout) == (1, "")


@pytest.mark.parametrize(
    ("arguments", "tariff", "cause"),
    [
        ("--from 2027-01-02 --to 2027-01-01", WINDOW, "after --from"),
        ("--from 01/02/2027", WINDOW, "--from: '01/02/2027'"),
        ("--from 2000-01-01 --to 2100-01-01", WINDOW, "limit of 3660 days"),
        ("--unit ct/kWh", WINDOW, "go with --file"),
        ("", 'feed = "mqtt"\ntopic = "p"', "off_peak.prices"),
        ("--file prices.csv --timezone Europe/Berln", None, "Europe/Berlin"),
        ("--file prices.csv --timezone UTC --unit furlongs", None, "not a unit"),
        ("--file absent.csv --timezone UTC", None, "Cannot read absent.csv"),
    ],
)
def test_bad_input_exits_2_and_names_the_cause(prices, arguments, tariff, cause):
    result = prices(arguments, tariff=tariff)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr
