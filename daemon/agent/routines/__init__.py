"""Stored plans, and the routines that run them on a schedule or an event."""
