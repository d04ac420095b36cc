"""The fields of a function's result, read from its return annotation."""

import types
import typing
from dataclasses import is_dataclass
from typing import Any

from pydantic import BaseModel

from daemon.agent.routines.values import no_field


def fields_of(annotation: Any) -> dict[str, Any] | None:
    """None where the annotation does not tell."""
    if typing.get_origin(annotation) in (typing.Union, types.UnionType):
        options = [fields_of(option) for option in typing.get_args(annotation) if option is not types.NoneType]
        known = [option for option in options if option is not None]
        return {name: kind for option in known for name, kind in option.items()} if known == options else None
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return {name: field.annotation for name, field in annotation.model_fields.items()}
    if is_dataclass(annotation):
        return typing.get_type_hints(annotation)
    return {} if annotation in (str, int, float, bool) else None


def item_of(annotation: Any) -> Any:
    return typing.get_args(annotation)[0] if typing.get_origin(annotation) in (list, tuple) else Any


def follow(annotation: Any, path: str) -> Any:
    """The type at the end of `name.field.field`, where `annotation` is that of `name`."""
    for field in path.split(".")[1:]:
        if field.isdecimal():
            annotation = item_of(annotation)
        elif (fields := fields_of(annotation)) is None:
            return Any
        elif field in fields:
            annotation = fields[field]
        else:
            raise no_field(path, field, list(fields))
    return annotation
