"""Plugins of three kinds: native code, prompt functions and OpenAPI operations."""
