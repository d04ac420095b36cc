"""What stands in when the planner fails: off-peak hours first, then whatever the deadline needs."""

from dataclasses import replace

from daemon.planning.model import Plan, PlanRequest
from daemon.planning.runs import assemble
from daemon.planning.timeline import EPSILON, Block, cut_cells, limits_of, may_buy

TURN_S = 900


def plain_plan(request: PlanRequest) -> Plan:
    """It counts on no sun and no taper, and buys nothing above the need."""
    request = replace(request, solar_kw=(), cars=[replace(car, taper=None) for car in request.cars])
    margin_s, now = 60 * request.margin_min, request.now.timestamp()
    deadlines = [need.by.timestamp() for car in request.cars for need in car.needs]
    # A car holds its power for a whole cell, so cars that share a supply need short ones to take turns.
    turns = range(int(now // TURN_S * TURN_S), int(max(deadlines, default=now)), TURN_S) if request.cars[1:] else ()
    cells = cut_cells(request, [*turns, *(by - margin_s for by in deadlines)])
    limits = limits_of(request, cells)
    blocks: list[dict[int, Block]] = [{} for _ in request.cars]
    needs = [(number, car, need) for number, car in enumerate(request.cars) for need in car.needs]
    for number, car, need in sorted(needs, key=lambda entry: (-entry[1].priority, entry[2].by)):
        own, by = blocks[number], need.by.timestamp()
        first = car.not_before.timestamp() if car.not_before else 0.0
        usable = [i for i, cell in enumerate(cells) if first <= cell.start < by and may_buy(car, cell.slot)]
        left_kwh = need.energy_kwh - sum(block.kwh for block in own.values())
        for index in sorted(usable, key=lambda i: (cells[i].end > by - margin_s, not cells[i].slot.off_peak)):
            if left_kwh <= EPSILON:
                break
            cell = cells[index]
            if index not in own:
                kw = min([car.max_kw, *(room[index] / weights[number] for weights, room in limits if weights[number])])
                if kw < max(car.min_kw, EPSILON):
                    continue
                own[index] = Block(index, cell.start, cell.start, kw)
                for weights, room in limits:
                    room[index] -= weights[number] * kw
            block = own[index]
            own[index] = block._replace(end=min(cell.end, block.end + 3600 * left_kwh / block.kw))
            left_kwh -= own[index].kwh - block.kwh
    return assemble(request, cells, [sorted(own.values()) for own in blocks])
