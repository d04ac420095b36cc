"""The whole configuration."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field, PrivateAttr, SecretStr

from daemon.agent.config import AgentConfig, LlmConfig
from daemon.agent.extensions.config import OpenApiConfig
from daemon.agent.routines.config import RoutineConfig
from daemon.agent.teams.config import TeamConfig
from daemon.config import raw
from daemon.config.home_assistant import HomeAssistantConfig
from daemon.control.config import SiteConfig
from daemon.domain.section import Section
from devices.config import MqttConfig, OcppConfig


def _fits_a_header(token: SecretStr) -> SecretStr:
    text = token.get_secret_value().strip()
    if not (text and text.isascii() and text.isprintable()):
        raise ValueError("a token is one line of ASCII text; leave the key out to have one made")
    return SecretStr(text)


Token = Annotated[SecretStr, AfterValidator(_fits_a_header)]


class HttpConfig(Section):
    host: str = raw.DEFAULT_HOST
    """The address to listen on. `0.0.0.0` lets Home Assistant and phones in."""
    port: int = Field(default=raw.DEFAULT_PORT, ge=0, le=65535)
    """Its port."""
    token: Token | None = None
    """What every request must carry. By default one is made on first start, in the data folder."""


class McpConfig(Section):
    enabled: bool = False
    """Offer the functions to MCP clients."""
    token: Token | None = None
    """Valid for MCP alone. By default one is made on first start, in the data folder."""


class Config(SiteConfig):
    mqtt: MqttConfig = MqttConfig()
    """The broker."""
    http: HttpConfig = HttpConfig()
    """The web page and the API."""
    mcp: McpConfig = McpConfig()
    """The MCP server."""
    ocpp: OcppConfig = OcppConfig()
    """The server for OCPP chargers."""
    home_assistant: HomeAssistantConfig = Field(default_factory=HomeAssistantConfig)
    """Notifications, discovery and entities."""
    llm: LlmConfig | None = None
    """A language model, for what everyday sentences do not cover."""
    agent: AgentConfig = Field(default_factory=AgentConfig)
    """How the agent talks."""
    routines: dict[str, RoutineConfig] = Field(default_factory=dict)
    """Stored plans that run on a schedule or an event."""
    teams: dict[str, TeamConfig] = Field(default_factory=dict)
    """Group chats, each of which becomes a function."""
    openapi: dict[str, OpenApiConfig] = Field(default_factory=dict)
    """Web services whose operations become functions."""
    plugins: dict[str, dict[str, Any]] = Field(default_factory=dict, repr=False)
    """Each plugin's own settings."""

    _folder: Path = PrivateAttr(default=Path())

    @property
    def folder(self) -> Path:
        """Where the file is. Relative paths start here."""
        return self._folder

    @property
    def data_dir(self) -> Path:
        return raw.data_dir(self.home.data_dir, self._folder)

    def located_in(self, folder: Path) -> Config:
        located = self.model_copy()
        located._folder = folder
        return located
