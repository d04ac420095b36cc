import json
import logging

import pytest

from daemon.agent.chat import MadeCall
from daemon.domain.errors import NightwattError
from daemon.kernel.calls import Caller
from daemon.kernel.functions import function
from tests.support.homes import CARPORT, VAN
from tests.support.model_server import call

UNUSUAL = "Work your magic"  # no everyday sentence, so it goes to the model


def state_in(request):
    return json.loads(request["messages"][-3]["content"].removeprefix("State: "))


def tools_in(request):
    return {tool["function"]["name"]: tool["function"] for tool in request["tools"]}


async def ask_from_outside(home, name, **arguments):
    with pytest.raises(NightwattError, match="approval"):
        await home.call(name, caller=Caller("mcp", trusted=False), **arguments)


async def test_an_everyday_sentence_and_its_follow_up_need_no_model(home, say, model):
    first = await say("80% by 7 tomorrow", None, model_only=False)
    await say("make it 90", first.conversation_id, model_only=False)

    assert [made["function"] for made in first.to_json()["calls"]] == ["car_charger.set_goal"]
    assert [goal.percent for goal in home.core.charging.goals()] == [90]
    assert model.requests == []


async def test_without_a_model_the_unknown_gets_a_hint(open_home):
    chat = (await open_home(llm=None)).service.chat
    assert "did not understand" in (await chat.answer(UNUSUAL)).reply
    assert "nicht verstanden" in (await chat.answer(UNUSUAL, language="de-AT")).reply
    with pytest.raises(NightwattError, match="needs a language model"):
        await chat.instruct("Do something.")


async def test_the_prompt_carries_persona_state_and_facts_and_nothing_private(open_home, model):
    home = await open_home('[agent]\npersona = "Talk like a pirate."', llm='api_key = "sk-secret"')
    await home.call("set_goal", percent=80, by="07:00")
    await home.call("memory.remember", text="the office is 45 km away")

    assert (await home.service.chat.answer("Ahoy, how fares she?", model_only=True)).reply == "Hello."

    [request] = model.requests
    state = state_in(request)
    assert "Talk like a pirate." in request["messages"][0]["content"]
    assert (state["now"], state["off_peak_now"]) == ("Tuesday 2027-01-12T18:00", False)
    assert state["off_peak"] == "2027-01-12T21:00/2027-01-13T07:00"
    assert (state["chargers"]["garage"]["battery_percent"], state["chargers"]["garage"]["charging"]) == (45, False)
    assert "80 %" in state["goals"]["1"]
    assert state["facts"] == {"1": "the office is 45 km away"}
    assert "car_charger-release" not in tools_in(request)
    assert not any(private in json.dumps(request) for private in ("sk-secret", "go-eCharger", "teslamate"))


async def test_a_charger_or_car_is_asked_for_only_where_there_are_several(open_home, model):
    for more in ("", CARPORT + VAN):
        await (await open_home(more)).service.chat.answer(UNUSUAL, model_only=True)
    one, several = (tools_in(request)["car_charger-stop"]["parameters"]["properties"] for request in model.requests)
    assert several.keys() - one.keys() == {"charger", "car"}


async def test_an_action_takes_one_request_and_is_told_by_code(open_home, model):
    home = await open_home()
    model.script(["Full steam!", call("car_charger.start", only_if_off_peak=True, percent=None)])

    reply = await home.service.chat.answer(UNUSUAL)

    assert reply.calls == (MadeCall("car_charger.start", {"only_if_off_peak": True}),)
    assert reply.reply == (await home.call("start", only_if_off_peak=True))["message"]
    assert len(model.requests) == 1


async def test_a_look_up_goes_back_to_the_model_and_its_answer_streams(say, model):
    model.script([call("time.now"), call("math.calculate", expression="6 * 7")], "It is six. The answer is 42.")
    pieces = []

    reply = await say("What is the meaning of it all?", on_text=pieces.append)

    assert pieces == ["It is six.", " The answer is 42."]
    assert reply.reply == "".join(pieces)
    assert "42" in model.requests[1]["messages"][-1]["content"]


async def test_a_model_may_mend_its_call_or_ask_for_what_is_missing(say, model):
    model.script(call("memory.remember", fact="tea"), call("memory.remember", text="tea"))
    assert (await say(UNUSUAL)).reply == 'I will remember "tea".'
    model.script(call("car_charger.set_goal"), "Nearly there. To what level?")
    reply = await say(UNUSUAL)
    assert reply.reply.startswith("That did not work")
    assert reply.reply.endswith(". To what level?")


async def test_a_fragment_answers_the_models_question_but_stop_is_still_an_order(home, say, model):
    model.script("How full is the other car?")
    await say(UNUSUAL)
    await say("90%", model_only=False)
    await say("stop charging", model_only=False)

    assert model.requests[-1]["messages"][-1]["content"] == "90%"
    assert home.core.charging.goals() == ()
    assert home.status().order.kind == "stop"


async def test_yes_runs_the_exact_call_once_and_no_model_sees_it(home, say, model):
    model.script(call("car_charger.start", percent=60), "Pardon me.")
    assert (await say(UNUSUAL)).reply.endswith("Shall I go ahead?")

    reply = await say("Yes please")

    assert reply.calls == (MadeCall("car_charger.start", {"percent": 60}),)
    assert home.charger.power_kw > 10
    assert len(model.requests) == 1
    assert (await say("yes")).calls == ()


async def test_no_withdraws_and_a_late_yes_does_nothing(home, say, model):
    model.script(call("car_charger.start"), call("car_charger.start"), "Pardon me.")
    await say(UNUSUAL, language="de")
    assert (await say("nein")).reply == "In Ordnung, ich lasse es."
    assert home.core.kernel.approvals.pending == []

    await say(UNUSUAL)
    await home.advance(minutes=31)
    await say("ja")
    assert home.status().order is None


async def test_a_revised_proposal_replaces_the_first(home, say, model):
    model.script(call("car_charger.start", percent=60), call("car_charger.start", percent=70))
    await say(UNUSUAL)
    await say("A little more magic")
    assert [each.call.arguments for each in home.core.kernel.approvals.pending] == [{"percent": 70}]


async def test_a_voice_users_yes_in_a_new_conversation_answers_the_last_question(home, say, model):
    await ask_from_outside(home, "set_mode", mode="solar")
    await say("charger yes", None)
    assert home.status().mode == "solar"

    await ask_from_outside(home, "set_mode", mode="off")
    model.script(call("car_charger.start"))
    await say(UNUSUAL, None)
    await say("charger yes", None)
    assert (home.status().mode, home.status().order.kind) == ("solar", "start")


async def test_a_voice_users_yes_also_answers_a_question_that_was_just_asked_back(home, say, model):
    model.script("Shall I look it up?", "Hello.")
    await say(UNUSUAL, None)
    await say("yes", None)
    assert "Shall I look it up?" in json.dumps(model.requests[-1])

    model.script("Shall I look it up?", "Hello.")
    await say(UNUSUAL, None)
    await home.advance(minutes=3)
    await say("yes", None)
    assert "Shall I look it up?" not in json.dumps(model.requests[-1])


@pytest.mark.parametrize("doubt", ["another request", "talk in between", "an open question"])
async def test_a_yes_in_doubt_has_the_request_read_back_first(home, say, model, doubt):
    if doubt == "another request":
        await ask_from_outside(home, "start")
    if doubt == "an open question":
        model.script("Do you like your car?")
        await say(UNUSUAL, None)
    await ask_from_outside(home, "set_mode", mode="solar")
    if doubt == "talk in between":
        await say(UNUSUAL, None)

    reply = await say("charger yes", None)
    assert (reply.calls, reply.approval.call.function) == ((), "car_charger.set_mode")

    await say("charger yes", None)
    assert (home.status().mode, home.status().order) == ("solar", None)


async def test_a_conversation_survives_a_restart_and_is_trimmed_by_whole_turns(open_home, model, tmp_path):
    home = await open_home(folder=tmp_path)
    model.script(lambda body: "Fine." if body["messages"][-1]["role"] == "tool" else call("car_charger.status"))
    for number in range(14):
        await home.service.chat.answer(f"Riddle {number}", "ours", model_only=True)
    await home.stop()
    await home.start()

    await home.service.chat.answer("Last riddle", "ours", model_only=True)
    await home.service.chat.answer("First riddle", "theirs", model_only=True)

    history = model.requests[-4]["messages"][1:-3]
    assert history[0]["role"] == "user"
    assert "Riddle 13" in json.dumps(history)
    assert "Riddle 0" not in json.dumps(history)
    assert len(json.dumps(history, separators=(",", ":"))) <= 8000
    made = [each["id"] for message in history for each in message.get("tool_calls", ())]
    assert made == [message["tool_call_id"] for message in history if message["role"] == "tool"] != []
    assert "Riddle" not in json.dumps(model.requests[-1])


async def test_only_the_latest_conversations_are_stored(home):
    for number in range(203):
        await home.service.chat.answer("what time is it", str(number))
    await home.core.database.flush()
    stored = await home.core.database.read("SELECT id FROM conversations")
    assert {int(name) for (name,) in stored} == set(range(3, 203))


async def test_bad_input_is_refused_with_its_cause(say, model):
    for text, conversation, cause in [
        (" \n", "ours", "empty"),
        ("x" * 2001, "ours", "2000 characters"),
        ("\ud800", "ours", "Unicode"),
        ("hello", "x" * 129, "conversation_id"),
        ("hello", "a\nb", "conversation_id"),
    ]:
        with pytest.raises(NightwattError, match=cause):
            await say(text, conversation)
    assert model.requests == []


async def test_many_functions_keep_the_prompt_small_and_can_still_be_found(home, say, model):
    class Service:
        @function
        async def look(self, place: str) -> str:
            """Looks at a place, in a way that takes a great many words to describe, so that it fills the prompt."""
            return place

    for name in [*(f"service{number}" for number in range(150)), "weather", "tides"]:
        home.core.kernel.add_plugin(name, Service())
    model.script(call("find_functions", query="tides"), "Fine.")

    await say("What about the weather?")

    first, second = map(tools_in, model.requests)
    assert {"weather-look", "car_charger-stop"} <= first.keys()
    assert ("tides-look" in first, "tides-look" in second) == (False, True)
    assert len(json.dumps(first)) < 22_000


async def test_the_trace_is_opt_in(open_home, model, caplog):
    caplog.set_level(logging.INFO, "daemon.agent.chat.trace")
    for traced in ("false", "true"):
        model.script(call("time.now"), "Fine.")
        await (await open_home(f"[agent]\ntrace = {traced}")).service.chat.answer(UNUSUAL, model_only=True)
    kinds = [record.args[0] for record in caplog.records if record.name.endswith("trace")]
    assert kinds == ["prompt", "answer", "call", "prompt", "answer"]
