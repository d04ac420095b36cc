"""From the names in a request to a charger, or to the owner of a goal."""

from collections.abc import Collection

from daemon.control.site import Site
from daemon.control.wishes import Owner
from daemon.domain.errors import NightwattError
from daemon.domain.validation import nearest


def find_name(given: str, known: Collection[str], kind: str) -> str:
    if given in known:
        return given
    if alike := [name for name in known if name.casefold() == given.strip().casefold()]:
        return alike[0]
    hint = f"; the nearest is {nearest(given, known)!r}" if known else ""
    raise NightwattError(f"There is no {kind} {given[:64]!r}{hint}.", code="not_found")


def charger_for(site: Site, charger: str | None, car: str | None) -> str:
    name = find_name(car, site.cars, "car") if car else None
    if charger:
        return find_name(charger, site.bays, "charger")
    if name and (found := bay_of(site, Owner("car", name))):
        return found
    if name:
        raise NightwattError(f"The car {name} is not on a charger.", code="conflict")
    if len(site.bays) == 1:
        return next(iter(site.bays))
    if not site.bays:
        raise NightwattError("No charger is configured.", code="not_found")
    raise NightwattError(f"Which charger: {' or '.join(list(site.bays)[:10])}?", code="invalid_arguments")


def owner_for(site: Site, charger: str | None, car: str | None) -> Owner:
    name = find_name(charger, site.bays, "charger") if charger else None
    if car:
        return Owner("car", find_name(car, site.cars, "car"))
    if name is None and len(site.cars) == 1 and not any(wish.car for wish in site.wishes.values()):
        return Owner("car", next(iter(site.cars)))
    bay = site.bays[name or charger_for(site, None, None)]
    return Owner("car", bay.cars[0].name) if len(bay.cars) == 1 else bay.owner


def bay_of(site: Site, owner: Owner | None) -> str | None:
    """Where a car is or may be; failing that, where it is expected."""
    if owner is None or owner.kind == "charger":
        return owner and owner.name
    holding = [bay for bay in site.bays.values() if site.cars[owner.name] in bay.cars]
    likeliest = min(holding, key=lambda bay: (bay.stay is None, len(bay.cars)), default=None)
    return likeliest.name if likeliest else None
