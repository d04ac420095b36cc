"""Labelled requests: what is said, in which circumstances, and what should come of it."""

import re
import tomllib
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, ValidationError

from daemon.domain.errors import NightwattError
from daemon.domain.files import read_user_file
from daemon.domain.section import Percent, Section
from daemon.domain.validation import describe_invalid


def full_name(function: str) -> str:
    return function if "." in function else f"car_charger.{function}"


class Step(Section):
    """A call, with its arguments as the other keys."""

    model_config = ConfigDict(extra="allow")
    call: Annotated[str, AfterValidator(full_name)]

    @property
    def arguments(self) -> dict[str, Any]:
        return self.model_extra or {}


class Case(Section):
    text: str = Field(min_length=1)
    language: str = "en"
    at: Annotated[str, BeforeValidator(str)] = "18:00"  # TOML has times of its own
    battery: Percent = 45
    setup: tuple[Step, ...] = ()
    before: tuple[str, ...] = ()
    expect: tuple[Step, ...] = ()
    also: tuple[tuple[Step, ...], ...] = ()
    reads: tuple[str, ...] = ()
    fact: re.Pattern[str] | None = None
    everyday: bool = True


class _File(Section):
    cases: list[Case] = Field(min_length=1)


def read_cases(path: Path) -> list[Case]:
    try:
        return _File.model_validate(tomllib.loads(read_user_file(path, max_mib=1))).cases
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise NightwattError(f"{path} is not valid TOML: {error}.") from None
    except ValidationError as error:
        raise NightwattError(f"{path}: {describe_invalid(error, _File)}.") from None


def shipped_cases(name: str) -> list[Case]:
    return [case for path in sorted(Path(__file__).parent.glob(f"{name}*.toml")) for case in read_cases(path)]
