"""A prompt function's config.json, in Semantic Kernel's form. Keys that mean nothing here are ignored."""

import json
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from daemon.domain.errors import NightwattError
from daemon.domain.files import read_user_file
from daemon.domain.validation import describe_invalid


class _Part(BaseModel):
    model_config = ConfigDict(defer_build=True, allow_inf_nan=False, extra="allow")


class InputVariable(_Part):
    name: str = Field(pattern=r"^[A-Za-z0-9_]+$", max_length=40)
    description: str | None = Field(None, max_length=300)
    default: Any = None
    is_required: bool = True

    @property
    def needed(self) -> bool:
        return self.is_required and self.default in (None, "")


class ExecutionSettings(_Part):
    temperature: float | None = Field(None, ge=0, le=2)
    max_tokens: int | None = Field(None, ge=1, le=100_000)


class PromptConfig(_Part):
    description: str | None = Field(None, max_length=500)
    template_format: Literal["semantic-kernel"] = "semantic-kernel"
    input_variables: list[InputVariable] = Field(default_factory=list, max_length=30)
    execution_settings: dict[str, ExecutionSettings] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _is_the_present_form(self) -> Self:
        for old, present in (("completion", "execution_settings"), ("input", "input_variables")):
            if old in (self.model_extra or {}):
                raise ValueError(f"{old!r} is from before Semantic Kernel 1.0; write {present!r}")
        return self


def read_prompt_config(path: Path) -> PromptConfig:
    if not path.exists():
        return PromptConfig()
    try:
        return PromptConfig.model_validate(json.loads(read_user_file(path, max_mib=1)))
    except ValidationError as error:
        raise NightwattError(f"{path.name}: {describe_invalid(error, PromptConfig)}.") from None
    except (ValueError, RecursionError) as error:
        raise NightwattError(f"{path.name} is not valid JSON: {error}.") from None
