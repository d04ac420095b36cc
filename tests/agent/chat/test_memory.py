import json

import pytest

from daemon.domain.errors import NightwattError


async def test_facts_are_kept_once_listed_and_deleted(open_home, tmp_path):
    home = await open_home(folder=tmp_path)
    await home.call("memory.remember", text="The office is 45 km away.")
    await home.call("memory.remember", text="Robert'); DROP TABLE facts; --")
    assert not (await home.call("memory.remember", text="the office  is 45 km away"))["changed"]
    await home.stop()
    await home.start()

    await home.call("memory.forget", id=2)

    assert (await home.call("memory.facts"))["facts"] == [{"id": 1, "text": "The office is 45 km away"}]
    with pytest.raises(NightwattError, match="No fact has that id"):
        await home.call("memory.forget", id=2)


async def test_a_full_memory_refuses_and_the_prompt_gets_the_facts_that_matter(home, say, model):
    await home.call("memory.remember", text="the office is 45 km away")
    for number in range(199):
        await home.call("memory.remember", text=f"trivia {number}")
    with pytest.raises(NightwattError, match="200 facts"):
        await home.call("memory.remember", text="one more")

    await say("Could we reach both offices?")

    prompt = json.dumps(model.requests[0])
    assert "the office is 45 km away" in prompt
    assert prompt.count("trivia") == 9


async def test_search_finds_the_manual_and_past_decisions(home):
    await home.call("stop")
    await home.advance(minutes=10)
    await home.core.database.flush()

    azure = await home.call("memory.search", query="How do I use an Azure deployment?")
    stopped = await home.call("memory.search", query='why "stopped" NEAR( * OR')

    assert any(each["source"] == "chat.md: Models" and "api_version" in each["text"] for each in azure["manual"])
    assert stopped["history"][0]["source"] == "Tuesday 2027-01-12 18:00, garage"
    assert await home.call("memory.search", query="?!") == {"manual": [], "history": [], "facts": []}
