"""The `[llm]` and `[agent]` tables."""

from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, SecretStr, field_validator, model_validator

from daemon.domain.section import Section
from daemon.domain.validation import nearest

DEFAULT_MODEL = "default"
OPENAI_URL = "https://api.openai.com/v1"


class ModelConfig(Section):
    model: str = Field(min_length=1)
    """The model's name on its server; on Azure, the deployment's name."""
    base_url: str = OPENAI_URL
    """An OpenAI-compatible server, such as http://127.0.0.1:11434/v1, or an Azure endpoint."""
    api_key: SecretStr | None = None
    """A local server needs none."""
    api_version: str | None = None
    """Selects Azure OpenAI, such as "2024-10-21"."""
    timeout_s: float = Field(20, gt=0, le=1800)
    """How long one request may take."""
    max_tokens: int = Field(1500, ge=16, le=100_000)
    """The longest answer to one request."""
    fallback: tuple[str, ...] = ()
    """The models to try, in order, when this one fails. No other is ever used in its place."""

    @field_validator("base_url")
    @classmethod
    def _is_an_address(cls, url: str) -> str:
        parts = urlsplit(url.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("should be an address such as http://127.0.0.1:11434/v1")
        if parts.username or parts.password or parts.query:
            raise ValueError("should hold no password or query; use api_key and api_version")
        return url.strip().rstrip("/").removesuffix("/chat/completions")

    @field_validator("api_key")
    @classmethod
    def _fits_a_header(cls, key: SecretStr | None) -> SecretStr | None:
        text = key.get_secret_value().strip() if key else ""
        if not (text.isascii() and text.isprintable()):
            raise ValueError("should be one line of ASCII text")
        return SecretStr(text) if text else None

    @field_validator("fallback", mode="before")
    @classmethod
    def _one_or_several(cls, names: object) -> object:
        return (names,) if isinstance(names, str) else names

    @model_validator(mode="after")
    def _can_be_reached(self) -> Self:
        if self.base_url == OPENAI_URL and self.api_version:
            raise ValueError("Azure needs its endpoint as base_url")
        if self.base_url == OPENAI_URL and not self.api_key:
            raise ValueError("give base_url for a server of your own, or api_key for OpenAI")
        return self


class LlmConfig(ModelConfig):
    models: dict[str, ModelConfig] = Field(default_factory=dict)
    """Further models by name, for fallbacks, prompt functions and teams. The one above is named "default"."""
    max_rounds: int = Field(5, ge=1, le=20)
    """The most requests that one chat message may take."""
    turn_timeout_s: float | None = Field(None, gt=0, le=3600)
    """How long one chat message may keep models busy; by default 2.5 times `timeout_s`."""
    daily_tokens: int = Field(500_000, ge=1)
    """All models together stop for the day once they have used this many tokens."""

    @property
    def longest_turn_s(self) -> float:
        return self.turn_timeout_s or 2.5 * self.timeout_s

    @property
    def named(self) -> dict[str, ModelConfig]:
        return {DEFAULT_MODEL: self, **self.models}

    @model_validator(mode="after")
    def _fallbacks_exist(self) -> Self:
        if DEFAULT_MODEL in self.models:
            raise ValueError(f"the name {DEFAULT_MODEL!r} belongs to the model in [llm] itself")
        for name in (name for model in self.named.values() for name in model.fallback):
            if name not in self.named:
                raise ValueError(f"the fallback {name!r} is not a model; the nearest is {nearest(name, self.named)!r}")
        return self


class AgentConfig(Section):
    name: str = Field("nightwatt", min_length=1, max_length=40)
    """What the agent calls itself."""
    persona: str = Field("Be brief and friendly; replies may be spoken.", max_length=2000)
    """How a model should talk. It cannot loosen any rule."""
    language: Literal["en", "de"] = "en"
    """The language to expect first."""
    distance_unit: Literal["km", "mi"] = "km"
    """The unit of a distance that names none."""
    trace: bool = False
    """Log every prompt, answer and function call."""
