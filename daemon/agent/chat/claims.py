"""Keeps a model from telling the user about actions. Only code does that, from what the calls returned."""

import re
from collections.abc import Callable

LONGEST_ANSWER = 6000
_DONE = (
    "started|stopped|paused|resumed|set|scheduled|changed|switched|turned|enabled|disabled|activated|deactivated|sent|"
    "e-?mailed|saved|stored|deleted|removed|cleared|cancell?ed|skipped|suspended|created|added|updated|raised|lowered|"
    "increased|reduced|approved|confirmed|booked|initiated|begun|began|halted|remembered|noted|forgotten|recorded|"
    "applied|arranged|configured|adjusted|kicked|taken care|done"
)
_DOING = (
    "starting|stopping|pausing|resuming|setting|scheduling|changing|switching|turning|enabling|disabling|sending|"
    "saving|deleting|removing|clearing|cancell?ing|skipping|creating|adding|updating|initiating|beginning"
)
_DO = (
    "start|stop|pause|resume|set|schedule|change|switch|turn|enable|disable|send|save|delete|remove|clear|cancel|skip|"
    "create|add|update|begin|charge|remember|forget|make sure|take care"
)
_ERLEDIGT = (
    "gestartet|gestoppt|beendet|pausiert|fortgesetzt|gesetzt|geplant|geändert|(?:ein|um|ab)gestellt|aktiviert|"
    "deaktiviert|(?:ein|aus|um)geschaltet|gesendet|verschickt|gespeichert|gelöscht|entfernt|übersprungen|angelegt|"
    "erstellt|genehmigt|gemerkt|notiert|erledigt"
)
_FILLER = r"(?:(?:now|just|already|also|successfully|gone ahead and|go ahead and|went ahead and) )*"
_OPENING = r"(?:^|[,;:] )\W{0,8}"
_CLAIM = "|".join(
    (
        rf"\b(?:i|we)(?:'ve| have)? {_FILLER}(?:{_DONE})\b",
        rf"\b(?:i|we)(?:'m|'re| am| are) {_FILLER}(?:{_DOING}|charging|going to (?:{_DO}))\b",
        rf"\b(?:(?:i|we)(?:'ll| will)|let me) {_FILLER}(?:{_DO})\b",
        rf"(?:\bhas|\bhave|'s) {_FILLER}(?:been {_FILLER})?(?:{_DONE})\b",
        rf"\b(?:is|are) (?:now|being) (?:{_DONE}|{_DOING}|on|off)\b(?!-|.peak)",
        rf"\b(?:is|are|was|were) (?:(?:all|successfully) (?:{_DONE})|started|sent|done|approved|on its way|underway)\b",
        rf"\bwill (?:now (?:{_DO})|(?:{_DO})(?: charging)? (?:now|immediately|right away))\b",
        rf"{_OPENING}(?:\w+ ){{0,2}}?(?<!is )(?<!not )(?<!n't )(?:{_DONE})(?: \w+)?(?: now)?\W*$",
        rf"{_OPENING}(?:(?:goal|target|mode|limit) )?(?:set|changed|switched) (?:to|for) \w+\W(?!.{{0,80}} to )",
        rf"{_OPENING}(?:all set|consider it done|(?:{_DOING}) (?:it|the|your|to|charging|now)\b[^,]{{0,80}}\bnow\W*$)",
        rf"^\W*(?:{_DOING}) (?:charging|the charg\w+)\W*$",
        rf"\b(?:ich habe?|habe? ich|wurden?|ist (?:jetzt|nun))\b(?:(?!\bnicht|\bkein).){{0,120}}\b(?:{_ERLEDIGT})\b",
        rf"{_OPENING}(?:\w+ ){{0,3}}?(?<!nicht )(?:{_ERLEDIGT})\W*$",
        r"\bich (?:werde|starte|stoppe|beende|setze|stelle|sende|schicke|lösche|lade|merke)\b(?! nicht)",
        r'</?tool_call|"arguments"\s*:',  # a call that was written out, and so was never made
    )
)
_SAYS_CHARGING = (
    r"(?:\bis|'s) (?:now |currently |already )?(?:charging|being charged)\b|\bcharging is (?:now )?(?:on|active|in pro)"
    r"|\blädt (?:jetzt|gerade|nun|bereits)\b(?! nicht)|\bwird (?:jetzt |gerade |nun )geladen"
)
_SUPPOSING = r"\b(?:if|when|while|whether|once|wenn|ob|sobald|während)\b"
_ASKS_ONLY = (
    r"\W*(?:charger\W+)?(?:wh(?:at|en|y|ere|o|ich)|how|is|are|was|were|does|did|do [iy]|has|have [iy]|should|tell me|"
    r"explain|wie|wann|warum|wieso|welche|wo|ist|hat|hast|soll)"
)
_ORDER = (
    rf"\b(?:{_DO}|top|fill|juice|boost|make|put|give|need|want|e?mail|lade?n?|starten?|stoppe?n?|setze?|stelle?|"
    r"schicke?|sende|lösche?|merke?|vergiss|brauche|mache?)\b|\d\s*(?:%|kwh)"
)
_SENTENCE_END = r"(?<=\S)(?:(?<=[.!?])|(?=[^\S\n]*+\n))\s++(?=\S)"
_CLAUSE_END = r"[,;:](?= )|[\u2013\u2014]| -(?= )"
_SEVERAL = r"\b(?:and|then|also|plus|und|dann|außerdem)\b|[.;?!]\s+\w"


def claims_action(sentence: str, *, charging: bool) -> bool:
    plain = " ".join(sentence.lower().replace("\u2019", "'").replace("*", "").split())
    if plain.endswith("?"):  # "Shall I set it?" claims nothing, but "I've set it, anything else?" does
        plain = ",".join(re.split(_CLAUSE_END, plain)[:-1])
    if re.search(_CLAIM, plain) and not re.match(r"\W*(?:nothing|no |nichts)[^,;:]*$", plain):
        return True
    return not charging and bool(re.search(_SAYS_CHARGING, plain)) and not re.search(_SUPPOSING, plain)


def asks_for_action(text: str) -> bool:
    return bool(re.search(_ORDER, text, re.IGNORECASE)) and not re.match(_ASKS_ONLY, text, re.IGNORECASE)


def count_clauses(text: str) -> int:
    return 1 + len(re.findall(_SEVERAL, text, re.IGNORECASE))


class Gate:
    """Lets a model's text through sentence by sentence, and shuts at the first claim."""

    def __init__(self, say: Callable[[str, str], object], *, charging: bool) -> None:
        self._say = say
        self._charging = charging
        self._buffer = ""
        self._gap = " "
        self._room = LONGEST_ANSWER
        self.shut = False

    def feed(self, piece: str) -> None:
        piece = piece[: self._room]
        self._room -= len(piece)
        self._buffer += piece
        while piece.strip() and (end := re.search(_SENTENCE_END, self._buffer)):
            sentence, self._buffer = self._buffer[: end.start()], self._buffer[end.end() :]
            self._pass(sentence)
            self._gap = end[0]

    def flush(self) -> None:
        self._pass(self._buffer)
        self._buffer = ""

    def _pass(self, sentence: str) -> None:
        self.shut = self.shut or claims_action(sentence, charging=self._charging)
        if not self.shut:
            self._say(sentence, self._gap)
