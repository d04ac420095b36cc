"""Turns the templates that hassil has parsed into patterns."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any

from hassil import (
    Alternative,
    Expression,
    Group,
    IntentData,
    Intents,
    ListReference,
    RangeSlotList,
    RuleReference,
    TextChunk,
    TextSlotList,
    sample_expression,
)

from daemon.agent.sentences.matching import Anything, Chain, Choice, OneWord, Pattern, Run, Value
from daemon.agent.sentences.words import fold

_READ_KINDS = ("clock", "date", "ordinal", "car", "charger", "place")


class Templates:
    def __init__(self, intents: Intents) -> None:
        self._intents = intents
        self._named: dict[str, Pattern] = {"anything": Anything()}
        self._words: dict[frozenset[str], OneWord] = {}

    @property
    def vocabulary(self) -> frozenset[str]:
        return frozenset().union(*self._words)

    def of(self, intent: str, /, **slots: Any) -> Pattern:
        if intent not in self._named:
            blocks = self._intents.intents[intent].data
            self._named[intent] = Choice([pattern for block in blocks for pattern in self._block(block, slots)])
        return self._named[intent]

    def _block(self, block: IntentData, slots: Mapping[str, Any]) -> Iterator[Pattern]:
        for sentence in block.sentences:
            yield Chain([self._pattern(sentence.expression)], tuple({**slots, **block.slots}.items()))

    def _pattern(self, expression: Expression) -> Pattern:
        match expression:
            case RuleReference(rule_name=name):
                if (key := f"<{name}>") not in self._named:
                    self._named[key] = self._pattern(self._intents.expansion_rules[name].expression)
                return self._named[key]
            case ListReference():
                if (key := f"{expression.list_name}:{expression.slot_name}") not in self._named:
                    self._named[key] = self._list(expression)
                return self._named[key]
            case Alternative():
                return self._choice([self._pattern(item) for item in expression.items])
        parts = [self._word(pieces) for pieces in _words(expression)]
        return parts[0] if len(parts) == 1 else Chain(parts) if parts else self._one_of({""})

    def _choice(self, options: list[Pattern]) -> Pattern:
        singles = [option for option in options if isinstance(option, OneWord)]
        words = {word for single in singles for word in (*single.first, *([""] if single.optional else []))}
        merged = [option for option in options if option not in singles] + ([self._one_of(words)] if words else [])
        return merged[0] if len(merged) == 1 else Choice(merged)

    def _word(self, pieces: list[Expression]) -> Pattern:
        """Pieces with no space between them, as in `charge[s]`, spell one word."""
        if len(pieces) == 1 and not isinstance(pieces[0], TextChunk):
            return self._pattern(pieces[0])
        return self._one_of({fold("".join(spelling)) for spelling in product(*map(sample_expression, pieces))})

    def _one_of(self, words: set[str]) -> OneWord:
        key = frozenset(words)
        return self._words.setdefault(key, OneWord(key))

    def _list(self, reference: ListReference) -> Pattern:
        name, slot = reference.list_name, reference.slot_name
        if name in _READ_KINDS:
            return Value(name, slot)
        if inline := reference.get_inline_range():
            return Value("number", slot, inline[:2], whole=True)
        if name == "details":
            return Run(self.of("detail"))
        match self._intents.slot_lists.get(name):
            case RangeSlotList() as numbers:
                return Value("number", slot, (numbers.start, numbers.stop), whole=numbers.fraction_type is None)
            case TextSlotList(values=values):
                return Choice([Chain([self._pattern(each.text_in)], ((slot, each.value_out),)) for each in values])
        return self._named[name]


def _words(expression: Expression) -> list[list[Expression]]:
    words: list[list[Expression]] = [[]]
    for item in expression.items if isinstance(expression, Group) else [expression]:
        if not isinstance(item, TextChunk):
            words[-1].append(item)
            continue
        for index, piece in enumerate(item.text.split(" ")):
            if index:
                words.append([])
            if piece:
                words[-1].append(TextChunk(piece))
    return [word for word in words if word]
