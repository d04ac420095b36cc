"""The one error that is meant for people to read."""

from typing import Any


class NightwattError(Exception):
    """Something that the user can mend or should know. Every door shows it as `{"code", "message"}`."""

    def __init__(self, message: str, *, code: str = "invalid_input", details: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.details = details or {}

    def to_json(self) -> dict[str, Any]:
        return {"code": self.code, "message": self.message, **self.details}
