"""The last member's word. Anything but a plain, whole "yes" is a "no"."""

import json
import re
from dataclasses import dataclass

from daemon.agent.models import Completion

FORM = 'Answer with this JSON object alone: {"approved": true or false, "reason": "one sentence"}'
LONGEST_REASON = 400
_FENCE = re.compile(r"\A```(?:json)?|```\Z")
_REFUSAL = re.compile(r"(not|n't|cannot|never)\s+(yet\s+|be\s+)?approv|(un|dis)approv|\breject", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Verdict:
    approved: bool
    reason: str


def read_verdict(answer: Completion) -> Verdict:
    """The whole answer must be the object, since a remark around it could take it back."""
    try:
        pairs = json.loads(_FENCE.sub("", answer.text.strip()), object_pairs_hook=tuple)
    except ValueError, RecursionError:
        pairs = None
    if not isinstance(pairs, tuple) or answer.truncated:
        return Verdict(False, "The verdict was not in the form that was asked for.")
    reason = dict(pairs).get("reason")
    reason = reason.encode(errors="replace").decode() if isinstance(reason, str) else "No reason was given."
    votes = [value for key, value in pairs if key == "approved"]
    approved = len(votes) == 1 and votes[0] is True and not _REFUSAL.search(reason)
    return Verdict(approved, reason.strip()[:LONGEST_REASON])
