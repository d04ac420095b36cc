"""MQTT's rules for topics and filters."""

from itertools import zip_longest

MAX_TOPIC_CHARS = 1024


def has_wildcard(topic_filter: str) -> bool:
    return "+" in topic_filter or "#" in topic_filter


def is_filter(text: str) -> bool:
    *levels, last = text.split("/")
    if not (0 < len(text) <= MAX_TOPIC_CHARS and text.isprintable()) or "#" in levels:
        return False
    return all(len(level) == 1 or not has_wildcard(level) for level in (*levels, last))


def is_plain_topic(text: str) -> bool:
    return is_filter(text) and not has_wildcard(text)


def overlap(first: str, second: str) -> bool:
    """Whether some topic matches both filters. With a topic as one of them, whether the other matches it."""
    if first.startswith("$") != second.startswith("$"):
        return False
    for one, other in zip_longest(first.split("/"), second.split("/")):
        if one == "#" or other == "#":
            return True
        if one is None or other is None or (one != other and one != "+" and other != "+"):
            return False
    return True


def merge(first: str, second: str) -> str:
    """The narrowest filter that matches whatever either of two overlapping ones does."""
    levels: list[str] = []
    for one, other in zip_longest(first.split("/"), second.split("/")):
        if "#" in (one, other):
            return "/".join([*levels, "#"])
        levels.append(one if one == other else "+")
    return "/".join(levels)


class DisjointFilters:
    """What to ask of a broker. Some send one copy for each matching filter, so no two of these overlap."""

    def __init__(self) -> None:
        self._exact: set[str] = set()
        self._wild: set[str] = set()

    def all(self) -> list[str]:
        return sorted(self._exact | self._wild)

    def overlapping(self, topic_filter: str) -> set[str]:
        candidates = self._exact if has_wildcard(topic_filter) else self._exact & {topic_filter}
        return {other for other in (*candidates, *self._wild) if overlap(topic_filter, other)}

    def add(self, topic_filter: str) -> tuple[str, set[str]]:
        """Give the filter that now covers `topic_filter`, and those that it replaces."""
        replaced: set[str] = set()
        while clashes := self.overlapping(topic_filter):
            for other in clashes:
                self.discard(other)
                topic_filter = merge(topic_filter, other)
            replaced |= clashes
        (self._wild if has_wildcard(topic_filter) else self._exact).add(topic_filter)
        return topic_filter, replaced - {topic_filter}

    def discard(self, topic_filter: str) -> None:
        self._exact.discard(topic_filter)
        self._wild.discard(topic_filter)
