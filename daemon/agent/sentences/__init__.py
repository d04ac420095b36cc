"""Everyday requests, understood with no model."""

from daemon.agent.sentences.sentences import SentenceReply, Sentences

__all__ = ["SentenceReply", "Sentences"]
