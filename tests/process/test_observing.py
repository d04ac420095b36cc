from daemon.simulation.home import SimulatedHome

CONFIG = """
home.timezone = "Europe/Berlin"
tariff = { price = 0.30, windows = [{ name = "night", hours = "21:00-07:00", price = 0.12 }] }
chargers.garage = { profile = "go-e", topic = "go-e/1" }
"""


async def test_an_observer_keeps_explaining_while_something_else_switches_the_charger():
    home = SimulatedHome(CONFIG, "2027-01-12T18:00")
    await home.start(observe=True)
    try:
        await home.plug_in()
        await home.call("set_goal", energy_kwh=20, by="07:00")
        for forced in (1, 2, 1, 2, 1, 2, 1):
            await home.advance(minutes=5)
            home.charger.keys["frc"] = forced
        await home.run_until("22:00")
        status = home.status()
        assert (status.observing, status.rule, status.warnings) == (True, "plan", ())
        assert status.message.startswith("Not charging. I am only observing, and would let it charge.")
        assert home.charger.commands == []
        assert [event for event in home.events if event.speak] == []
    finally:
        await home.stop()
