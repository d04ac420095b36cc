"""Cars that take orders, each on a charger that is always on. They start charging when they are plugged in."""

from devices.simulated.charger import SimulatedCharger
from devices.simulated.vehicle import Vehicle


class ConnectedCar(SimulatedCharger):
    """It reports on the vehicle that was last plugged in."""

    def _power_on(self) -> None:
        self.allowed = True
        self.limit_a = self.max_current_a

    def _install(self) -> None:
        self.car = Vehicle()

    def plug(self, vehicle: Vehicle) -> None:
        self.car, self.allowed = vehicle, True
        super().plug(vehicle)

    @property
    def offered_a(self) -> float:
        return min(self.limit_a, self.max_current_a) if self.allowed else 0


class Ovms(ConnectedCar):
    TOPIC = "ovms/driver42/LEAF1"
    HEARTBEAT_S = 60.0

    def _install(self) -> None:
        super()._install()
        self._obey(f"{self.topic}/client/+/command/+", self._shell)

    def _shell(self, line: str) -> None:
        match line.split():
            case ["charge", "start" | "stop" as order]:
                self.allowed = order == "start"
            case ["charge", "current", amps] if amps.isdecimal():
                self.limit_a = int(amps)
            case ["wakeup"]:
                self.car.asleep = False

    def _report(self) -> None:
        car = self.car
        flags = {"s/v3/connected": True, "v/c/pilot": car.plugged, "v/d/cp": car.plugged, "v/c/charging": car.power_kw}
        metrics = {
            "v/p/location": "Home" if car.at_home else "",
            "v/p/latitude": 52.1 if car.at_home else 52.4,
            "v/p/longitude": 5.1,
            "v/b/soc": round(car.percent, 1),
            "v/c/limit/soc": round(car.limit_percent),
            "v/c/power": round(car.power_kw, 2),
            "v/c/climit": round(self.limit_a),
            **{name: "yes" if value else "no" for name, value in flags.items()},
        }
        for name, value in metrics.items():
            self._say(f"{self.topic}/metric/{name}", value, retain=True)


class Saic(ConnectedCar):
    TOPIC = "saic/driver42@example.org/vehicles/LSJA0000000000001"
    HEARTBEAT_S = 30.0

    def _install(self) -> None:
        super()._install()
        self._obey(f"{self.topic}/drivetrain/charging/set", self._set_charging)
        self._obey(f"{self.topic}/refresh/mode/set", self._refresh)

    def _set_charging(self, text: str) -> None:
        if text in ("true", "false"):
            self.allowed = text == "true"
            self._say(f"{self.topic}/drivetrain/charging/result", "Success", retain=True, always=True)

    def _refresh(self, text: str) -> None:
        if text == "force":
            self.car.asleep = False
            self._said.clear()

    def _greet(self) -> None:
        self._say("saic/_internal/lwt", "online", retain=True)

    def _report(self) -> None:
        car = self.car
        status = {
            "available": "online",
            "location/position": {"latitude": 52.1 if car.at_home else 52.4, "longitude": 5.1, "altitude": 12},
            "drivetrain/soc": round(car.percent, 1),
            "drivetrain/socTarget": round(car.limit_percent),
            "drivetrain/chargerConnected": str(car.plugged),
            "drivetrain/charging": str(car.power_kw > 0),
        }
        for name, value in status.items():
            self._say(f"{self.topic}/{name}", value, retain=True)
