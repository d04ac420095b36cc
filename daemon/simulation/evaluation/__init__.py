"""Scores the agent on labelled requests, by the state that they leave behind."""
