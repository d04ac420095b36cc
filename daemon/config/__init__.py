"""The configuration file: reading it, checking it and explaining its mistakes."""
