"""The one way to a model. Filters, limits, usage and fallback sit here, so that no prompt bypasses them."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from zoneinfo import ZoneInfo

from daemon.agent.config import DEFAULT_MODEL, LlmConfig
from daemon.agent.models.prompts import Completion, Message, OnText, Prompt, PromptFilter, Tool
from daemon.agent.models.server import Server
from daemon.agent.models.usage import Usage
from daemon.domain.clock import Clock
from daemon.domain.errors import NightwattError
from daemon.domain.validation import nearest
from daemon.store.database import Database

log = logging.getLogger(__name__)

REST_S = 60  # a model that has just failed is tried after its fallbacks


@dataclass(frozen=True, slots=True)
class ModelCheck:
    name: str
    ok: bool
    message: str


class Models:
    def __init__(self, config: LlmConfig | None, clock: Clock, zone: ZoneInfo, database: Database) -> None:
        self.config = config
        self.usage = Usage(database, clock, zone, config.daily_tokens if config else None)
        self._clock = clock
        self._servers = {name: Server(name, model) for name, model in (config.named if config else {}).items()}
        self._filters: list[PromptFilter] = [self.usage.limit_and_record]
        self._failed_at: dict[str, float] = {}

    @property
    def configured(self) -> bool:
        return bool(self._servers)

    @property
    def names(self) -> list[str]:
        return list(self._servers)

    def add_filter(self, prompt_filter: PromptFilter) -> None:
        """A filter runs around every prompt, outside those added before it."""
        self._filters.append(prompt_filter)

    async def complete(
        self,
        messages: Sequence[Message],
        *,
        model: str | None = None,
        tools: Sequence[Tool] = (),
        json_output: bool = False,
        temperature: float | None = None,
        max_tokens: int | None = None,
        on_text: OnText | None = None,
        purpose: str = "other",
    ) -> Completion:
        """Every failure is a NightwattError. With `json_output`, the result's `.json()` will succeed."""
        name = model or DEFAULT_MODEL
        if not self.configured:
            raise NightwattError("This needs a language model, and none is configured under [llm].", code="unavailable")
        if name not in self._servers:
            raise NightwattError(f"No model is named {name[:60]!r}; the nearest is {nearest(name, self._servers)!r}.")
        proceed: Callable[[Prompt], Awaitable[Completion]] = self._ask_in_turn
        for prompt_filter in self._filters:
            proceed = partial(_apply, prompt_filter, proceed)
        prompt = Prompt(messages, name, purpose, tools, json_output, temperature, max_tokens, on_text)
        completion = await proceed(prompt)
        if json_output:
            completion.json()
        return completion

    async def check(self) -> list[ModelCheck]:
        """Ask each model for a word, without fallback."""
        return list(await asyncio.gather(*map(_check, self._servers.values())))

    async def close(self) -> None:
        for server in self._servers.values():
            await server.close()

    async def _ask_in_turn(self, prompt: Prompt) -> Completion:
        spoken: list[str] = []

        def pass_on(piece: str) -> None:
            spoken.append(piece)
            if prompt.on_text:
                prompt.on_text(piece)

        failures: list[NightwattError] = []
        names = dict.fromkeys((prompt.model, *self._servers[prompt.model].config.fallback))
        for name in sorted(names, key=self._is_resting):
            try:
                return await self._ask(name, replace(prompt, on_text=pass_on) if prompt.on_text else prompt)
            except NightwattError as failure:
                failures.append(failure)
                if spoken:  # a second answer cannot carry on from half of the first
                    break
        raise NightwattError(" ".join(failure.message for failure in failures), code=failures[-1].code)

    async def _ask(self, name: str, prompt: Prompt) -> Completion:
        try:
            completion = await self._servers[name].complete(prompt)
        except NightwattError as failure:
            if name not in self._failed_at:
                log.warning("%s", failure.message)
            self._failed_at[name] = self._clock.time()
            raise
        if self._failed_at.pop(name, None) is not None:
            log.info("The model %s answers again", self._servers[name].config.model)
        return completion

    def _is_resting(self, name: str) -> bool:
        return name in self._failed_at and self._clock.time() - self._failed_at[name] < REST_S


async def _apply(
    prompt_filter: PromptFilter, proceed: Callable[[Prompt], Awaitable[Completion]], prompt: Prompt
) -> Completion:
    return await prompt_filter(prompt, proceed)


async def _check(server: Server) -> ModelCheck:
    try:
        await server.complete(Prompt([{"role": "user", "content": "Reply with the word OK."}], server.name, "check"))
    except NightwattError as failure:
        return ModelCheck(server.name, False, failure.message)
    return ModelCheck(server.name, True, f"The model {server.config.model} answers.")
