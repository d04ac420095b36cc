"""The nightwatt service."""
