"""Windows, presets, feeds and files, turned into one price timeline."""
