"""A sentence as plain words, with the numbers, times, dates and names that begin at each."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from unicode_rbnf import FormatPurpose, RbnfEngine

PAUSE, QUESTION_MARK = ",", "?"
_MOST_NUMBER_WORDS = 5
_FOLDED = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "\u2019": "'", "`": "'", "\u2212": "-", "\u2013": "-"})
_DROPPED = re.compile(r"(?<=[^\W\d])[-_]|(?<=\d)-(?=[^\W\d])|'|[\U0001f44b-\U0001f44d\U0001f60a\U0001f642\U0001f64f⚡]")
_PAUSES = re.compile(r"[;!\n\u2014]|(?<!\d)[.,:]|[.,:](?!\d)|\s-\s")
_WORD = re.compile(r"\d{4}-\d\d-\d\d|\d+(?:[.,:]\d+)*|[^\W\d]+|\S")
_NUMBER = re.compile(r"\d{1,4}(?:[.,]\d\d?)?|0[.,]\d{3,4}", re.ASCII)
_CLOCK = re.compile(r"([01]?\d|2[0-4])[:.]([0-5]\d)(?::00)?|([01]\d|2[0-3]|[4-9])([0-5][05])", re.ASCII)
_ONLY_A_DATE = re.compile(r"\d\d?\.(?:0[1-46-9]|1[12])")
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?\.\d\d?(?:\.\d{4})?", re.ASCII)


def fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().translate(_FOLDED)


@dataclass(slots=True)
class Word:
    text: str
    values: dict[str, tuple[Any, int]] = field(default_factory=dict)  # kind -> the value, and the word after it
    keys: set[str] = field(default_factory=set)  # the text and each {kind}: what a template can begin with here


class WordReader:
    def __init__(
        self, language: str, spellings: Mapping[str, str], skipped: Iterable[str], known: frozenset[str]
    ) -> None:
        self._known = known
        self._spellings = [(re.compile(rf"(?<![^\W\d])(?:{old})(?![^\W\d])"), new) for old, new in spellings.items()]
        self._skipped = frozenset(map(fold, skipped))
        engine = RbnfEngine.for_language(language)
        self._spoken = {
            "number": _spelled(engine, FormatPurpose.CARDINAL, range(1000)),
            "ordinal": _spelled(engine, FormatPurpose.ORDINAL, range(1, 32)),
        }

    def split(self, text: str) -> list[str]:
        text = fold(text)
        for old, new in self._spellings:
            text = old.sub(new, text)
        texts: list[str] = []
        for word in _WORD.findall(_PAUSES.sub(f" {PAUSE} ", _DROPPED.sub(" ", text))):
            if word not in self._skipped and (word != PAUSE or texts[-1:] not in ([], [PAUSE])):
                texts.append(word)
        return texts

    def read(self, texts: Sequence[str], names: Mapping[str, Iterable[str]]) -> list[Word]:
        """The last word is empty, and marks the end."""
        named = [(kind, name, self.split(name)) for kind in names for name in sorted(names[kind], key=len)]
        words = [Word(text) for text in [*texts, ""]]
        for at, word in enumerate(words[:-1]):
            word.values = dict(self._values(texts, at))
            for kind, name, parts in named:
                if parts and texts[at : at + len(parts)] == parts:
                    word.values[kind] = name, at + len(parts)
            word.keys = {word.text, "{anything}", *(f"{{{kind}}}" for kind in word.values)}
        return words

    def _values(self, texts: Sequence[str], at: int) -> Iterator[tuple[str, tuple[Any, int]]]:
        text = texts[at]
        if _NUMBER.fullmatch(text):
            number = float(text.replace(",", "."))
            yield "number", (int(number) if number.is_integer() else number, at + 1)
        if (clock := _CLOCK.fullmatch(text)) and not _ONLY_A_DATE.fullmatch(text):
            yield "clock", (":".join(filter(None, clock.groups())), at + 1)
        if _DATE.fullmatch(text):
            yield "date", (text, at + 1)
        if text.isalpha() and text not in self._known:
            yield "place", (True, at + 1)  # only ever asked for where a destination belongs
        for end in range(at + 1, min(at + _MOST_NUMBER_WORDS, len(texts)) + 1):
            joined = "".join(texts[at:end])
            yield from ((kind, (known[joined], end)) for kind, known in self._spoken.items() if joined in known)


def _spelled(engine: RbnfEngine, purpose: FormatPurpose, numbers: range) -> dict[str, int]:
    return {
        re.sub(r"\W", "", fold(spelling)): number
        for number in numbers
        for spelling in engine.format_number(number, purpose).text_by_ruleset.values()
    }
