"""From a sentence to calls and a reply."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import datetime, time, timedelta
from typing import Any, Protocol
from zoneinfo import ZoneInfo

from daemon.agent.sentences.answers import yes_or_no
from daemon.agent.sentences.clauses import is_question, requests_in
from daemon.agent.sentences.follow_ups import continued, to_remember
from daemon.agent.sentences.meaning import steps_for
from daemon.agent.sentences.request import BUILDS_ON, MissingError, Request, Step, UnclearError
from daemon.agent.sentences.results import Teller
from daemon.agent.sentences.turn import Turn
from daemon.control.views import CarView
from daemon.domain.clock import Clock
from daemon.domain.errors import NightwattError
from daemon.kernel.kernel import Kernel
lazy from daemon.agent.sentences.grammar import Grammar, Reading

Context = dict[str, Any]
LANGUAGES = ("en", "de")
CONTEXT_LIFETIME = timedelta(minutes=10)
MOST_CHARACTERS = 400


class Names(Protocol):
    @property
    def charger_names(self) -> Sequence[str]: ...

    def cars(self) -> Sequence[CarView]: ...


@dataclass(frozen=True, slots=True)
class SentenceReply:
    text: str
    calls: list[dict[str, Any]]  # the function and arguments of each call that ran
    context: Context | None  # JSON, to be handed back with the next message if `text` was shown
    understood: bool  # False: nothing was changed, and a model may do better than `text`


@dataclass(frozen=True, slots=True)
class _Tone:
    says_please: bool
    has_question_order: bool


class Sentences:
    def __init__(
        self,
        kernel: Kernel,
        clock: Clock,
        zone: ZoneInfo,
        *,
        charging: Names,
        language: str = "en",
        distance_unit: str = "km",
        currency: str = "",
        departure: time = time(7),
    ) -> None:
        self._kernel, self._clock, self._zone, self._charging = kernel, clock, zone, charging
        self._language, self._distance_unit = language, distance_unit
        self._currency, self._departure = currency, departure
        self._grammars: dict[str, Grammar] = {}
        self._loading = asyncio.Lock()

    async def answer(
        self, text: str, context: Context | None = None, language: str | None = None
    ) -> SentenceReply | None:
        """None means that nothing was recognised."""
        if len(text) > MOST_CHARACTERS:
            return None
        context = context if context and self._is_recent(context) else {}
        if context.get("offer") and (agreed := yes_or_no(text)) is not None:
            return await self._settle(context, agreed)
        preferred = [(language or "")[:2].lower(), context.get("language"), self._language, *LANGUAGES]
        grammars = [each for each in dict.fromkeys(preferred) if each in LANGUAGES]
        names = {"charger": self._charging.charger_names, "car": [car.car for car in self._charging.cars()]}
        guesses = []
        for code in grammars:
            grammar = await self._grammar(code)
            if (words := grammar.words(text, names)) is None:
                return None
            tone = _Tone(grammar.says_please(text), grammar.has_question_order(words))
            for reading in grammar.readings(words):
                if reply := await self._try(grammar, reading, tone, context):
                    return reply
            guesses.append((grammar, words))
        for grammar, words in guesses:
            if (guess := grammar.guess(words)) and (reply := await self._try(grammar, (guess,), tone, {})):
                said = grammar.wording.say("guess", self._clock.now(), text=reply.text)
                return replace(reply, text=said, context=None, understood=False)
        return None

    async def tell(self, function: str, arguments: Mapping[str, Any], result: Any, language: str) -> str:
        """Word a result that has a `message`, from a call that someone else made."""
        turn = self._turn(await self._grammar(language if language in LANGUAGES else self._language))
        return await _told(
            turn, Teller(turn.wording, turn.now, self._currency), Step(function, dict(arguments)), result
        )

    def _is_recent(self, context: Context) -> bool:
        return timedelta(0) <= self._clock.now() - datetime.fromisoformat(context["at"]) < CONTEXT_LIFETIME

    async def _grammar(self, language: str) -> Grammar:
        if language not in self._grammars:
            async with self._loading:
                if language not in self._grammars:
                    self._grammars[language] = await asyncio.to_thread(_load, language)
        return self._grammars[language]

    def _turn(self, grammar: Grammar) -> Turn:
        now, chargers = self._clock.now().astimezone(self._zone), list(self._charging.charger_names)
        return Turn(self._kernel, grammar.wording, now, self._departure, chargers, self._distance_unit)

    async def _try(self, grammar: Grammar, reading: Reading, tone: _Tone, context: Context) -> SentenceReply | None:
        turn = self._turn(grammar)
        try:
            requests = requests_in(reading)
            in_doubt = _sounds_like_a_question(requests, tone)
            requests = continued(requests, context)
        except UnclearError:
            return None
        saved: Context = {"requests": [request.to_json() for request in requests]}
        steps: list[Step] = []
        for request in requests:
            try:
                steps += await steps_for(request, turn)
            except UnclearError:
                return None
            except MissingError as missing:
                can_go_on = request is requests[-1]
                saved |= {"open": True, "doubt": in_doubt or any(each.has("doubt") for each in requests)}
                if request.has("goal_id"):
                    saved["builds_on"] = {name: request.slots[name] for name in BUILDS_ON if request.has(name)}
                return self._reply(turn, str(missing), saved if can_go_on else {}, understood=False)
            except NightwattError as error:
                return self._reply(turn, self._problem(turn, error), {}, understood=False)
        if not steps or any(step.function and step.function not in self._kernel.functions for step in steps):
            return None
        if self._acting(steps) and (in_doubt or any(each.has("doubt") for each in requests)):
            return self._offer(turn, steps, saved)
        return await self._run(turn, steps + turn.remarks, saved)

    def _acting(self, steps: list[Step]) -> list[Step]:
        return [step for step in steps if step.function and self._kernel.functions[step.function].acts]

    def _offer(self, turn: Turn, steps: list[Step], saved: Context) -> SentenceReply:
        teller = Teller(turn.wording, turn.now, self._currency)
        acting = self._acting(steps)
        offers = list(dict.fromkeys(map(teller.offer, acting)))
        if len(acting) > 1 and all(step.function == "car_charger.clear_goal" for step in acting):
            offers = [turn.wording.say("offer_clear_goals", turn.now, count=len(acting))]
        text = turn.wording.say("offer", turn.now, what=turn.wording.say("and", turn.now).join(offers))
        return self._reply(
            turn, text, saved | {"offer": [asdict(step) for step in steps + turn.remarks]}, understood=False
        )

    async def _settle(self, context: Context, agreed: bool) -> SentenceReply:
        turn = self._turn(await self._grammar(context["language"]))
        if not agreed:
            return self._reply(turn, turn.wording.say("unchanged", turn.now), {})
        return await self._run(turn, [Step(**step) for step in context["offer"]], {"requests": context["requests"]})

    async def _run(self, turn: Turn, steps: list[Step], saved: Context) -> SentenceReply:
        teller = Teller(turn.wording, turn.now, self._currency)
        said: list[str] = []
        for index, step in enumerate(steps):
            if step.function is None:
                said.append(step.note)
                continue
            try:
                result = await turn.call(step.function, **step.arguments)
            except NightwattError as error:
                said.append(self._problem(turn, error))
                if self._acting(steps[index + 1 :]):
                    said.append(turn.wording.say("rest_not_done", turn.now))
                saved = {"requests": saved["requests"], "open": True} if len(steps) == 1 else {}
                break
            text = await _told(turn, teller, step, result)
            name = step.arguments.get("charger") if len(steps) > 1 and len(turn.chargers) > 1 else None
            said.append(f"{name}: {text}" if name else text)
            saved = saved | to_remember(step, result, saved)
        return self._reply(turn, " ".join(said), saved)

    def _problem(self, turn: Turn, error: NightwattError) -> str:
        return turn.wording.say("failed", turn.now, text=error.message)

    def _reply(self, turn: Turn, text: str, saved: Context, *, understood: bool = True) -> SentenceReply:
        context = {"at": turn.now.isoformat(), "language": turn.wording.language, **saved}
        return SentenceReply(text, turn.calls, context, understood)


def _load(language: str) -> Grammar:
    return Grammar(language)


async def _told(turn: Turn, teller: Teller, step: Step, result: Any) -> str:
    text = teller.tell(step, result)
    if not teller.leaves_out_obstacles(step):
        return text
    target = {name: step.arguments[name] for name in ("charger", "car") if name in step.arguments}
    return " ".join([text, *teller.obstacles(step, await turn.call("car_charger.status", **target))])


def _sounds_like_a_question(requests: list[Request], tone: _Tone) -> bool:
    if any(request.has("polite") for request in requests):
        return False
    has_mark = any(request.has("question") and not is_question(request) for request in requests)
    return tone.has_question_order or (has_mark and not tone.says_please)
