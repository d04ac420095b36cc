"""A conversation with the sentence path of a simulated home."""

import json

from daemon.agent.sentences import Sentences


class Talk:
    def __init__(self, home, **options):
        self.home, self.context = home, None
        core = home.core
        self.sentences = Sentences(
            core.kernel, core.clock, home.zone, charging=core.charging, currency="EUR", **options
        )

    async def say(self, text, language=None):
        reply = await self.sentences.answer(text, self.context, language)
        self.context = reply and json.loads(json.dumps(reply.context))
        await self.home.advance()
        return reply

    async def acts(self, *texts, language=None):
        """What the last message changed, as `function name=value ...; ...`, with days of January 2027."""
        for text in texts:
            reply = await self.say(text, language)
        calls = reply.calls if reply else []
        return "; ".join(_written(call) for call in calls if self.home.core.kernel.find(call["function"]).acts)


def _written(call):
    arguments = (
        f"{name}={str(value).removeprefix('2027-01-').removesuffix('+01:00').removesuffix('.0')}"
        for name, value in call["arguments"].items()
    )
    return " ".join([call["function"].removeprefix("car_charger."), *arguments])
