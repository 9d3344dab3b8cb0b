"""Reaching Redis, and the names of the keys."""
