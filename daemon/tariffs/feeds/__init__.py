"""One adapter for each price service: how to ask it, and how to read its replies."""
