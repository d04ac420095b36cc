"""A web service whose operations become functions."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, SecretStr

from daemon.domain.section import Section


class OpenApiConfig(Section):
    spec: Path
    """The service's OpenAPI 3 description, as a JSON or YAML file."""
    operations: Annotated[tuple[str, ...], Field(min_length=1, max_length=50)]
    """The operations to offer, each by its operationId or like "GET /forecast"."""
    base_url: str | None = None
    """Where the service is; by default the description's first server."""
    headers: dict[str, SecretStr] = Field(default_factory=dict)
    """Sent with every request, such as Authorization. No caller sees or changes them."""
    query: dict[str, SecretStr] = Field(default_factory=dict)
    """Query values sent with every request, such as a key or coordinates. No caller sees or changes them."""
    timeout_s: Annotated[float, Field(gt=0, le=120)] = 10
    """How long a request may take in all."""
    max_reply_kib: Annotated[int, Field(ge=1, le=4096)] = 64
    """A longer reply is refused."""
