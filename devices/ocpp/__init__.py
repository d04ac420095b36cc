"""An OCPP 1.6J central system. Only `server` touches sockets; the rest runs on any ticker."""
