"""EMHASS's side of `benchmarks.planner_speed`, run by EMHASS's own interpreter.

It reads one case a line as JSON, and answers each with a line: the CPU time and the cost of the plan.
"""

import asyncio
import json
import logging
import sys
import tempfile
import time
from pathlib import Path

import emhass
import numpy
import pandas
from emhass import optimization, utils


async def make_optimiser(case, folder):
    package, log, cars = Path(emhass.__file__).parent, logging.getLogger("peer"), case["cars"]
    log.setLevel(logging.CRITICAL)
    defaults = package / "data" / "config_defaults.json"
    paths = dict(data_path=folder, root_path=package, associations_path=defaults.with_name("associations.csv"))  # noqa: C408
    settings = await utils.build_config(paths, log, defaults)
    per_load = [k for k, v in settings.items() if isinstance(v, list) and any(w in k for w in ("def", "is_electric"))]
    settings |= {key: settings[key][:1] * len(cars) for key in per_load}
    settings |= {
        "costfun": "cost",
        "optimization_time_step": 15,
        "maximum_power_from_grid": 1000 * case["grid_limit_kw"],
        "number_of_deferrable_loads": len(cars),
        "minimum_power_of_deferrable_loads": [1000 * car["min_kw"] for car in cars],
        "nominal_power_of_deferrable_loads": [1000 * car["max_kw"] for car in cars],
        "treat_deferrable_load_as_semi_cont": [False for _ in cars],
    }
    place = {"time_zone": "UTC", "Latitude": 0, "Longitude": 0, "Altitude": 0, "hass_url": "", "long_lived_token": ""}
    parameters = json.dumps(await utils.build_params(paths, place, settings, log), default=str)
    hass, optimiser, plant = utils.get_yaml_parse(parameters, log)
    return optimization.Optimization(
        hass, optimiser, plant, "buy", "sell", "cost", paths, log, num_timesteps=len(case["prices"])
    )


def answer(optimiser, case):
    prices, cars = numpy.array(case["prices"]), case["cars"]
    quarters = pandas.date_range("2027-01-08", periods=len(prices), freq="15min", tz="UTC")
    table, nothing = pandas.DataFrame({"buy": prices, "sell": 0.0}, index=quarters), 0 * prices
    loads = {
        "def_total_hours": [car["kwh"] / car["max_kw"] for car in cars],
        "def_start_timestep": [0 for _ in cars],
        "def_end_timestep": [car["quarters"] for car in cars],
    }
    house_w = 1000 * numpy.array(case["house_kw"])
    began = time.process_time()
    plan = optimiser.perform_optimization(table, nothing, house_w, prices, nothing, **loads)
    seconds = time.process_time() - began
    watts = plan[[f"P_deferrable{number}" for number in range(len(cars))]].sum(axis=1)
    return {"seconds": seconds, "cost": float((watts * prices).sum() / 4000)}


def main():
    optimisers = {}
    with tempfile.TemporaryDirectory() as folder:
        for case in map(json.loads, sys.stdin):
            size = len(case["cars"])
            if size not in optimisers:
                optimisers[size] = asyncio.run(make_optimiser(case, Path(folder)))
            print(json.dumps(answer(optimisers[size], case)), flush=True)


if __name__ == "__main__":
    main()
