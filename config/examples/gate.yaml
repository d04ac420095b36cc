openapi: 3.0.3
info: {title: An imaginary garage door, version: "1"}
servers:
  - url: http://gate.example/api
paths:
  /doors/{door}:
    parameters:
      - {name: door, in: path, required: true, schema: {type: string}}
    get:
      operationId: position
      summary: Whether a door is open.
      responses:
        "200": {description: The door's position}
    put:
      operationId: move
      summary: Open or close a door.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [open]
              properties:
                open: {type: boolean}
      responses:
        "200": {description: The door is moving}
