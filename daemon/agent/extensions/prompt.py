"""Prompt functions: a folder with skprompt.txt and config.json."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from daemon.agent.config import DEFAULT_MODEL
from daemon.agent.extensions.native import check_name, visible_entries
from daemon.agent.extensions.prompt_config import ExecutionSettings, InputVariable, read_prompt_config
from daemon.agent.extensions.schema import SchemaParameters, object_schema
from daemon.agent.extensions.template import Invocation, Part, Variable, parse_template
from daemon.agent.models import Models
from daemon.agent.models.prompts import compact_json
from daemon.domain.errors import NightwattError
from daemon.domain.files import read_user_file
from daemon.kernel.calls import Call, Caller
from daemon.kernel.functions import Function
from daemon.kernel.kernel import Kernel

SHIPPED = Path(__file__).with_name("prompts")
TIMEOUT_S = 600
MOST_CALLS = 20
LONGEST_PROMPT = 100_000


@dataclass(frozen=True, slots=True)
class Written:
    message: str
    truncated: bool


def find_prompts(folder: Path) -> Iterator[Path]:
    """Each is `plugin/function/`."""
    for plugin in visible_entries(folder):
        for entry in visible_entries(plugin):
            if (entry / "skprompt.txt").exists() or (entry / "config.json").exists():
                yield entry
        if (plugin / "skprompt.txt").exists():
            yield plugin


def prompt_name(folder: Path) -> str:
    return f"{folder.parent.name}.{folder.name}"


class PromptFunction:
    def __init__(self, folder: Path, kernel: Kernel, models: Models) -> None:
        self.name = f"{check_name(folder.parent.name)}.{check_name(folder.name)}"
        self._kernel = kernel
        self._models = models
        self._template = parse_template(read_user_file(folder / "skprompt.txt", max_mib=1))
        self._config = read_prompt_config(folder / "config.json")
        declared = {variable.name: variable for variable in self._config.input_variables}
        self._variables = {name: InputVariable(name=name) for name in self._template.variables} | declared
        settings = self._config.execution_settings or {DEFAULT_MODEL: ExecutionSettings()}
        # Each key is a model's name. As in Semantic Kernel, the first that exists is used, and "default" last.
        usable = sorted((name for name in settings if name in models.names), key=DEFAULT_MODEL.__eq__)
        if not usable:
            raise NightwattError(f"execution_settings names no model that exists; there is: {', '.join(models.names)}.")
        self._model, self._settings = usable[0], settings[usable[0]]

    @property
    def needs(self) -> set[str]:
        return {invocation.function for invocation in self._template.invocations}

    def as_function(self) -> Function:
        """What it calls must exist already, which also rules out a prompt that calls itself."""
        if len(self._template.invocations) > MOST_CALLS:
            raise NightwattError(f"A prompt makes {MOST_CALLS} calls at most.")
        for name in self.needs:
            if self._kernel.find(name).acts:
                raise NightwattError(f"A prompt can only call functions that answer, and {name} changes something.")
        properties = {
            name: {"description": variable.description} if variable.description else {}
            for name, variable in self._variables.items()
        }
        schema = object_schema(properties, [name for name, variable in self._variables.items() if variable.needed])
        description = self._config.description or self.name
        return Function(self.name, description, SchemaParameters(schema), self._run, timeout_s=TIMEOUT_S)

    async def _run(self, call: Call, arguments: dict[str, Any]) -> Written:
        values = {name: variable.default for name, variable in self._variables.items()} | arguments
        messages, length = [], 0
        for role, parts in self._template.messages:
            content = ""
            for part in parts:
                content += _text(await self._value(part, values, call.caller))
                if length + len(content) > LONGEST_PROMPT:
                    raise NightwattError(f"The prompt is longer than {LONGEST_PROMPT} characters.", code="too_large")
            length += len(content)
            messages.append({"role": role, "content": content.strip()})
        answer = await self._models.complete(
            messages,
            model=self._model,
            temperature=self._settings.temperature,
            max_tokens=self._settings.max_tokens,
            purpose=self.name,
        )
        if not answer.text.strip():
            raise NightwattError("The model's answer is empty.", code="unavailable")
        return Written(answer.text.strip(), answer.truncated)

    async def _value(self, part: Part, values: dict[str, Any], caller: Caller) -> Any:
        if isinstance(part, Variable):
            return values[part.name]
        if not isinstance(part, Invocation):
            return part
        function = self._kernel.find(part.function)
        first = next(iter(function.parameters.schema["properties"]), "input")
        given = {name or first: await self._value(value, values, caller) for name, value in part.arguments.items()}
        if not given and first == "input" and "input" in values:
            given = {"input": values["input"]}
        result = await self._kernel.call(function.name, given, caller)
        return result["message"] if isinstance(result, dict) and result.keys() == {"message", "truncated"} else result


def _text(value: object) -> str:
    return "" if value is None else value if isinstance(value, str) else compact_json(value)
