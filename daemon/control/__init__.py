"""The rules of charging, and the Controller that makes them true."""
