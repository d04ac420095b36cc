import json
from datetime import timedelta

import pytest
from pydantic import ValidationError

from daemon.tariffs.forecast import ForecastConfig, SolarForecast
from tests.support.price_services import BERLIN, HOUR, PollClock, utc

NOW = utc("2027-05-01T03:00")
PLACE = {"latitude": 52.51634, "longitude": "13,37771"}
WEATHER = {
    "hourly": {
        "time": [int((NOW + HOUR * hours).timestamp()) for hours in (1, 2, 3, 4)],
        "global_tilted_irradiance": [0, 200, 1000, None],
    }
}


def forecast_from(service, planes=({"kwp": 8, "facing": "south-east"},), **keys):
    clock, changes = PollClock(NOW, "solar forecast"), []
    config = ForecastConfig.model_validate({**PLACE, "planes": planes, "url": service.url, **keys})
    return SolarForecast(config, clock=clock, zone=BERLIN, on_change=lambda: changes.append(1)), clock, changes


async def test_open_meteo_gives_the_hour_before_each_time_and_planes_add_up(service):
    service.answer = WEATHER
    planes = [{"kwp": 6, "facing": "E", "tilt": 20}, {"kwp": 4, "facing": 270}]
    forecast, clock, changes = forecast_from(service, planes, inverter_kw=8)
    async with forecast:
        await clock.polled()
        await clock.next_poll()
    assert forecast.spans == ((NOW + HOUR, NOW + 2 * HOUR, 1.7), (NOW + 2 * HOUR, NOW + 3 * HOUR, 8))
    asked = [[each.query[key] for key in ("latitude", "longitude", "tilt", "azimuth")] for each in service.requests]
    assert asked[:2] == [["52.52", "13.38", "20", "-90"], ["52.52", "13.38", "30", "90"]]
    assert len(changes) == 1


async def test_forecast_solar_keeps_the_energy_of_its_odd_first_and_last_periods(service):
    wh = {"01T03:30": 0, "01T04:00": 100, "01T05:00": 2000, "01T05:15": 50, "02T03:28": 0}
    service.answer = {"result": {"watt_hours_period": {f"2027-05-{at}:00+00:00": each for at, each in wh.items()}}}
    forecast, clock, _ = forecast_from(service, provider="forecast-solar")
    async with forecast:
        assert await clock.polled() == HOUR
    assert [(span.start.hour, span.kw) for span in forecast.spans] == [(3, 0.1), (4, 2), (5, 0.05)]
    assert service.requests[0].path_qs == "/estimate/52.52/13.38/30/-45/8?time=utc"


async def test_a_real_forecast_solar_reply_adds_up_to_its_daily_totals(service, shared):
    service.answer = (shared / "data/formats/solar/forecast_solar_estimate.json").read_text()
    forecast, clock, _ = forecast_from(service, provider="forecast-solar")
    async with forecast:
        await clock.polled()
    assert sum(span.kw for span in forecast.spans) == pytest.approx(6.660 + 5.338)


async def test_forecast_solar_says_when_to_come_back(service, caplog):
    message = {"ratelimit": {"retry-at": "2027-05-01T05:40:00+02:00"}, "info": {"place": "1 Secret Street"}}
    service.fail_with(429, json.dumps({"result": "Rate limit reached.", "message": message}))
    forecast, clock, _ = forecast_from(service, provider="forecast-solar")
    async with forecast:
        assert await clock.polled() == timedelta(minutes=40)
    assert forecast.problem == "Forecast.Solar asks for fewer requests."
    assert [record.getMessage() for record in caplog.records] == [forecast.problem]


async def test_the_last_forecast_outlasts_an_outage_which_is_told_once_it_is_old(service):
    service.answer = WEATHER
    forecast, clock, _ = forecast_from(service)
    async with forecast:
        await clock.polled()
        service.fail_with(500)
        while forecast.problem is None:
            await clock.next_poll()
    assert 6 * HOUR <= clock.now() - NOW < 7 * HOUR
    assert len(forecast.spans) == 2


@pytest.mark.parametrize("facing", [0, -90, "up", 400])
def test_a_direction_counted_from_the_south_is_refused(facing):
    with pytest.raises(ValidationError, match="compass degrees"):
        ForecastConfig.model_validate({**PLACE, "planes": [{"kwp": 8, "facing": facing}]})


def test_coordinates_are_secret():
    config = ForecastConfig.model_validate({**PLACE, "planes": [{"kwp": 8, "facing": "north"}]})
    assert "52.5" not in repr(config) + config.model_dump_json()
