"""TeslaMate: retained values, sent on change, and nothing new from a sleeping car."""

from devices.contracts import Link, Ticker
from devices.simulated.device import SimulatedDevice
from devices.simulated.vehicle import Vehicle


class TeslaMate(SimulatedDevice):
    def __init__(
        self, link: Link, ticker: Ticker, vehicle: Vehicle, topic: str = "teslamate/cars/1", *, heartbeat_s: float = 60
    ) -> None:
        super().__init__(link, ticker, topic, heartbeat_s)
        self.vehicle = vehicle

    def _on_connection(self, connected: bool) -> None:
        if connected:  # unlike a charger, it does not repeat itself to a new broker
            self.update()

    def update(self) -> None:
        car = self.vehicle
        state = "asleep" if car.asleep else "charging" if car.power_kw else "online"
        self._say(f"{self.topic}/state", state, retain=True)
        if car.asleep:
            return
        idle = "Disconnected" if not car.plugged else "Stopped" if car.room_kwh > 1e-9 else "Complete"
        status = {
            "geofence": "Home" if car.at_home else "",
            "location": {"latitude": 52.1 if car.at_home else 52.4, "longitude": 5.1},
            "charge_limit_soc": round(car.limit_percent),
            "plugged_in": car.plugged,
            "charging_state": "Charging" if car.power_kw else idle,
            "charger_power": round(car.power_kw) if car.plugged else "",
            "battery_level": int(car.percent + 1e-6),
            "usable_battery_level": int(car.percent + 1e-6),
        }
        for key, value in status.items():
            self._say(f"{self.topic}/{key}", value, retain=True)
        self._say(f"{self.topic}/healthy", True, always=True)
