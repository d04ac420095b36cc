"""Validation failures as sentences that name the key and never repeat its value, which may be a secret."""

import types
import typing
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from pydantic import BaseModel, ValidationError

MOST_PROBLEMS = 5


def nearest(word: str, choices: Iterable[str]) -> str | None:
    return next(iter(get_close_matches(word[:100].lower(), list(choices), n=1, cutoff=0)), None)


def describe_invalid(error: ValidationError, model: type[BaseModel], *, noun: str = "key") -> str:
    problems = []
    for problem in error.errors()[:MOST_PROBLEMS]:
        location = problem["loc"]
        path = ".".join(str(part + 1 if isinstance(part, int) else part)[:60] for part in location)
        if problem["type"] == "extra_forbidden":
            near = nearest(str(location[-1]), _keys_at(model, location[:-1]))
            problems.append(f"unknown {noun} {path!r}" + (f" (the nearest valid one is {near!r})" if near else ""))
        elif problem["type"] == "missing":
            problems.append(f"the {noun} {path!r} is missing")
        else:
            reason = problem["msg"].removeprefix("Value error, ").replace("Input should", "should").rstrip(".")
            problems.append(f"{path}: {reason}" if path else reason)
    return "; ".join(problems)


def _keys_at(annotation: object, location: Sequence[int | str]) -> list[str]:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin in (typing.Union, types.UnionType, typing.Annotated):
        return [key for option in arguments for key in _keys_at(option, location)]
    if origin in (dict, list, tuple) and location:
        return _keys_at(arguments[-1 if origin is dict else 0], location[1:])
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        known = {field.alias or name: field for name, field in annotation.model_fields.items()}
        if not location:
            return list(known)
        if field := known.get(str(location[0])):
            return _keys_at(field.annotation, location[1:])
    return []
