"""The few facts about devices that must outlive the process, such as how a charger was set before we took over."""

import json
import logging
from dataclasses import dataclass
from pathlib import Path

log = logging.getLogger(__name__)

Note = float | str | None


class Notebook:
    """One small file, written only when a note changes. Without it, devices still work."""

    def __init__(self, folder: Path | None) -> None:
        self._path = folder and folder / "devices.json"
        self._notes: dict[str, Note] = {}
        try:
            if self._path and self._path.exists():
                self._notes = dict(json.loads(self._path.read_bytes()))
        except (OSError, ValueError, TypeError, RecursionError) as error:
            log.warning("Leaving %s alone, as it cannot be read: %s", self._path, error)
            self._path = None

    def get(self, key: str) -> Note:
        return self._notes.get(key)

    def put(self, key: str, note: Note) -> None:
        if note == self._notes.get(key):
            return
        self._notes[key] = note
        if self._path:
            draft = self._path.with_suffix(".new")
            try:
                draft.write_text(json.dumps({key: note for key, note in self._notes.items() if note is not None}))
                draft.replace(self._path)
            except OSError as error:
                log.warning("Cannot write %s: %s", self._path, error.strerror)


@dataclass(frozen=True, slots=True)
class Notes:
    """One device's page."""

    book: Notebook
    device: str

    def number(self, name: str) -> float | None:
        note = self.book.get(f"{self.device}.{name}")
        return note if isinstance(note, int | float) and abs(note) < 2**31 else None

    def text(self, name: str) -> str | None:
        note = self.book.get(f"{self.device}.{name}")
        return note if isinstance(note, str) else None

    def put(self, name: str, note: Note) -> None:
        self.book.put(f"{self.device}.{name}", note)
