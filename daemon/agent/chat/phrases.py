"""What code itself says in a conversation."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Phrases:
    done: str
    unchanged: str
    failed: str
    declined: str
    needs_approval: str
    go_ahead: str
    still_waiting: str
    expired: str
    not_understood: str
    carries_on: str
    went_round: str
    too_slow: str
    busy: str
    overtaken: str
    invented: str


ENGLISH = Phrases(
    done="Done: {function}.",
    unchanged="Nothing has been changed.",
    failed="That did not work: {reason}",
    declined="All right, I will not do that.",
    needs_approval="This needs your approval:",
    go_ahead="Shall I go ahead?",
    still_waiting="This is waiting for your approval:",
    expired="That request has expired or has been answered already.",
    not_understood='I did not understand that. Try "80% by 7 tomorrow", "stop charging" or "what is the plan".',
    carries_on="Charging carries on as planned, and everyday sentences still work.",
    went_round="The model did not finish within its limit of {rounds} rounds.",
    too_slow="The model did not finish within {seconds:g} seconds.",
    busy="The model is busy with other messages; try again in a moment.",
    overtaken="I dropped the rest of this request, because you have given a newer order since.",
    invented="The model asked for a function that does not exist.",
)
GERMAN = Phrases(
    done="Erledigt: {function}.",
    unchanged="Es wurde nichts geändert.",
    failed="Das hat nicht geklappt: {reason}",
    declined="In Ordnung, ich lasse es.",
    needs_approval="Dafür brauche ich deine Zustimmung:",
    go_ahead="Soll ich das tun?",
    still_waiting="Das wartet auf deine Zustimmung:",
    expired="Diese Anfrage ist abgelaufen oder schon beantwortet.",
    not_understood='Das habe ich nicht verstanden. Versuche "80 % bis morgen 7 Uhr" oder "Laden stoppen".',
    carries_on="Das Laden geht wie geplant weiter, und alltägliche Sätze verstehe ich weiterhin.",
    went_round="Das Modell ist in {rounds} Runden nicht fertig geworden.",
    too_slow="Das Modell ist in {seconds:g} Sekunden nicht fertig geworden.",
    busy="Das Modell ist mit anderen Nachrichten beschäftigt; versuche es gleich noch einmal.",
    overtaken="Den Rest dieser Anfrage habe ich verworfen, weil du inzwischen etwas Neueres angeordnet hast.",
    invented="Das Modell wollte eine Funktion aufrufen, die es nicht gibt.",
)


def phrases_for(language: str) -> Phrases:
    return GERMAN if language == "de" else ENGLISH
