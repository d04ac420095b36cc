"""Model requests and prompt bytes, against Semantic Kernel's ChatCompletionAgent, and the sentence path's latency.

    python -m benchmarks.agent_semantic_kernel PYTHON_WITH_SEMANTIC_KERNEL

Both agents get the same functions, results, rules and requests: those of `nightwatt eval` that open a conversation.
One scripted server plays a perfect model for both. It makes a request's reference calls all at once, looks an answer
up only if the prompt lacks it, and then replies. Semantic Kernel is spared the look-up that a condition would need.
"""

import argparse
import asyncio
import json
import logging
import statistics
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from daemon.agent.chat.briefing import RULES
from daemon.agent.config import AgentConfig, LlmConfig
from daemon.simulation.evaluation.cases import Step, shipped_cases
from daemon.simulation.evaluation.stage import CONFIG, DAY, perform, staged
from daemon.simulation.home import SimulatedHome
from tests.support.model_server import ModelServer, call

PEER = Path(__file__).with_name("agent_semantic_kernel_peer.py")
# The prompt's state holds what these would answer; a fact that merely resembles something in it does not count.
IN_THE_STATE = {"time.now", "status", "cars", "goals", "plan", "explain", "is_off_peak", "next_window"}
OFF_PEAK = {"is_off_peak", "next_window", "prices"}


@dataclass
class Tally:
    name: str
    requests: int
    prompt_bytes: int


def reference_calls(case):
    if case.expect or not case.reads:
        return case.expect
    first = next((name for name in case.reads if name != "start"), "status")
    return (Step(call=f"off_peak.{first}" if first in OFF_PEAK else first),)


def perfect_model(cases):
    remaining = iter(cases)
    case = None

    def answer(body):
        nonlocal case
        if body["messages"][-1]["role"] == "tool":
            return "There you are."
        case = next(each for each in remaining if each.text == body["messages"][-1]["content"])
        state = " ".join(message["content"] for message in body["messages"][1:-1])
        may_be_known = (
            not case.expect and case.fact and {name.removeprefix("off_peak.") for name in case.reads} & IN_THE_STATE
        )
        if may_be_known and case.fact.search(state):
            return "There you are."
        return [call(step.call, step.arguments) for step in reference_calls(case)] or "There you are."

    return answer


async def run_ours(name, cases, *, model_only):
    async with ModelServer(perfect_model(cases)) as server:
        for case in cases:
            async with staged(case, LlmConfig(**server.config)) as home:
                reply = await home.service.chat.answer(case.text, language=case.language, model_only=model_only)
                assert reply.problem is None, reply.problem
        return Tally(name, len(server.requests), server.bytes_received)


async def run_peer(python, cases):
    requests = []
    for case in cases:
        async with staged(case, LlmConfig(model="unused", base_url="http://127.0.0.1/v1")) as home:
            steps = reference_calls(case)
            results = dict(zip((step.call for step in steps), await perform(home, case, steps), strict=True))
            requests.append({"text": case.text, "results": results})
            offered = [function for function in home.core.kernel.functions.values() if not function.user_only]
    functions = [{"name": f.name, "description": f.description, "schema": f.parameters.schema} for f in offered]
    async with ModelServer(perfect_model(cases)) as server:
        job = {
            "base_url": server.base_url,
            "instructions": RULES.format(**AgentConfig().model_dump()),
            "functions": functions,
            "requests": requests,
        }
        pipe = asyncio.subprocess.PIPE
        process = await asyncio.create_subprocess_exec(python, PEER, stdin=pipe, stdout=pipe)
        report = json.loads((await process.communicate(json.dumps(job).encode()))[0])
        assert report["calls"] == sum(len(reference_calls(case)) for case in cases), "the peer did not make every call"
        print(f"{len(cases)} requests, {len(functions)} functions")
        return Tally(f"Semantic Kernel {report['version']}", len(server.requests), server.bytes_received)


async def time_sentences(cases):
    """Whole turns in one running home with its database on disk, so an action includes its commit and its new plan."""
    wall_ms, cpu_ms = [], []
    with tempfile.TemporaryDirectory() as folder:
        async with SimulatedHome(CONFIG, f"{DAY}T18:00", folder=Path(folder)) as home:
            await home.plug_in(45)
            for is_timed in (False, True):
                for case in cases:
                    began, cpu_began = time.perf_counter(), time.process_time()
                    reply = await home.service.chat.answer(case.text, language=case.language)
                    if is_timed and reply.calls:
                        wall_ms.append(1000 * (time.perf_counter() - began))
                        cpu_ms.append(1000 * (time.process_time() - cpu_began))
                    await home.call("resume")
                    await home.call("set_mode", mode="smart")
                    for goal in home.core.charging.goals():
                        await home.call("clear_goal", id=goal.id)
                    await home.core.database.flush()
    print(
        f"Sentence path, {len(wall_ms)} turns: p50 {statistics.median(wall_ms):.1f} ms "
        f"({statistics.median(cpu_ms):.1f} ms of CPU), p90 {statistics.quantiles(wall_ms, n=10)[-1]:.1f} ms"
    )


async def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("python", nargs="?", help="a Python with semantic-kernel; without one, only the latency")
    parser.add_argument("--set", default="held_out", choices=["held_out", "everyday"])
    arguments = parser.parse_args()
    logging.getLogger("daemon").setLevel(logging.ERROR)
    cases = [case for case in shipped_cases(arguments.set) if not case.before]
    if arguments.python:
        peer = await run_peer(arguments.python, cases)
        ours = await run_ours("nightwatt", cases, model_only=False)
        without_sentences = await run_ours("nightwatt, sentences off", cases, model_only=True)
        for tally in (peer, ours, without_sentences):
            print(
                f"{tally.name:<26}{tally.requests:>5} requests ({tally.requests / peer.requests:.2f})"
                f"{tally.prompt_bytes:>12,} bytes ({tally.prompt_bytes / peer.prompt_bytes:.2f})"
            )
    await time_sentences(cases)


if __name__ == "__main__":
    asyncio.run(main())
