"""Fills the kernel: native plugins, OpenAPI operations, prompt functions, teams and routines.

One that is broken is left out and reported. Charging never waits for it to be mended.
"""

import asyncio
import logging
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AsyncExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from daemon.agent.extensions.native import NativePlugin, check_name, installed_plugins, plugin_files
from daemon.agent.extensions.prompt import SHIPPED, PromptFunction, find_prompts, prompt_name
from daemon.agent.models import Models
from daemon.agent.routines.book import Book
from daemon.agent.routines.check import Checker
from daemon.agent.routines.functions import Routines
from daemon.agent.routines.runner import Runner
from daemon.api import Host
from daemon.domain.errors import NightwattError
from daemon.domain.events import Event
from daemon.domain.money import speak_money
from daemon.domain.validation import nearest
from daemon.interfaces.core import Core
from daemon.kernel.functions import Function, functions_of
lazy from daemon.agent.chat.chat import Chat
lazy from daemon.agent.extensions.openapi import openapi_functions
lazy from daemon.agent.routines.compiler import Compiler
lazy from daemon.agent.teams.team import Team, all_teams

log = logging.getLogger(__name__)

RESERVED = ("routines", "teams")
ANNOUNCE_AFTER_S = 5  # those who pass news on start after the extensions
NEEDS_A_MODEL = "It needs a language model, and none is configured under [llm]."


async def start_extensions(core: Core, models: Models, chat: Chat, stack: AsyncExitStack) -> list[str]:
    """Return what was left out, and why."""
    loader = _Loader(core, models)
    await loader.add_native()
    loader.add_openapi()
    loader.add_prompts()
    loader.add_teams()
    await stack.enter_async_context(await loader.add_routines(chat))
    if loader.problems:
        stack.callback(core.clock.call_later(ANNOUNCE_AFTER_S, loader.announce_problems).cancel)
    return loader.problems


@dataclass
class _PluginRoutines:
    """They wait until every function that they may call exists."""

    declared: dict[str, Mapping[str, Any]] = field(default_factory=dict)

    def add(self, name: str, routine: Mapping[str, Any]) -> None:
        self.declared[name] = routine


class _Loader:
    def __init__(self, core: Core, models: Models) -> None:
        self._core = core
        self._models = models
        self._folder = core.config.folder / "plugins"
        self._plugins: dict[str, object] = {}
        self._routines: dict[str, Mapping[str, Any]] = {}
        self.problems: list[str] = []

    async def add_native(self) -> None:
        found = installed_plugins()
        with self._reporting("The plugins folder"):
            found += plugin_files(self._folder)
        for plugin in found:
            with self._reporting(f"The plugin {plugin.name}"):
                await self._add_native(plugin)
        names = [plugin.name for plugin in found]
        for name in self._core.config.plugins.keys() - names:
            self._report(f"[plugins.{name}] belongs to no plugin; the nearest is {nearest(name, names)}.")

    def add_openapi(self) -> None:
        for name, config in self._core.config.openapi.items():
            with self._reporting(f"[openapi.{name}]"):
                self._check_free(name)
                self._add_all(openapi_functions(name, config, self._core.config.folder))

    def add_prompts(self) -> None:
        kernel, waiting = self._core.kernel, []
        folders = {prompt_name(folder): folder for folder in find_prompts(SHIPPED) if self._models.configured}
        with self._reporting("The prompt functions"):
            folders |= {prompt_name(folder): folder for folder in find_prompts(self._folder)}
        for name, folder in folders.items():
            with self._reporting(f"The prompt function {name}"):
                if folder.parent == self._folder:
                    raise NightwattError(f"Move its files to a folder of their own, such as {folder / 'run'}.")
                if not self._models.configured:
                    raise NightwattError(NEEDS_A_MODEL)
                waiting.append(PromptFunction(folder, kernel, self._models))
        while waiting:  # each after the prompts that it calls
            prompt = next((each for each in waiting if each.needs <= kernel.functions.keys()), waiting[0])
            waiting.remove(prompt)
            with self._reporting(f"The prompt function {prompt.name}"):
                if prompt.name.partition(".")[0] in RESERVED:
                    raise NightwattError("Another plugin has its name.")
                kernel.add(prompt.as_function())

    def add_teams(self) -> None:
        configured = self._core.config.teams
        if not self._models.configured:
            for name in (name for name, team in configured.items() if team.enabled):
                self._report(f"[teams.{name}] is left out. {NEEDS_A_MODEL}")
            return
        for name, team in all_teams(configured).items():
            with self._reporting(f"[teams.{name}]"):
                self._core.kernel.add(Team(name, team, self._core.kernel, self._models).as_function())

    async def add_routines(self, chat: Chat) -> Runner:
        async def instruct(instruction: str, event: Event | None) -> str:
            return (await chat.instruct(instruction, event)).reply

        core, zone = self._core, self._core.config.home.timezone
        book, checker = Book(core.database), Checker(core.kernel, self._plugins)
        with self._reporting("What is stored of routines"):
            for name in await book.load():
                self._report(f"The stored routine {name!r} cannot be read, and does not run.")
        runner = Runner(book, core.kernel, core.clock, zone, core.events, instruct)
        chargers, has_model = tuple(core.config.chargers), self._models.configured
        routines = Routines(
            book, runner, core.kernel, checker, core.clock, zone, chargers=chargers, has_model=has_model
        )
        core.kernel.add_plugin("routines", routines)
        if has_model:
            core.kernel.add_plugin("routines", Compiler(routines, core.kernel, checker, self._models, core.clock, zone))
        for name, configured in core.config.routines.items():
            with self._reporting(f"[routines.{name}]"):
                routines.declare(name, configured, "config")
        for name, written in self._routines.items():
            with self._reporting(f"A plugin's routine {name!r}"):
                routines.declare(name, written, "plugin")
        return runner

    def announce_problems(self) -> None:
        for problem in self.problems:
            self._core.events.emit(Event("problem", problem, speak=True, key=f"extension:{problem}"))

    async def _add_native(self, plugin: NativePlugin) -> None:
        self._check_free(check_name(plugin.name))
        core, home, routines = self._core, self._core.config.home, _PluginRoutines()
        host = Host(
            name=plugin.name,
            clock=core.clock,
            zone=home.timezone,
            currency=home.currency,
            tariff=core.tariff,
            charging=core.charging,
            routines=routines,
            events=core.events,
            raw_settings=core.config.plugins.get(plugin.name, {}),
            folder=core.config.folder,
            money=partial(speak_money, home.currency),
            loop=asyncio.get_running_loop(),
        )
        created = await plugin.create(host)
        functions = list(functions_of(plugin.name, created))
        if not plugin.shipped:
            # Signatures are read on first use, where a bad one would break every listing of the functions.
            for function in functions:
                _ = function.parameters.schema
        self._add_all(functions)
        self._plugins[plugin.name] = created
        self._routines |= routines.declared

    def _check_free(self, plugin: str) -> None:
        taken = {name.partition(".")[0] for name in self._core.kernel.functions}
        if plugin in {*RESERVED, *taken, *self._plugins}:
            raise NightwattError("Another plugin has its name.")

    def _add_all(self, functions: Iterable[Function]) -> None:
        for function in functions:
            self._core.kernel.add(function)

    @contextmanager
    def _reporting(self, subject: str) -> Iterator[None]:
        try:
            yield
        except NightwattError as error:
            self._report(f"{subject} is left out. {error.message}")
        except Exception as error:
            log.exception("%s failed to load", subject)
            self._report(f"{subject} is left out. It failed with {type(error).__name__}; the log has the details.")

    def _report(self, problem: str) -> None:
        self.problems.append(problem)
        log.error("%s", problem)
