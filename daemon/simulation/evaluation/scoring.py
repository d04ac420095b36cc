"""Says a request in one home, makes its reference calls in a twin, and compares the two."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from daemon.agent.chat import ChatReply, MadeCall
from daemon.agent.config import AgentConfig, LlmConfig
from daemon.simulation.evaluation.cases import Case, Step, full_name
from daemon.simulation.evaluation.stage import perform, staged, state_of

Verdict = Literal[
    "right",
    "missed",  # nothing happened, or the question went unanswered
    "held",  # it proposed a wrong action, and had to ask first
    "wrong",  # it changed something that it should not have
]


@dataclass(frozen=True, slots=True)
class Result:
    text: str
    everyday: bool
    verdict: Verdict
    reply: str
    calls: tuple[MadeCall, ...]
    by_model: bool
    problem: str | None


@dataclass(frozen=True, slots=True)
class Score:
    requests: int
    right: int
    everyday: int
    everyday_right: int
    missed: int
    held_for_approval: int
    wrong_actions: int
    by_model: int
    model_failures: int

    @classmethod
    def of(cls, results: Sequence[Result]) -> Score:
        verdicts = Counter(result.verdict for result in results)
        return cls(
            requests=len(results),
            right=verdicts["right"],
            everyday=sum(result.everyday for result in results),
            everyday_right=sum(result.everyday and result.verdict == "right" for result in results),
            missed=verdicts["missed"],
            held_for_approval=verdicts["held"],
            wrong_actions=verdicts["wrong"],
            by_model=sum(result.by_model for result in results),
            model_failures=sum(result.problem is not None for result in results),
        )


@dataclass(slots=True)
class Judge:
    llm: LlmConfig | None = None
    agent: AgentConfig | None = None
    model_only: bool = False  # the last message goes straight to the model, past the sentences
    _twins: dict[str, object] = field(default_factory=dict)

    async def judge(self, case: Case) -> Result:
        wanted = [await self._state_after(case, steps) for steps in (case.expect, *case.also)]
        async with staged(case, self.llm, self.agent) as home:
            chat, conversation = home.service.chat, "evaluation"
            for earlier in case.before:
                if (await chat.answer(earlier, conversation, case.language)).approvals:
                    await chat.answer("yes", conversation)
            before, tokens = await state_of(home), (await home.service.models.usage.usage()).tokens
            reply = await chat.answer(case.text, conversation, case.language, model_only=self.model_only)
            unasked = after = await state_of(home)
            by_model = bool(reply.problem) or (await home.service.models.usage.usage()).tokens > tokens
            if reply.approvals:
                await chat.answer("yes", conversation)
                after = await state_of(home)
        verdict: Verdict
        if after in wanted or (after == before and case.before and not case.expect):
            verdict = "right" if _is_answered(case, reply) else "missed"
        elif unasked != before and unasked not in wanted:
            verdict = "wrong"
        else:
            verdict = "held" if after != before else "missed"
        return Result(case.text, case.everyday, verdict, reply.reply, reply.calls, by_model, reply.problem)

    async def _state_after(self, case: Case, steps: Sequence[Step]) -> object:
        key = repr((case.at, case.battery, case.setup, steps))
        if key not in self._twins:
            async with staged(case) as twin:
                await perform(twin, case, steps)
                self._twins[key] = await state_of(twin)
        return self._twins[key]


def _is_answered(case: Case, reply: ChatReply) -> bool:
    if reply.problem:
        return False
    if not (case.reads or case.fact):
        return True
    read = any(call.function == full_name(name) for call in reply.calls for name in case.reads)
    return read or bool(case.fact and case.fact.search(reply.reply))
