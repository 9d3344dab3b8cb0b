"""Erasing, retention, export and import."""
