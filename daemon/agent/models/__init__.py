"""Language models behind OpenAI-compatible servers."""

from daemon.agent.models.models import ModelCheck, Models
from daemon.agent.models.prompts import Completion, Message, OnText, Prompt, PromptFilter, Tool, ToolCall

__all__ = ["Completion", "Message", "ModelCheck", "Models", "OnText", "Prompt", "PromptFilter", "Tool", "ToolCall"]
