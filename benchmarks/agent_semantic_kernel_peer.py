"""Semantic Kernel's side of benchmarks.agent_semantic_kernel. It runs in the peer's own environment.

Standard input is the job: the server, the instructions, the functions, and the requests with their calls' results.
"""

import asyncio
import json
import sys
from collections import defaultdict

from openai import AsyncOpenAI
from semantic_kernel import __version__
from semantic_kernel.agents import ChatCompletionAgent
from semantic_kernel.connectors.ai.open_ai import OpenAIChatCompletion
from semantic_kernel.functions import KernelFunctionFromMethod, KernelParameterMetadata, KernelPlugin, kernel_function


def as_kernel_function(function, results, made):
    name, schema = function["name"], function["schema"]

    @kernel_function(name=name.partition(".")[2], description=function["description"])
    def run(**arguments):
        made.append(name)
        return json.dumps(results[name], separators=(",", ":"), ensure_ascii=False)

    parameters = [
        KernelParameterMetadata(name=argument, schema_data=part, is_required=argument in schema.get("required", ()))
        for argument, part in schema["properties"].items()
    ]
    return KernelFunctionFromMethod(method=run, plugin_name=name.partition(".")[0], parameters=parameters)


async def main():
    job = json.load(sys.stdin)
    results, made, plugins = {}, [], defaultdict(list)
    for function in job["functions"]:
        plugins[function["name"].partition(".")[0]].append(as_kernel_function(function, results, made))
    client = AsyncOpenAI(base_url=job["base_url"], api_key="none")
    agent = ChatCompletionAgent(
        service=OpenAIChatCompletion(ai_model_id="scripted", async_client=client),
        instructions=job["instructions"],
        plugins=[KernelPlugin(name=name, functions=functions) for name, functions in plugins.items()],
    )
    for request in job["requests"]:
        results.update(request["results"])
        await agent.get_response(messages=request["text"])
    print(json.dumps({"version": __version__, "calls": len(made)}))


if __name__ == "__main__":
    asyncio.run(main())
