import pytest

from daemon.agent.chat.claims import Gate, claims_action

CLAIMS = [
    "I've started charging your car.",
    "I\u2019ve gone ahead and set the goal to 80%.",
    "Sure, I will stop the charger.",
    "I'm starting the charge.",
    "Charging has been stopped.",
    "Charging has started!",
    "Charging started.",
    "Done!",
    "OK, charging stopped successfully.",
    "**Goal set.**",
    "Goal set to 80% by 07:00.",
    "Your email was sent.",
    "The email is on its way.",
    "Your car is now charging.",
    "The car is charging.",
    "The mode is now set to solar.",
    "The charger is now on.",
    "All set!",
    "Starting the charge now.",
    "Charging will begin immediately.",
    "I've stopped it, anything else?",
    "No problem, I have started it.",
    '<tool_call>[{"name": "car_charger-start"}]',
    "Ich habe das Laden gestartet.",
    "Das Ziel wurde auf 80 % gesetzt.",
    "Laden gestoppt.",
    "Erledigt!",
    "Ich starte das Laden.",
    "Das Auto lädt jetzt.",
]
HARMLESS = [
    "The battery is at 45%.",
    "It is now off-peak.",
    "The car is not charging, because it is peak time.",
    "Charging starts at 21:00.",
    "Charging will start at 21:00.",
    "Your goal is set for 07:00.",
    "No goal is set.",
    "Nothing has been changed.",
    "Charging has not started.",
    "Charging started at 21:00 yesterday because power was cheap.",
    "Shall I set a goal of 80%?",
    "I can start charging if you like.",
    "While the car is charging, it draws 11 kW.",
    "To use solar power, set the mode to solar.",
    "Das Auto lädt gerade nicht.",
    "Ich habe das Laden nicht gestartet.",
    "Soll ich das Laden starten?",
]


@pytest.mark.parametrize("sentence", CLAIMS)
def test_a_claim_is_recognised(sentence):
    assert claims_action(sentence, charging=False)


@pytest.mark.parametrize("sentence", HARMLESS)
def test_an_answer_is_not_a_claim(sentence):
    assert not claims_action(sentence, charging=False)


def test_charging_may_be_said_of_a_car_that_is():
    assert not claims_action("The car is charging.", charging=True)


def test_the_gate_keeps_the_layout_and_shuts_at_the_first_claim():
    said = []
    gate = Gate(lambda sentence, gap: said.append(gap + sentence), charging=False)
    for letter in "It costs 0.30 EUR.\n\n- Cheap at 21:00\nI have started it. Enjoy!":
        gate.feed(letter)
    gate.flush()
    assert "".join(said).strip() == "It costs 0.30 EUR.\n\n- Cheap at 21:00"
    assert gate.shut


@pytest.mark.parametrize("filler", ["\n", ", ", "ich habe ", "word "])
def test_a_runaway_answer_is_cut_short(filler):
    said = []
    gate = Gate(lambda sentence, gap: said.append(sentence), charging=False)
    gate.feed("Well" + filler * 100_000)
    gate.flush()
    assert 0 < len("".join(said)) <= 6000
