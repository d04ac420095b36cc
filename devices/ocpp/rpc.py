"""One connection's calls and answers. OCPP-J allows one unanswered call in each direction."""

import logging
import math
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, cast

from ocpp.exceptions import FormationViolationError, InternalError, OCPPError
from ocpp.messages import Call, CallResult, unpack
from pydantic import ValidationError

from devices.contracts import Ticker
from devices.watched import Alarm

log = logging.getLogger(__name__)

Payload = dict[str, Any]
OnAnswer = Callable[[Payload | None], object]  # None: an error, or no answer in time


class Wire(Protocol):
    def send(self, text: str) -> None: ...

    def close(self) -> None: ...


@dataclass(frozen=True, slots=True)
class Request:
    action: str
    payload: Payload
    then: OnAnswer | None = None


def is_accepted(answer: Payload | None) -> bool:
    return answer is not None and answer.get("status") == "Accepted"


class Conversation:
    """The library's own `ChargePoint` is not used: it logs tags, and validates each message in a thread."""

    def __init__(self, wire: Wire, ticker: Ticker, timeout_s: float, answer: Callable[[str, Payload], Payload]) -> None:
        self.wire = wire
        self.heard_at = ticker.time()
        self._ticker, self._timeout_s, self._answer = ticker, timeout_s, answer
        self._waiting: dict[str, Request] = {}
        self._open: tuple[str, Request] | None = None
        self._deadline = math.inf
        self._alarm = Alarm(ticker, self._give_up)
        self._receiving = self._ended = False

    @property
    def busy(self) -> bool:
        return bool(self._open or self._waiting)

    def call(self, key: str, request: Request, *, urgent: bool = False) -> None:
        """A request replaces an unsent one with the same key, so that a stale limit is never sent."""
        self._waiting.pop(key, None)
        self._waiting = {key: request, **self._waiting} if urgent else {**self._waiting, key: request}
        self._send_next()

    def withdraw(self, key: str) -> None:
        self._waiting.pop(key, None)

    def receive(self, text: str) -> None:
        try:
            message = unpack(text)
        except OCPPError, ValueError, RecursionError:
            return  # there is no id to answer to
        if self._ended or not isinstance(message.unique_id, str):
            return
        self.heard_at = self._ticker.time()
        self._receiving = True  # our answer must go out before any call that the message causes
        try:
            if isinstance(message, Call):
                self.wire.send(self._reply(message).to_json())
            elif self._open and self._open[0] == message.unique_id:
                payload = message.payload if isinstance(message, CallResult) else None
                self._settle(payload if isinstance(payload, dict) else None)
        finally:
            self._receiving = False
        self._send_next()

    def end(self) -> None:
        self._ended, self._open = True, None
        self._waiting.clear()
        self._alarm.cancel()
        self.wire.close()

    def _reply(self, call: Call) -> Any:
        try:
            return call.create_call_result(self._answer(str(call.action), cast(dict[str, Any], call.payload)))
        except ValidationError as error:
            field = ".".join(map(str, error.errors()[0]["loc"])) or "the payload"
            return call.create_call_error(FormationViolationError(f"Cannot read {field}"))
        except OCPPError as error:
            return call.create_call_error(error)
        except Exception:
            log.exception("Cannot handle an OCPP message")
            return call.create_call_error(InternalError())

    def _send_next(self) -> None:
        if self._waiting and not (self._open or self._receiving or self._ended):
            call_id, request = secrets.token_hex(8), self._waiting.pop(next(iter(self._waiting)))
            self._open = call_id, request
            self._deadline = self._ticker.time() + self._timeout_s
            self._alarm.ring_by(self._deadline)
            self.wire.send(Call(call_id, request.action, request.payload).to_json())

    def _settle(self, answer: Payload | None) -> None:
        settled, self._open, self._deadline = self._open, None, math.inf
        if settled and settled[1].then:
            settled[1].then(answer)

    def _give_up(self) -> None:
        if self._ticker.time() < self._deadline:
            self._alarm.ring_by(self._deadline)
        else:
            self._settle(None)
            self._send_next()
