"""Which car is on a charger."""

from collections.abc import Collection, Mapping

from daemon.control.cars import KnownCar
from daemon.control.config import GUEST


def possible_cars(
    cars: Mapping[str, KnownCar],
    *,
    said: str | None,
    tag: str | None,
    own: str | None,
    so_far: str | None,
    elsewhere: Collection[str],
) -> list[KnownCar]:
    """The user's word counts first, then the tag, then the cars' own reports. None means a guest."""
    if said == GUEST:
        return []
    if said and said in cars:
        return [cars[said]]
    if tag and (tagged := [car for car in cars.values() if tag.casefold() in car.tags]):
        return tagged
    usual = [cars[own]] if own else [car for car in cars.values() if car.name not in elsewhere]
    at_home = [car for car in usual if not _says_no(car, car.state.at_home)]
    # A car that says it is unplugged may only be slow to report, so it stays possible while no other is.
    likely = [car for car in at_home if not _says_no(car, car.state.plugged)] or at_home
    kept = [car for car in likely if car.name == so_far]
    return kept or [car for car in likely if car.state.plugged] or likely


def _says_no(car: KnownCar, report: bool | None) -> bool:
    return report is False and car.state.reachable is not False
