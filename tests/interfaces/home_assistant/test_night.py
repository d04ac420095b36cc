from datetime import datetime, timedelta
from pathlib import Path

from daemon.app.service import Manner, running_service
from daemon.config.load import parse_config
from daemon.control.replanner import in_place
from daemon.domain.virtual_clock import VirtualClock
from daemon.kernel.calls import Caller
from devices.simulated.broker import MemoryBroker
from tests.support.broker import until
from tests.support.homes import HOME, NIGHT

WALLBOX = """
[chargers.garage]
profile = "home-assistant"
phases = 3
options = { switch = "switch.box", plugged = "binary_sensor.cable", power = "sensor.power" }
"""


async def test_a_charger_made_of_entities_meets_a_goal_off_peak(hass):
    hass.set("switch.box", "on")
    hass.set("binary_sensor.cable", "on")
    hass.set("sensor.power", 0, "kW")
    config = parse_config(HOME + NIGHT + WALLBOX + hass.settings, Path())
    clock, charged_at = VirtualClock(datetime.fromisoformat("2027-01-12T19:00+01:00")), []
    manner = Manner(in_place, heartbeat_s=600, uses_disk=False)
    async with running_service(config, clock, MemoryBroker(clock).link(), manner=manner) as service:
        charging = service.core.charging
        await service.core.kernel.call("car_charger.set_goal", {"energy_kwh": 22, "by": "02:00"}, Caller("test", True))

        def is_in_step():
            clock.advance(0)
            power_kw = 11.04 * (hass.states["switch.box"]["s"] == "on")
            hass.set("sensor.power", power_kw)
            status = charging.status("garage")
            return status.confirmed and status.power_kw == power_kw and status.rule != "waiting"

        for _ in range(7 * 12):
            await until(is_in_step)
            if charging.status("garage").charging:
                charged_at.append(clock.now())
            clock.advance(timedelta(minutes=5).total_seconds())
        assert 22 <= charging.status("garage").stay_kwh < 23.5
        assert all(service.core.tariff.at(moment).off_peak for moment in charged_at)
        assert [action for action, _ in hass.calls] == ["switch.turn_off", "switch.turn_on", "switch.turn_off"]
