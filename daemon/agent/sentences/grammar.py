"""A language's phrases, and the ways in which they cover a whole sentence."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml
from hassil import Intents, merge_dict

from daemon.agent.sentences.matching import Choice, Slots, Text
from daemon.agent.sentences.templates import Templates
from daemon.agent.sentences.wording import Wording
from daemon.agent.sentences.words import PAUSE, QUESTION_MARK, WordReader, fold

Reading = tuple[Slots, ...]  # phrase by phrase

DATA = Path(__file__).with_name("data")
MOST_WORDS = 60
_MOST_READINGS = 12
_MOST_EXTRA_PHRASES = 2


class Grammar:
    def __init__(self, language: str) -> None:
        data: dict[str, Any] = {"language": language}
        for path in [DATA / "numbers.yaml", *sorted((DATA / language).glob("*.yaml"))]:
            merge_dict(data, yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader)))
        intents = Intents.from_dict(data)
        templates = Templates(intents)
        self.wording = Wording(language, data["replies"])
        self._please: str = data["please"]
        self._guess, self._inversion = templates.of("guess"), templates.of("inversion")
        phrases = [name for name in intents.intents if name not in ("guess", "inversion")]
        details = [templates.of(name) for name in phrases if name.startswith("detail")]
        heads = [templates.of(name, intent=name) for name in phrases if not name.startswith("detail")]
        self._phrase = Choice([*details, *heads])
        self._reader = WordReader(language, data["spellings"], intents.skip_words, templates.vocabulary)

    def words(self, sentence: str, names: Mapping[str, Iterable[str]]) -> Text | None:
        texts = self._reader.split(sentence)
        return Text(self._reader.read(texts, names)) if 0 < len(texts) <= MOST_WORDS else None

    def says_please(self, sentence: str) -> bool:
        return self._please in fold(sentence)

    def has_question_order(self, text: Text) -> bool:
        """Speech-to-text often leaves out the question mark."""
        starts = [0, *(at + 1 for at, word in enumerate(text.words) if word.text in (PAUSE, QUESTION_MARK))]
        return any(self._inversion.match(text, at) for at in starts)

    def readings(self, text: Text) -> list[Reading]:
        """Each accounts for every word. Those of the fewest phrases come first."""
        last = len(text.words) - 1
        rests: dict[int, list[Reading]] = {last: [()]}

        def rest(at: int) -> list[Reading]:
            if at not in rests:
                phrases = dict.fromkeys(self._phrase.match(text, at))
                found = ((slots, *tail) for end, slots in phrases if end > at for tail in rest(end))
                rests[at] = sorted(dict.fromkeys(found), key=len)[:_MOST_READINGS]
            return rests[at]

        readings = rest(0)
        return [reading for reading in readings if len(reading) <= len(readings[0]) + _MOST_EXTRA_PHRASES]

    def guess(self, text: Text) -> Slots | None:
        """What a question is probably about, going by its keywords."""
        return next((slots for end, slots in self._guess.match(text, 0) if end == len(text.words) - 1), None)
