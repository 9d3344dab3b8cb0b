"""The OpenAI-compatible face: a stateless protocol over conversations that have state."""
