import json

import pytest
from click.testing import CliRunner

from daemon.cli.main import main


def price(start, end, amount):
    return {"start": f"2027-01-09T{start:02}:00+01:00", "end": f"2027-01-09T{end:02}:00+01:00", "price": amount}


CAR = {"name": "family", "energy_kwh": 22, "by": "2027-01-09T07:00+01:00", "max_kw": 11}
PRICES = [price(0, 3, 0.3), price(3, 5, 0.15), price(5, 7, 0.1)]
REQUEST = {"now": "2027-01-09T00:00+01:00", "prices": PRICES, "cars": [CAR], "margin_min": 0}
ANSWER = {
    "cost": 2.2,
    "cars": [
        {
            "name": "family",
            "short_kwh": 0,
            "slots": [{"start": "2027-01-09T05:00:00+01:00", "end": "2027-01-09T07:00:00+01:00", "kw": 11}],
        }
    ],
}


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))

    def run(request, *options):
        (tmp_path / "request.json").write_text(request if isinstance(request, str) else json.dumps(request), "utf-8")
        return CliRunner().invoke(main, ["plan", "request.json", *options], catch_exceptions=False)

    return run


@pytest.mark.parametrize(
    "request_",
    [
        REQUEST,
        REQUEST | {"prices": [PRICES[2], *PRICES]},
        REQUEST | {"prices": [each | {"off_peak": False} for each in PRICES]},
        REQUEST | {"grid_limit_kw": None, "house_kw": None, "cars": [CAR | {"energy_kwh": "22", "min_kw": None}]},
        f"\ufeff```json\r\n{json.dumps(REQUEST)}\r\n```\r\n",
    ],
    ids=["plain", "unsorted", "as-prices-prints-them", "nulls", "pasted"],
)
def test_the_plan_as_json(run, request_):
    assert json.loads(run(request_, "--json").stdout) == ANSWER


def test_cars_share_what_the_house_leaves(run):
    request = REQUEST | {"cars": [CAR, CAR | {"name": "van"}], "grid_limit_kw": 12, "house_kw": 1}
    assert json.loads(run(request, "--json").stdout)["cost"] == pytest.approx(5.5)


def test_the_plan_as_text_says_who_is_short(run):
    result = run(REQUEST | {"cars": [CAR | {"energy_kwh": 80}]})
    assert result.exit_code == 0
    assert result.stdout.splitlines()[:2] == [
        "family: 77.0 kWh for 15.40, 3.0 kWh short",
        "  Sat 2027-01-09 00:00 to Sat 03:00   11.0 kW at 0.3000",
    ]


def test_times_without_an_offset_need_a_zone(run, tmp_path):
    local = json.dumps(REQUEST).replace("+01:00", "")
    assert "--timezone" in run(local).stderr
    assert json.loads(run(local, "--json", "--timezone", "Europe/Berlin").stdout) == ANSWER
    (tmp_path / "nightwatt.toml").write_text('[home]\ntimezone = "Europe/Berlin"\n[tariff]\nprice = 0.3')
    assert json.loads(run(local, "--json").stdout) == ANSWER


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ("", "not valid JSON"),
        ("[]", "one JSON object"),
        ("[" * 100_000, "nested too deeply"),
        (REQUEST | {"now": "tonight"}, "now: 'tonight' is not a date and time"),
        (REQUEST | {"grid_limit": 11}, "'grid_limit_kw'"),
        (REQUEST | {"prices": []}, "prices"),
        (REQUEST | {"prices": [price(0, 7, float("nan"))]}, "prices.1.price"),
        (REQUEST | {"prices": [price(0, 4, 0.1), price(3, 7, 0.2)]}, "overlap"),
        (REQUEST | {"prices": [price(4, 3, 0.1)]}, "does not end after it starts"),
        (REQUEST | {"cars": [CAR, CAR]}, "2 cars are called 'family'"),
        (REQUEST | {"cars": [CAR | {"min_kw": 12}]}, "min_kw is above max_kw"),
        (REQUEST | {"cars": [CAR | {"energy_kwh": -1}]}, "cars.1.energy_kwh"),
        (REQUEST | {"cars": [CAR | {"max_kw": True}]}, "cars.1.max_kw"),
        (REQUEST | {"cars": [CAR | {"by": "2028-01-01T00:00Z"}]}, "limit of 31 days"),
        (REQUEST | {"cars": [CAR] * 201}, "limit of 200"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_bad_input_names_its_cause(run, request_, cause):
    result = run(request_, "--json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr
