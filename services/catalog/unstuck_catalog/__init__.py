"""The catalog service: reads skills, publishes immutable versions and pins one to each run."""
