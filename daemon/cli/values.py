"""Options and answers are checked by the types of the configuration, so that each rule is written once."""

from collections.abc import Callable
from typing import Annotated, Any

import click
from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from daemon.domain.validation import describe_invalid


def checked_as(kind: Any) -> Callable[[object], Any]:
    """A converter for click. It gives what a configuration file would hold: a number or text."""

    def convert(value: object) -> Any:
        adapter = TypeAdapter(kind, config=ConfigDict(allow_inf_nan=False))
        try:
            return adapter.dump_python(adapter.validate_python(value), mode="json")
        except ValidationError as error:
            raise click.BadParameter(describe_invalid(error, BaseModel)) from None

    return convert


def checked_as_key(table: type[BaseModel], key: str) -> Callable[[object], Any]:
    field = table.model_fields[key]
    return checked_as(Annotated[field.annotation, *field.metadata] if field.metadata else field.annotation)
