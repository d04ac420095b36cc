"""A team, as the configuration file or a shipped file describes it."""

from typing import Annotated

from pydantic import Field

from daemon.domain.section import Section


class MemberConfig(Section):
    name: Annotated[str, Field(pattern=r"^\w[\w -]*$", max_length=40)]
    """What the others call this member."""
    instructions: Annotated[str, Field(min_length=1, max_length=4000)]
    """The member's job."""


class TeamConfig(Section):
    description: Annotated[str, Field(max_length=300)] = ""
    """What the team is for, as a model that chooses functions reads it."""
    members: Annotated[tuple[MemberConfig, ...], Field(max_length=6)] = ()
    """They speak in this order, and the last gives the verdict. A shipped team has its own."""
    models: dict[str, str] = Field(default_factory=dict)
    """The named model of each member that does not use the default one."""
    max_rounds: Annotated[int, Field(ge=1, le=10)] = 3
    """After this many rounds with no approval, the team gives up."""
    facts: str | None = None
    """A function that only answers. The team takes its arguments and discusses its result, instead of a text."""
    adjustable: tuple[str, ...] = ()
    """The arguments of that function which the first member may change."""
    action: str | None = None
    """A function to call with the same arguments once the team approves."""
    enabled: bool = True
    """False removes a shipped team."""
