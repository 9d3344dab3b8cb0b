"""The dispatcher service: delivers dispatches to skills and records their replies."""
