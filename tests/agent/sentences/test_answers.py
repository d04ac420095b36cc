import pytest

from daemon.agent.sentences.answers import yes_or_no


@pytest.mark.parametrize("text", ["yes", "Yes, please!", "charger, go ahead", "OK do it", "Ja, bitte.", "na klar"])
def test_yes(text):
    assert yes_or_no(text) is True


@pytest.mark.parametrize("text", ["no", "No thanks.", "don\u2019t", "never mind", "Nein, danke", "bitte nicht"])
def test_no(text):
    assert yes_or_no(text) is False


@pytest.mark.parametrize(
    "text", ["", "please", "yes?", "yes, but later", "yes no", "not ok", "no, make it 90", "yesterday", "yes " * 40]
)
def test_anything_more_is_neither(text):
    assert yes_or_no(text) is None
