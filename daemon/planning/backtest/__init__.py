"""Replay real stays on real prices, with the planner and with simpler ways to charge."""
