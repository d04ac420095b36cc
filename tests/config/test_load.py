from datetime import time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from daemon.app.vetting import vet
from daemon.config.load import load_config, parse_config
from daemon.domain.errors import NightwattError
from tests.support.homes import CAR, GARAGE, HOME, METER, NIGHT

PLAIN = HOME + NIGHT + GARAGE


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "nightwatt.toml").write_bytes(text.encode(encoding))
        return load_config(tmp_path / "nightwatt.toml")

    return load


def test_a_file_from_notepad_reads_like_a_clean_one(load):
    assert load(PLAIN.replace("\n", "\r\n"), "utf-8-sig") == load(PLAIN)


def test_values_as_people_type_them(load):
    config = load(
        HOME.replace("EUR", "eur") + 'departure = "6:30am"\n' + NIGHT + GARAGE + 'line = 2\nmin_percent = "20%"'
    )
    garage = config.chargers["garage"]
    assert (config.home.currency, config.home.departure, garage.line, garage.min_percent) == (
        "EUR",
        time(6, 30),
        "L2",
        20,
    )


@pytest.mark.parametrize(
    ("home", "tariff", "currency"),
    [
        ("", 'preset = "pseg-ev"', "USD"),
        ("", 'feed = "octopus"\nproduct = "AGILE-24-10-01"\narea = "J"', "GBP"),
        ("", 'feed = "comed"\nexchange_rate = 0.9', "EUR"),
        ('currency = "CAD"', 'preset = "pseg-ev"', "CAD"),
        ("", "price = 0.3", "EUR"),
    ],
)
def test_the_currency_follows_the_tariff_unless_it_is_stated(load, home, tariff, currency):
    assert load(f'[home]\ntimezone = "UTC"\n{home}\n[tariff]\n{tariff}').home.currency == currency


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (PLAIN + "max_curent_a = 32", "'chargers.garage.max_curent_a' .the nearest valid one is 'max_current_a'"),
        (PLAIN + "[charger.b]", "the nearest valid one is 'chargers'"),
        (NIGHT + GARAGE, "'home' is missing"),
        (PLAIN.replace("0.30", "0,30"), "line 5.*decimal point"),
        (PLAIN + "fill_percent = 0.8", "looks like a fraction"),
        (PLAIN + "max_price = nan", "finite"),
        (PLAIN + "min_current_a = 20", "min_current_a is above max_current_a"),
        (PLAIN + 'car = "famly"\n' + CAR, "the nearest is 'family'"),
        (PLAIN + '[circuits.a]\nfuse_a = 16\nparent = "a"', "feeds itself"),
        (PLAIN + "[solar]", "needs a grid meter"),
        (PLAIN + METER + METER.replace("grid", "house"), "would both measure the grid"),
        (PLAIN.replace("garage", '"a/b"'), "MQTT topics"),
        (HOME + "grid_limit_kw = 11000\n" + NIGHT, "grid_limit_kw"),
        (PLAIN + '[mqtt]\npassword = { env = "UNSET_HERE" }', "mqtt.password: the environment variable UNSET_HERE"),
        (PLAIN + "[plugins.x]\ny = " + "[" * 5000, "nested too deeply"),
        (PLAIN + "#" * (1 << 20), "limit of 1 MiB"),
        (PLAIN.replace("EUR", "€"), "home.currency.*three letters"),
        (PLAIN + 'fill_percent = "0.8"', "looks like a fraction"),
        (PLAIN + 'fill_percent = "0,8"', "looks like a fraction"),
        (PLAIN + "max_price = 15", "15 EUR per kWh looks like cents.*chargers.garage.max_price"),
        (PLAIN + CAR + "max_price = 15", "cars.family.max_price"),
        (PLAIN + "max_price = true", "max_price: should be a number"),
        (PLAIN + "max_current_a = true\nmin_current_a = 1", "max_current_a: should be a number"),
        (PLAIN + "fill_percent = true", "fill_percent: should be a number"),
        (HOME + NIGHT + "[tariff.prices]\npeak = true", "prices.peak: should be a number"),
        (PLAIN.replace("Europe/Berlin", "EST"), "no summer time.*America/New_York"),
        (PLAIN.replace("Europe/Berlin", "GMT"), "no summer time.*Europe/London"),
        (PLAIN + '[mqtt]\npassword = { file = "~nosuchuser/x" }', "mqtt.password: ~nosuchuser/x starts in a home"),
    ],
    ids=range(28),
)
def test_a_mistake_is_named(load, text, cause):
    with pytest.raises(NightwattError, match=cause):
        load(text)


def test_secrets_come_from_the_environment_files_and_credentials(load, tmp_path, monkeypatch):
    (tmp_path / "token.txt").write_text("from-a-file\n")
    (tmp_path / "run").mkdir()
    (tmp_path / "run" / "mcp").write_text("from-systemd")
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(tmp_path / "run"))
    monkeypatch.setenv("BROKER", "from-a-variable")
    config = load(
        'mqtt.password = { env = "BROKER" }\nhttp.token = { file = "token.txt" }\nmcp.token = { credential = "mcp" }\n'
        + PLAIN
    )
    secrets = [secret.get_secret_value() for secret in (config.mqtt.password, config.http.token, config.mcp.token)]
    assert secrets == ["from-a-variable", "from-a-file", "from-systemd"]
    assert "from-" not in repr(config)


def test_the_environment_overrides_the_file(load, monkeypatch):
    for name, value in {"MQTT__PASSWORD": "0123", "MQTT__PORT": "1999", "CHARGERS__GARAGE__PHASES": "1"}.items():
        monkeypatch.setenv(f"NIGHTWATT_{name}", value)
    config = load(PLAIN + '[mqtt]\nhost = "broker"\nport = 1')
    assert (config.mqtt.host, config.mqtt.port, config.mqtt.password.get_secret_value()) == ("broker", 1999, "0123")
    assert config.chargers["garage"].phases == 1


def test_state_goes_where_configured_else_where_systemd_or_xdg_say(load, tmp_path, monkeypatch):
    assert load(HOME + 'data_dir = "./state"\n' + NIGHT).data_dir == tmp_path / "state"
    monkeypatch.delenv("STATE_DIRECTORY", raising=False)
    monkeypatch.setenv("XDG_STATE_HOME", "/xdg")
    assert load(PLAIN).data_dir == Path("/xdg/nightwatt")
    monkeypatch.setenv("STATE_DIRECTORY", "/var/lib/nightwatt")
    assert load(PLAIN).data_dir == Path("/var/lib/nightwatt")


@settings(max_examples=150, deadline=None)
@given(st.data())
def test_any_odd_value_gives_a_configuration_or_a_message(data):
    lines = (PLAIN + CAR + METER + 'role = "grid"\n[solar]\nstop_delay_s = 1').splitlines()
    index = data.draw(st.sampled_from([index for index, line in enumerate(lines) if " = " in line]))
    odd = ["nan", "-inf", "1e999", "9" * 5000, "-1", '""', '"\\u0000"', "[]", "[[1]]", "{}", "true", "07:00:00"]
    lines[index] = f"{lines[index].split(' = ')[0]} = {data.draw(st.sampled_from(odd))}"
    try:
        assert parse_config("\n".join(lines), Path()).chargers
    except NightwattError as error:
        assert 20 < len(error.message) < 600


@pytest.mark.parametrize("tariff", ["price = 30", 'feed = "energy-charts"\narea = "DE-LU"\nsurcharge = 12'])
def test_cents_are_refused_unless_the_currency_has_large_figures(load, tariff):
    text = f'[tariff]\n{tariff}\n[home]\ntimezone = "UTC"\n'
    with pytest.raises(NightwattError, match=r"looks like cents.*state your currency in \[home\]"):
        vet(load(text))
    vet(config := load(f'{text}currency = "JPY"\n{CAR}max_price = 45'))
    assert config.cars["family"].max_price == 45


def test_limits_take_decimal_commas_and_a_meter_may_keep_winter_time(load):
    config = load(HOME + NIGHT + 'timezone = "EST"\n' + CAR + 'max_price = "0,15"\nmin_percent = "0,5 %"')
    car = config.cars["family"]
    assert (car.max_price, car.min_percent, config.tariff.timezone.key) == (0.15, 0.5, "EST")


def test_a_data_folder_of_an_unknown_user_is_named(load):
    with pytest.raises(NightwattError, match="~nosuchuser/data starts in a home folder that does not exist"):
        assert load(HOME + 'data_dir = "~nosuchuser/data"\n' + NIGHT).data_dir
