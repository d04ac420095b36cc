"""Tokens by day, model and purpose."""

from dataclasses import dataclass
from datetime import date

from daemon.store.database import Database, Statement


@dataclass(frozen=True, slots=True)
class Use:
    day: date  # at home
    model: str
    purpose: str
    requests: int
    prompt_tokens: int
    completion_tokens: int

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens


def record_use(use: Use) -> Statement:
    sql = (
        "INSERT INTO model_usage VALUES (?, ?, ?, ?4, ?5, ?6) ON CONFLICT DO UPDATE SET requests = requests + ?4, "
        "prompt_tokens = prompt_tokens + ?5, completion_tokens = completion_tokens + ?6"
    )
    return sql, (use.day.isoformat(), use.model, use.purpose, use.requests, use.prompt_tokens, use.completion_tokens)


async def read_usage(database: Database, since: date) -> list[Use]:
    rows = await database.read("SELECT * FROM model_usage WHERE day >= ? ORDER BY 1, 2, 3", (since.isoformat(),))
    return [Use(date.fromisoformat(row[0]), *row[1:]) for row in rows]
