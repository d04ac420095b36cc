"""The nightwatt command."""
