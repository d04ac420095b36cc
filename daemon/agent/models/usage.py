"""The tokens that models use, and the daily limit on them."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import Field

from daemon.agent.models.prompts import Completion, Prompt
from daemon.domain.clock import Clock
from daemon.domain.errors import NightwattError
from daemon.kernel.functions import function
from daemon.store.database import Database
from daemon.store.usage import Use, read_usage, record_use


@dataclass(frozen=True, slots=True)
class UsageReport:
    usage: tuple[Use, ...]
    tokens: int
    daily_tokens: int | None
    message: str


class Usage:
    def __init__(self, database: Database, clock: Clock, zone: ZoneInfo, daily_tokens: int | None) -> None:
        self._database = database
        self._clock = clock
        self._zone = zone
        self._daily_tokens = daily_tokens
        self._spent: dict[date, int] = {}  # in memory too, so that the limit holds on a full disk

    @function
    async def usage(self, days: Annotated[int, Field(ge=1, le=366), "Counting back from today"] = 1) -> UsageReport:
        """The requests and tokens that language models have used."""
        await self._database.flush()
        uses = await read_usage(self._database, self._today() - timedelta(days=days - 1))
        tokens, requests = sum(use.tokens for use in uses), sum(use.requests for use in uses)
        period = "Today" if days == 1 else f"In the last {days} days"
        message = f"{period}, models have used {tokens} tokens in {requests} request{'s' * (requests != 1)}."
        return UsageReport(tuple(uses), tokens, self._daily_tokens, message)

    async def limit_and_record(self, prompt: Prompt, proceed: Callable[[Prompt], Awaitable[Completion]]) -> Completion:
        day = self._today()
        if day not in self._spent:
            stored = sum(use.tokens for use in await read_usage(self._database, day) if use.day == day)
            self._spent.setdefault(day, stored)
        if self._daily_tokens and self._spent[day] >= self._daily_tokens:
            message = f"The model has used up today's {self._daily_tokens} tokens (llm.daily_tokens)."
            raise NightwattError(message, code="rate_limited")
        completion = await proceed(prompt)
        use = Use(day, completion.model, prompt.purpose, 1, completion.prompt_tokens, completion.completion_tokens)
        self._spent[day] += use.tokens
        self._database.write([record_use(use)])
        return completion

    def _today(self) -> date:
        return self._clock.now().astimezone(self._zone).date()
