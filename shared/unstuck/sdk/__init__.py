"""The public `Client` and `Skill`, and the types that the HTTP API takes."""
