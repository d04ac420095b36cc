"""Frozen types and the clock, shared by every other part."""
