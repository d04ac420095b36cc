"""Chat, routines and everything the daemon does on its own initiative."""
