import json
from datetime import UTC, datetime, timedelta
from pathlib import Path
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from daemon.cli.main import main
from daemon.config.load import load_config
from daemon.store.database import open_database
from daemon.store.history import Charge, save_charge

START = datetime(2027, 1, 11, tzinfo=UTC)  # a Monday
HOURS = [(START + timedelta(hours=hour), 0.1 if hour % 24 in (2, 3) else 0.3) for hour in range(96)]
PRICES = "start,price\n" + "".join(f"{start.isoformat()},{price}\n" for start, price in HOURS)
STAYS = "plug_in,plug_out,kwh\n2027-01-11T18:00,2027-01-12T07:00,11\n2027-01-12T18:00,2027-01-13T07:00,5.5\n"
CAR = ("--timezone", "Europe/Berlin", "--capacity-kwh", "60", "--max-kw", "11", "--need", "80", "--fill", "80")
HOME = """
[home]
timezone = "Europe/Berlin"
currency = "GBP"
data_dir = "state"
[chargers.garage]
profile = "go-e"
topic = "go-eCharger/1"
[cars.family]
capacity_kwh = 60
"""


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    Path("prices.csv").write_text(PRICES)


def backtest(*options):
    return CliRunner().invoke(main, ["backtest", *options], catch_exceptions=False)


def on_files(*options, stays=STAYS):
    Path("stays.csv").write_text(stays, "utf-8")
    return backtest("--prices", "prices.csv", "--stays", "stays.csv", *CAR, *options)


def costs(policies):
    return {name: round(policy["cost"], 3) for name, policy in policies.items()}


def test_every_policy_as_json():
    policies = json.loads(on_files("--json").stdout)["policies"]
    assert costs(policies) == {
        "nightwatt": 1.65,
        "at_once": 4.95,
        "timer": 4.95,
        "cheapest_slots": 1.65,
        "foresight": 1.65,
    }
    assert {(policy["kwh"], policy["missed"]) for policy in policies.values()} == {(16.5, 0)}


def test_losses_are_paid_for():
    assert json.loads(on_files("--json", "--efficiency", "0.75").stdout)["policies"]["nightwatt"]["kwh"] == 22


@pytest.mark.parametrize(
    "stays",
    [
        "\ufeffMy car\r\n\r\nPlug in;Plug out;kWh\r\n13.01.2027 18:00;14.01.2027 07:00;5,5\r\n"
        "11.01.2027 18:00;12.01.2027 07:00;11\r\nTotal;;16,5\r\n",
        STAYS.partition("\n")[2],
        STAYS + STAYS.splitlines()[-1],
        STAYS.replace("kwh", "Energy (Wh)").replace(",11", ",11000").replace("5.5", "5500"),
        STAYS.replace("2027-01-12T07:00", "2027-01-12T19:00"),
    ],
    ids=["spreadsheet", "no-header", "repeated-row", "watt-hours", "overlap"],
)
def test_stays_as_people_save_them(stays):
    ours = json.loads(on_files("--json", stays=stays).stdout)["policies"]["nightwatt"]
    assert (ours["cost"], ours["kwh"]) == pytest.approx((1.65, 16.5), abs=1e-4)


def test_one_driver_is_chosen_from_a_file_of_many():
    stays = (
        "user,plug_in,plug_out,kwh\nann,2027-01-11T18:00,2027-01-12T07:00,11\nbo,2027-01-11T19:00,2027-01-12T07:00,3"
    )
    assert "'ann', 'bo'; choose one with --car" in on_files(stays=stays).stderr
    assert json.loads(on_files("--json", "--car", "bo", stays=stays).stdout)["policies"]["timer"]["kwh"] == 3


def test_stays_without_prices_are_left_out_and_counted():
    result = on_files("--json", stays=STAYS + "2027-02-01T18:00,2027-02-02T07:00,9\n")
    assert json.loads(result.stdout)["stays"] == 2
    assert "has no prices for them: 1 of 3" in result.stderr


def test_the_table_and_the_chart():
    Path("<b>&[red].csv").write_text(PRICES)
    result = on_files("--prices", "<b>&[red].csv", "--chart", "costs.svg")
    assert "cheapest_slots is a model" in result.stdout
    assert "<b>&[red].csv" in result.stdout
    assert all(
        cell in next(line for line in result.stdout.splitlines() if "nightwatt" in line) for cell in ("1.65", "-66.7%")
    )
    chart = ElementTree.parse("costs.svg")
    assert len(chart.findall("{*}polyline")) == 2
    assert "<b>&[red].csv: 1.65" in [text.text for text in chart.findall("{*}text")]


async def keep_history(tariff, prices=()):
    Path("nightwatt.toml").write_text(f"{HOME}[tariff]\n{tariff}")
    config = load_config(None)
    evenings = [START + timedelta(days=day, hours=17) for day in range(2)]
    charges = [Charge("garage", "family", at, at + timedelta(hours=13), 0, 0, 0, 0, used_kwh=6) for at in evenings]
    rows = [(config.tariff.source_key, at.timestamp(), at.timestamp() + 3600, price) for at, price in prices]
    async with open_database(config.data_dir) as database:
        await database.write(
            [*map(save_charge, charges), *(("INSERT INTO prices VALUES (?, ?, ?, ?)", row) for row in rows)]
        )


async def test_which_tariff_is_best_for_the_daemons_own_history():
    await keep_history("price = 0.25")
    Path("offer.toml").write_text('[tariff]\npreset = "economy-7"\nprice = 0.4\noff_peak_price = 0.2')
    result = json.loads(backtest("--tariff", "mine", "--tariff", "offer.toml", "--json").stdout)
    mine, offer = (costs(tariff["policies"]) for tariff in result["tariffs"])
    assert (mine["nightwatt"], offer["nightwatt"], offer["timer"], offer["at_once"]) == (3, 2.4, 2.4, 4.8)
    assert result["cheapest"] == "offer"


async def test_stored_spot_prices_are_ranked_with_their_timed_fees():
    fees = '[[tariff.fees]]\nhours = "06:00-22:00"\nprice = 0.14\n[[tariff.fees]]\nhours = "22:00-06:00"\nprice = 0.02'
    spot = [(start, {17: 0.05, 1: 0.09}.get(start.hour, 0.3)) for start, _ in HOURS]
    await keep_history(f'feed = "mqtt"\ntopic = "prices"\n{fees}', spot)
    policies = json.loads(backtest("--json", "--need", "80", "--max-kw", "11").stdout)["policies"]
    assert (costs(policies)["nightwatt"], costs(policies)["at_once"]) == pytest.approx((12 * 0.11, 12 * 0.19))


def test_presets_in_different_currencies_are_not_ranked():
    result = on_files("--json", "--tariff", "pseg-ev", "--tariff", "octopus-go")
    assert json.loads(result.stdout)["cheapest"] is None
    assert "example prices" in result.stderr


def test_without_a_history_it_says_so():
    Path("nightwatt.toml").write_text(f"{HOME}[tariff]\nprice = 0.3")
    result = backtest()
    assert (result.exit_code, "no finished stays" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("options", "stays", "cause"),
    [
        ((), "", "is empty"),
        ((), STAYS.replace("kwh", "amount"), "no column 'kwh'"),
        ((), STAYS.replace(",11", ",-11"), "line 2: -11 kWh"),
        ((), STAYS.replace(",5.5", ","), "line 3: the kWh are missing"),
        ((), STAYS.replace("13T07", "12T07"), "line 3: plug_out is before plug_in"),
        ((), STAYS.replace("2027", "2020"), "cover none of the stays"),
        ((), STAYS + "2027-01-12T18:00,2027-01-13T07:00,1\n" * 10_000, "limit of 10,000 stays"),
        (("--need", "90"), STAYS, "above --fill"),
        (("--max-kw", "nan"), STAYS, "not a number"),
        (("--timezone", "Berlin"), STAYS, "not a time zone"),
        (("--tariff", "octopus"), STAYS, "did you mean 'octopus-go'"),
        (("--chart", "stays.csv"), STAYS, ".svg"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_bad_input_names_its_cause(options, stays, cause):
    result = on_files(*options, stays=stays)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


@pytest.mark.parametrize(
    ("options", "cause"), [(("--need", "0.5"), "looks like a fraction"), (("--timezone", "EST"), "no summer time")]
)
def test_an_option_that_would_be_misread_is_refused(options, cause):
    assert cause in on_files(*options).stderr


def test_an_offer_in_cents_is_refused_unless_it_states_a_currency_with_large_figures():
    Path("offer.toml").write_text("[tariff]\nprice = 30\n")
    assert "looks like cents" in on_files("--tariff", "offer.toml").stderr
    Path("offer.toml").write_text('[tariff]\nprice = 30\n[home]\ncurrency = "JPY"')
    assert json.loads(on_files("--tariff", "offer.toml", "--json").stdout)["tariffs"][1]["currency"] == "JPY"
