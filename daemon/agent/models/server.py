"""One model on one server: the request, and every way in which it can fail."""

import asyncio
from typing import Any
from urllib.parse import urlsplit

lazy import httpx2
lazy import openai

from daemon.agent.config import OPENAI_URL, ModelConfig
from daemon.agent.models.prompts import Completion, Prompt, compact_json
from daemon.agent.models.wire import Answer
from daemon.domain.errors import NightwattError

BYTES_PER_TOKEN = 4  # for servers that report no usage
DISPENSABLE = ("temperature", "response_format", "stream_options")
ADVICE = {
    401: "refused the API key",
    403: "refused the API key",
    404: "was not found; check base_url and model",
    429: "is over its rate limit or quota",
}


class Server:
    def __init__(self, name: str, config: ModelConfig) -> None:
        self.name = name
        self.config = config
        self._client: openai.AsyncOpenAI | None = None
        self._loading = asyncio.Lock()
        self._unsupported: set[str] = set()

    async def complete(self, prompt: Prompt) -> Completion:
        async with self._loading:
            client = self._client = self._client or await asyncio.to_thread(self._build_client)
        try:
            async with asyncio.timeout(self.config.timeout_s):
                return await self._ask_adapting(client, prompt)
        except TimeoutError:
            raise self._failure(f"did not answer within {self.config.timeout_s:g} seconds", code="timeout") from None
        except openai.APIStatusError as error:
            raise self._failure(self._describe(error)) from None
        except openai.APIConnectionError:
            raise self._failure("cannot be reached") from None
        except httpx2.HTTPError:
            raise self._failure("broke off its answer") from None
        except ValueError:
            raise self._failure("sent an invalid answer, which is not a chat completion") from None

    async def close(self) -> None:
        if self._client:
            await self._client.close()

    def _build_client(self) -> openai.AsyncOpenAI:
        """Runs in a thread, because the imports take half a second."""
        config = self.config
        local = urlsplit(config.base_url).hostname in ("localhost", "127.0.0.1", "::1")
        options: dict[str, Any] = {
            # Never empty, or the client would send the environment's OpenAI key to this server.
            "api_key": config.api_key.get_secret_value() if config.api_key else "none",
            "timeout": None,
            "max_retries": 0,
            "http_client": openai.DefaultAsyncHttpxClient(follow_redirects=False, trust_env=not local),
        }
        client = (
            openai.AsyncAzureOpenAI(azure_endpoint=config.base_url, api_version=config.api_version, **options)
            if config.api_version
            else openai.AsyncOpenAI(base_url=config.base_url, **options)
        )
        if config.base_url != OPENAI_URL:
            client.organization = client.project = None  # taken from the environment, and meant for OpenAI alone
        _ = client.chat.completions.with_streaming_response  # imported on first use
        return client

    async def _ask_adapting(self, client: openai.AsyncOpenAI, prompt: Prompt) -> Completion:
        """Reasoning models refuse a temperature, and older servers other options. Do without, from then on."""
        while True:
            body = {key: value for key, value in self._body(prompt).items() if key not in self._unsupported}
            try:
                return await self._ask(client, prompt, body)
            except openai.BadRequestError as error:
                if not (refused := {key for key in DISPENSABLE if key in body and key in error.message}):
                    raise
                self._unsupported |= refused

    async def _ask(self, client: openai.AsyncOpenAI, prompt: Prompt, body: dict[str, Any]) -> Completion:
        answer = Answer(prompt.on_text)
        async with client.chat.completions.with_streaming_response.create(**body) as response:
            streamed = "event-stream" in response.headers.get("content-type", "")
            await answer.read(response.iter_bytes(), streamed=streamed)
        truncated = answer.finish_reason == "length"
        if not answer.text and not answer.tool_calls:
            raise self._failure("ran into max_tokens before it answered" if truncated else "sent an empty answer")
        written = len(answer.text) + sum(len(call.arguments) for call in answer.tool_calls)
        return Completion(
            answer.text.rstrip(),
            answer.tool_calls,
            self.name,
            answer.prompt_tokens or len(compact_json(body)) // BYTES_PER_TOKEN,
            answer.completion_tokens or written // BYTES_PER_TOKEN + 1,
            truncated,
        )

    def _body(self, prompt: Prompt) -> dict[str, Any]:
        config = self.config
        hosted = config.base_url == OPENAI_URL or config.api_version or ".azure.com" in config.base_url
        tools = [
            {"type": "function", "function": {"name": t.name, "description": t.description, "parameters": t.parameters}}
            for t in prompt.tools
        ]
        body = {
            "model": config.model,
            "messages": prompt.messages,
            "tools": tools or None,
            "temperature": prompt.temperature,
            "max_completion_tokens" if hosted else "max_tokens": prompt.max_tokens or config.max_tokens,
            "response_format": {"type": "json_object"} if prompt.json_output else None,
            "stream": True if prompt.on_text else None,
            "stream_options": {"include_usage": True} if prompt.on_text else None,
        }
        return {key: value for key, value in body.items() if value is not None}

    def _describe(self, error: openai.APIStatusError) -> str:
        status = error.status_code
        if status in ADVICE:
            return f"{ADVICE[status]} (HTTP {status})"
        detail = error.body.get("message") if isinstance(error.body, dict) and status == 400 else None
        if not isinstance(detail, str):
            return f"answered with an error (HTTP {status})"
        if self.config.api_key:
            detail = detail.replace(self.config.api_key.get_secret_value(), "...")
        shown = "".join(filter(str.isprintable, detail[:200])).rstrip(".")
        return f"refused the request (HTTP {status}: {shown})"

    def _failure(self, what: str, *, code: str = "unavailable") -> NightwattError:
        host = urlsplit(self.config.base_url).netloc
        return NightwattError(f"The model {self.config.model} at {host} {what}.", code=code)
