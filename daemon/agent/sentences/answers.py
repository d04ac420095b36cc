"""A plain yes or no, in English or German. Anything more ("yes, but later") is neither."""

import re

_YES = (
    "yes|yeah|yea|yep|yup|y|aye|sure|sure thing|ok|okay|alright|all right|fine|of course|absolutely|definitely"
    "|certainly|correct|exactly|thats right|thats fine|sounds good|looks good|go ahead|go on|go for it|do it|do that"
    "|do so|please do|send it|approved?|i approve|approve it|confirm(?:ed)?|i confirm|agreed|i agree|proceed"
    "|ja|jawohl|jo|jep|jup|klar|na klar|gerne?|sicher|natürlich|genau|richtig|einverstanden|in ordnung|passt"
    "|mach (?:das|es)|machs|tu (?:das|es)|bestätig(?:e|en|t)|genehmigt|abschicken|schick (?:sie|es) ab"
)
_NO = (
    "no|nope|nah|n|no way|not now|not yet|better not|rather not|id rather not|dont|do not|(?:dont|do not) (?:do|send) "
    "(?:it|that)|cancel|cancel (?:it|that)|never ?mind|forget it|leave it|deny|denied|reject(?:ed)?|decline"
    "|nein|nee?|nö|lieber nicht|bitte nicht|doch nicht|jetzt nicht|noch nicht|auf keinen fall|abbrechen|ablehnen"
    "|lass (?:es|das|mal)|vergiss es"
)
_COURTESY = "charger|wallbox|nightwatt|hey|please|thanks|thank you|then|oh|well|bitte|danke|dann"
_LONGEST = 60


def _only(answers: str, words: str) -> bool:
    return bool(re.fullmatch(f"(?:(?:{_COURTESY}) )*(?:{answers}) (?:(?:{answers}|{_COURTESY}) )*", words))


def yes_or_no(text: str) -> bool | None:
    if len(text) > _LONGEST:
        return None
    plain = re.sub("['\u2019]", "", text.lower())
    words = " ".join(re.split(r"[\s,.!]+", plain)).strip() + " "
    if _only(_NO, words):
        return False
    return True if _only(_YES, words) else None
