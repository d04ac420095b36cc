"""Matches hassil's templates word by word.

hassil's own matcher tries every branch on the raw text and takes a template as a whole sentence. This one looks
only at the branches that can begin with the next word, and says where a match ends, so that phrases can be chained.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from daemon.agent.sentences.words import Word

Slots = tuple[tuple[str, Any], ...]
Match = tuple[int, Slots]  # the word after the match, and what it said
_MOST_RUNS = 200


@dataclass(slots=True)
class Text:
    words: list[Word]
    matched: dict[tuple[Pattern, int], list[Match]] = field(default_factory=dict)


class Pattern(ABC):
    __slots__ = ("first", "optional")

    def __init__(self, first: Iterable[str], *, optional: bool = False) -> None:
        self.first = frozenset(first)
        self.optional = optional

    @abstractmethod
    def match(self, text: Text, at: int) -> list[Match]: ...


class OneWord(Pattern):
    """Any of its words. The empty word makes it optional."""

    __slots__ = ()

    def __init__(self, words: frozenset[str]) -> None:
        super().__init__(words - {""}, optional="" in words)

    def match(self, text: Text, at: int) -> list[Match]:
        matches: list[Match] = [(at + 1, ())] if text.words[at].text in self.first else []
        return [*matches, (at, ())] if self.optional else matches


class Value(Pattern):
    __slots__ = ("_allowed", "_kind", "_slot", "_whole")

    def __init__(self, kind: str, slot: str, allowed: tuple[int, int] | None = None, *, whole: bool = False) -> None:
        super().__init__([f"{{{kind}}}"])
        self._kind, self._slot, self._allowed, self._whole = kind, slot, allowed, whole

    def match(self, text: Text, at: int) -> list[Match]:
        if (found := text.words[at].values.get(self._kind)) is None:
            return []
        value, end = found
        if self._allowed and not self._allowed[0] <= value <= self._allowed[1]:
            return []
        return [] if self._whole and not isinstance(value, int) else [(end, ((self._slot, value),))]


class Anything(Pattern):
    __slots__ = ()

    def __init__(self) -> None:
        super().__init__(["{anything}"], optional=True)

    def match(self, text: Text, at: int) -> list[Match]:
        return [(end, ()) for end in range(at, len(text.words))]


class Chain(Pattern):
    __slots__ = ("_parts", "_slots")

    def __init__(self, parts: Sequence[Pattern], slots: Slots = ()) -> None:
        required = next((index for index, part in enumerate(parts) if not part.optional), len(parts))
        super().__init__(_firsts(parts[: required + 1]), optional=required == len(parts))
        self._parts, self._slots = parts, slots

    def match(self, text: Text, at: int) -> list[Match]:
        matches, words = [(at, self._slots)], text.words
        for part in self._parts:
            matches = [
                (end, slots + more)
                for start, slots in matches
                if part.optional or not part.first.isdisjoint(words[start].keys)
                for end, more in part.match(text, start)
            ]
            if len(matches) > 1:
                matches = list(dict.fromkeys(matches))
            elif not matches:
                break
        return matches


class Choice(Pattern):
    __slots__ = ("_options",)

    def __init__(self, options: Sequence[Pattern]) -> None:
        super().__init__(_firsts(options), optional=any(option.optional for option in options))
        self._options = options

    def match(self, text: Text, at: int) -> list[Match]:
        if (known := text.matched.get((self, at))) is None:
            keys = text.words[at].keys
            fitting = (option for option in self._options if option.optional or not option.first.isdisjoint(keys))
            known = text.matched[self, at] = [match for option in fitting for match in option.match(text, at)]
        return known


class Run(Pattern):
    """A pattern any number of times."""

    __slots__ = ("_each",)

    def __init__(self, each: Pattern) -> None:
        super().__init__(each.first, optional=True)
        self._each = each

    def match(self, text: Text, at: int) -> list[Match]:
        if (runs := text.matched.get((self, at))) is None:
            longer = (
                (end, slots + more)
                for middle, slots in self._each.match(text, at)
                if middle > at
                for end, more in self.match(text, middle)
            )
            runs = text.matched[self, at] = [(at, ()), *dict.fromkeys(longer)][:_MOST_RUNS]
        return runs


def _firsts(patterns: Sequence[Pattern]) -> frozenset[str]:
    if len(patterns) == 1:
        return patterns[0].first
    return frozenset().union(*(pattern.first for pattern in patterns))
