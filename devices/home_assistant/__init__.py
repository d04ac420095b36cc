"""Any of Home Assistant's entities as a charger, car or meter, over its WebSocket API."""
