"""Wires up the models, the memory and the chat."""

from contextlib import AsyncExitStack

from daemon.agent.chat import Chat
from daemon.agent.chat.briefing import Briefing
from daemon.agent.chat.conversations import Conversations
from daemon.agent.chat.manual import find_manual
from daemon.agent.chat.memory import Memory
from daemon.agent.chat.trace import trace_call, trace_prompt
from daemon.agent.models import Models
from daemon.agent.sentences import Sentences
from daemon.interfaces.core import Core


async def start_chat(core: Core, stack: AsyncExitStack) -> tuple[Models, Chat]:
    agent, home, kernel = core.config.agent, core.config.home, core.kernel
    models = Models(core.config.llm, core.clock, home.timezone, core.database)
    stack.push_async_callback(models.close)
    memory = Memory(core.database, home.timezone, find_manual())
    kernel.add_plugin("memory", memory)
    if models.configured:
        kernel.add_plugin("models", models.usage)
    if agent.trace:
        models.add_filter(trace_prompt)
        kernel.add_filter(trace_call)
    sentences = Sentences(
        kernel,
        core.clock,
        home.timezone,
        charging=core.charging,
        language=agent.language,
        distance_unit=agent.distance_unit,
        currency=home.currency,
        departure=home.departure,
    )
    briefing = Briefing(agent, core.clock, home.timezone, home.currency, core.tariff, core.charging, memory)
    return models, Chat(kernel, models, sentences, briefing, Conversations(core.database, core.clock))
