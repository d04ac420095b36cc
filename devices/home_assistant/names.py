"""Entity ids as people type them."""

import re
from collections.abc import Callable

_ENTITY_ID = re.compile(r"([a-z0-9_]+)\.[a-z0-9_]{1,255}")


def entity_in(*domains: str) -> Callable[[str], str]:
    """A validator for the id of an entity in one of these domains, or in any if none is named."""

    def validate(text: str) -> str:
        match = _ENTITY_ID.fullmatch(text.strip().lower())
        if match is None:
            raise ValueError(f"write the entity's id, such as {(*domains, 'sensor')[0]}.garage")
        if domains and match[1] not in domains:
            raise ValueError(f"it must be an entity of the kind {' or '.join(domains)}")
        return match[0]

    return validate
