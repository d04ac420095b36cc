"""Configurations for simulated homes: 11 kW and no losses, as in the scenarios."""

from datetime import timedelta

from daemon.domain.prices import Price

HOME = '[home]\ntimezone = "Europe/Berlin"\ncurrency = "EUR"\n'
NIGHT = '[tariff]\nprice = 0.30\nwindows = [{ hours = "21:00-07:00", price = 0.12 }]\n'
FLAT = "[tariff]\nprice = 0.30\n"
DYNAMIC = '[tariff]\nfeed = "mqtt"\ntopic = "prices"\n'
GARAGE = '[chargers.garage]\nprofile = "go-e"\ntopic = "go-eCharger/1"\nphases = 3\n'
CARPORT = '[chargers.carport]\nprofile = "go-e"\ntopic = "go-eCharger/2"\nphases = 3\n'
SINGLE = '[chargers.garage]\nprofile = "go-e"\ntopic = "go-eCharger/1"\n'
PLUG = '[chargers.garage]\nprofile = "shelly"\ntopic = "shelly"\nmax_current_a = 10\n'
SLOW_PLUG = f"{PLUG}options = {{ poll_s = 300 }}\n"
SILENT_CAR = "[cars.family]\ncapacity_kwh = 60\nefficiency = 1\n"
CAR = f'{SILENT_CAR}profile = "teslamate"\ntopic = "teslamate/cars/1"\n'
VAN = '[cars.van]\ncapacity_kwh = 60\nefficiency = 1\nprofile = "teslamate"\ntopic = "teslamate/cars/2"\n'
METER = '[meters.grid]\nprofile = "shelly-pro-3em"\ntopic = "meter"\n'
TUESDAY = "2027-01-12T18:00"
FUSED = HOME + "fuse_a = 25\n" + NIGHT


def amps(*currents_a):
    return [current_a * 0.23 for current_a in currents_a]


async def load(home, *currents_a):
    home.house_kw = amps(*currents_a)
    home.meters["grid"].update()
    await home.advance()


def offers(home):
    return [charger.offered_a for charger in home.chargers.values()]


async def publish_prices(home, start, prices, minutes=60):
    first, step = home.at(start), timedelta(minutes=minutes)
    home.service.prices.offer([Price(first + step * n, first + step * (n + 1), p) for n, p in enumerate(prices)])
    await home.advance()


def told(home, kind):
    return [event for event in home.events if event.kind == kind]


def clock_time(home, moment):
    return f"{moment.astimezone(home.zone):%a %H:%M}"


async def energy_between(home, start, end, charger=None):
    """Run through both times."""
    device = home.chargers[charger] if charger else home.charger
    if start:
        await home.run_until(start)
    before = device.energy_kwh
    await home.run_until(end)
    return device.energy_kwh - before
