"""Groups a sentence's phrases into its requests."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from daemon.agent.sentences.request import AMOUNT, DAY, REPEAT, ROLE, TARGET, TIME, Request, UnclearError

_STATEMENTS = ("battery", "set_car")  # these take no details but a name
_ORDERS = ("start", "charge", "stop", "resume", "mode", "skip")
_AIMS = ("charge", "goal")


@dataclass(slots=True)
class _Clause:
    request: Request
    set_apart: bool  # by punctuation or a conjunction


def is_question(request: Request) -> bool:
    return (request.intent or "").startswith("ask_")


def requests_in(phrases: Iterable[Sequence[tuple[str, Any]]]) -> list[Request]:
    requests: list[Request] = []
    further: list[tuple[Request, Request]] = []  # a request, and another car or charger that it is for
    for clause in _clauses(phrases):
        if requests and (target := _further_target(requests[-1], clause.request)):
            further.append((requests[-1], target))
        elif not requests or not _join(requests[-1], clause):
            requests.append(clause.request)
    for request, target in reversed(further):
        twin = request.without(*TARGET)
        twin.absorb(target)
        requests.insert([id(each) for each in requests].index(id(request)) + 1, twin)
    if len(requests) > 1:
        _check_together(requests)
    return requests


def _clauses(phrases: Iterable[Sequence[tuple[str, Any]]]) -> list[_Clause]:
    clauses = [_Clause(Request(), set_apart=True)]
    for slots in phrases:
        phrase, current = Request(), clauses[-1].request
        phrase.add(slots)
        if phrase.intent in ("opening", "break"):
            begun = any(each.request.intent or not each.request.has_only(*TARGET) for each in clauses)
            if phrase.intent == "opening" and begun:
                raise UnclearError
            current.absorb(Request(None, phrase.slots))
            clauses.append(_Clause(Request(), set_apart=True))
        elif _begins_clause(current, phrase):
            clauses.append(_Clause(phrase, set_apart=False))
        else:
            current.absorb(phrase)
    return [clause for clause in clauses if clause.request.intent or clause.request.slots]


def _begins_clause(current: Request, phrase: Request) -> bool:
    if current.intent in _STATEMENTS:
        return bool(phrase.intent) or phrase.has("want") or not phrase.has_only(*TARGET)
    if phrase.intent in _STATEMENTS:
        return bool(current.intent) or not current.has_only(*TARGET)
    return bool(current.intent and phrase.intent)


def _is_only_a_name(request: Request) -> bool:
    return not request.intent and request.has_only(*TARGET)


def _further_target(earlier: Request, later: Request) -> Request | None:
    """In "the van and the family 80 % by 7", wherever the names stand, the rest holds for both."""
    lacks_details = earlier.intent in _AIMS and earlier.has_only(*TARGET) and not later.intent
    is_a_list = lacks_details or any(map(_is_only_a_name, (earlier, later)))
    if not (is_a_list and earlier.has(*TARGET) and later.has(*TARGET) and earlier.contradicts(later)):
        return None
    if "set_car" in (earlier.intent, later.intent) or later.has("correction"):
        raise UnclearError
    earlier.absorb(later.without(*TARGET))
    return Request(None, {name: later.slots[name] for name in TARGET if later.has(name)})


def _join(earlier: Request, clause: _Clause) -> bool:
    """Add a clause to the request before it, if that is where it belongs."""
    later = clause.request
    if any(map(_is_only_a_name, (earlier, later))):
        if earlier.contradicts(later) and earlier.intent:
            later.absorb(earlier.without(*TARGET))
            return False
    elif earlier.intent in _STATEMENTS or later.intent in _STATEMENTS:
        other = later if earlier.intent in _STATEMENTS else earlier
        if not (clause.set_apart or other.intent or other.has(*AMOUNT)):
            raise UnclearError  # "have the battery at 80 % by 7" reports nothing
        return False
    elif clause.set_apart and _says_when_it_ends(earlier, later):
        later.slots.pop("at", None)
        if later.slots.pop("at_level", None) and later.has("number"):
            later.rename("number", "percent")
        later.intent = None
        later.add([("until", True)])
    elif not _may_share(earlier, later):
        if not clause.set_apart and (is_question(earlier) or is_question(later) or _run_on(earlier, later)):
            raise UnclearError
        return False
    elif earlier.contradicts(later):
        _inherit(earlier, later)
        return False
    earlier.absorb(later)
    return True


def _may_share(earlier: Request, later: Request) -> bool:
    if not later.intent and later.has(*AMOUNT) and later.has(*TIME) and earlier.intent not in (None, "trip", *_AIMS):
        return earlier.intent == "start" and not later.has("by")
    if not earlier.intent and is_question(later) and earlier.has(*AMOUNT):
        return False
    intents = {earlier.intent, later.intent} - {None}
    return (
        len(intents) < 2
        or intents in ({*_AIMS}, {"start", "charge"})
        or (earlier.intent == "trip" and later.intent in _AIMS)
    )


def _run_on(earlier: Request, later: Request) -> bool:
    """Without a pause, a one-word order may be part of something else: "stop charge to 80"."""
    return any(each.has("bare") or each.intent in (None, "charge") for each in (earlier, later))


def _says_when_it_ends(earlier: Request, later: Request) -> bool:
    """As in "start and stop at 80 %", or "stop and carry on at ten"."""
    if earlier.has(*AMOUNT, *TIME) or later.has(*TARGET) or not later.has(*AMOUNT, *TIME, "if_battery_from"):
        return False
    if earlier.intent in ("start", "charge") and later.intent == "stop":
        if later.has("if_battery_from"):
            later.rename("if_battery_from", "percent")
            later.slots.pop("when", None)
        return not later.has("until", "for")
    return earlier.intent == "stop" and later.intent in ("start", "resume") and later.has("at")


def _inherit(earlier: Request, later: Request) -> None:
    """In "80 % by 7 on weekdays and by 9 at weekends", the second goal takes the first one's level."""
    if later.intent or is_question(earlier):
        later.intent = later.intent or earlier.intent
        if not (earlier.has(*TARGET) and later.has(*TARGET)) and not is_question(later) and later.intent != "limit":
            _check_own_days(earlier, later)
        return
    if not (earlier.has(*TARGET) and later.has(*TARGET)):
        _check_own_days(earlier, later)
    later.intent = earlier.intent
    for group in (AMOUNT, (*TIME, *ROLE), TARGET):
        if not later.has(*group):
            later.absorb(earlier.without(*(earlier.slots.keys() - {*group})))
    if later.has(*TIME) and not earlier.has(*TIME):
        earlier.absorb(later.without(*(later.slots.keys() - {*TIME, *ROLE})))


def _check_own_days(*goals: Request) -> None:
    if not all(goal.has(*DAY, *REPEAT) and len(goal.slots.get("repeat", ())) < 2 for goal in goals):
        raise UnclearError


def _check_together(requests: list[Request]) -> None:
    acting = [request for request in requests if not is_question(request)]
    if len(acting) > 1 and any(request.conditions for request in acting):
        raise UnclearError  # how far does the condition reach?
    orders = [each for each in acting if each.intent in _ORDERS and not (each.intent == "charge" and each.has("by"))]
    targets = [[order.slots.get(name) for name in TARGET] for order in orders]
    if any(targets.count(target) > 1 for target in targets):
        raise UnclearError
    if is_question(requests[0]):
        for request in acting:
            request.doubt()  # it may depend on the answer
    for request in requests:
        if request.intent in _STATEMENTS and request.has("car"):
            for other in requests:
                other.add([] if other.has(*TARGET) else [("car", request.peek("car"))])
