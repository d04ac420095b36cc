"""A routine in words. Code writes them from the stored plan, so the user approves what will run."""

import json
from collections.abc import Sequence

from daemon.agent.routines.config import COMPARISONS, RoutineConfig, Step
from daemon.agent.routines.values import is_reference
from daemon.domain.times import DAY_NAMES, EVERY_DAY


def describe_routine(routine: RoutineConfig) -> str:
    what = describe_steps(routine.steps) if routine.steps else f"ask the model: {_shown(routine.instruction)}"
    return f"{_trigger(routine)}: {what}."


def describe_steps(steps: Sequence[Step]) -> str:
    return "; ".join(map(_step, steps))


def _trigger(routine: RoutineConfig) -> str:
    if routine.on:
        return f"On the event {routine.on}" + (f" at {routine.charger}" if routine.charger else "")
    if routine.date:
        days = f"On {routine.date:%A} {routine.date.day} {routine.date:%B %Y}"
    elif routine.day_of_month:
        days = f"On day {routine.day_of_month} of every month"
    elif routine.days and routine.days != EVERY_DAY:
        days = "Every " + ", ".join(DAY_NAMES[day].title() for day in sorted(routine.days))
    else:
        days = "Every day"
    return f"{days} at {routine.at:%H:%M}"


def _step(step: Step) -> str:
    if step.call:
        arguments = ", ".join(f"{name} {_shown(value)}" for name, value in step.arguments.items())
        saved = f" as ${step.save}" if step.save else ""
        return f"call {step.call}{' with ' * bool(arguments)}{arguments}{saved}"
    if step.condition:
        left, comparison, right = step.condition
        test = f"{_shown(left)} {COMPARISONS[comparison]} {right if comparison == 'is' else _shown(right)}"
        otherwise = f", otherwise ({describe_steps(step.otherwise)})" if step.otherwise else ""
        return f"if {test}, then ({describe_steps(step.then) or 'nothing'}){otherwise}"
    if step.for_each:
        return f"for each $item of {step.for_each} ({describe_steps(step.do)})"
    return f"tell you {_shown(step.tell)}"


def _shown(value: object) -> str:
    """Quoted and escaped, so that no text can pass for a step or hide one."""
    if isinstance(value, str) and is_reference(value):
        return value
    text = json.dumps(value, ensure_ascii=False)
    return "".join(sign if sign.isprintable() else ascii(sign)[1:-1] for sign in text)
