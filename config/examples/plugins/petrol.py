"""Put this in the plugins folder beside nightwatt.toml, and every door gains petrol.compare."""

from typing import Annotated

from daemon.api import Host, Section, function


class Settings(Section):
    price_per_litre: float = 1.80
    litres_per_100km: float = 6.5


class Petrol:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._settings = host.settings(Settings)

    @function
    async def compare(self, distance_km: Annotated[float, "There and back"]) -> dict[str, object]:
        """What a distance would cost in a petrol car."""
        cost = distance_km / 100 * self._settings.litres_per_100km * self._settings.price_per_litre
        return {"cost": cost, "message": f"With petrol, that would cost {self._host.money(cost)}."}


def create(host: Host) -> Petrol:
    return Petrol(host)
