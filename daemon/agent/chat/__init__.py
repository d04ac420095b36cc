"""Talking with the user: approvals, sentences and the model loop, with conversations and memory."""

from daemon.agent.chat.chat import Chat
from daemon.agent.chat.replies import ChatReply, MadeCall

__all__ = ["Chat", "ChatReply", "MadeCall"]
