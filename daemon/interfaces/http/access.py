"""Whether a request carries a token."""

import base64
import hmac

from aiohttp import web


def presents(request: web.BaseRequest, token: str) -> bool:
    """As a bearer token, or as the password of Basic authentication under any user name."""
    scheme, _, credentials = request.headers.get("Authorization", "").partition(" ")
    given = credentials.strip().encode(errors="surrogateescape")
    if scheme.lower() == "basic":
        try:
            given = base64.b64decode(given, validate=True).partition(b":")[2]
        except ValueError:
            return False
    elif scheme.lower() != "bearer":
        return False
    return bool(given) and hmac.compare_digest(given, token.encode())
