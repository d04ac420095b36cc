"""The plugins that ship with nightwatt."""
