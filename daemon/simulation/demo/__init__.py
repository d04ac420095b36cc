"""The real daemon, with a simulated charger and car, on a fast clock."""
