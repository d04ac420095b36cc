"""Stand-ins for a broker, chargers, cars and meters. They follow the makers' documents, never the profiles."""
